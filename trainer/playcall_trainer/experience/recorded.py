"""Recorded episodes, played back as if they were games.

The actor looks at them, remembers and stores them just as it does live ones, but executes the recorded actions.
So they work with any network and any replay.
"""

from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.recordings import Recording
from playcall.formats.spec import GameSpec, Space
from playcall.games import Games, TimeStep
from playcall_trainer.experience.library import Library


class RecordedGames:
    """The first rows are those of `live`, if there is one. The last `copies` rows are recordings."""

    frames_per_second = 0.0

    def __init__(
        self,
        library: Library,
        copies: int,
        observations: tuple[Space, ...],
        actions: tuple[Space, ...],
        *,
        needs_rewards: bool,
        live: Games | None = None,
    ) -> None:
        self.library, self.observations, self.actions = library, observations, actions
        self.spec = GameSpec(str(library.path))
        self._live, self._needs_rewards = live, needs_rewards
        self.first_recorded = live.count if live else 0
        self.count = self.first_recorded + copies
        self._times = np.zeros(copies, int)

    def reset(self, seed: int) -> ArrayDict:
        self._random = np.random.default_rng(seed)
        self._episodes = [self._next_episode() for _ in self._times]
        self._times[:] = 0
        recorded = self._at_present("observations")
        return _joined(self._live.reset(seed), recorded) if self._live else recorded

    def recorded_actions(self) -> ArrayDict:
        return self._at_present("actions")

    def step(self, actions: ArrayDict) -> TimeStep:
        rewards = np.zeros(len(self._times))
        terminated, truncated = np.zeros((2, len(self._times)), bool)
        finals: ArrayDict = {}
        for row, (episode, time) in enumerate(zip(self._episodes, self._times.tolist(), strict=True)):
            rewards[row] = 0 if episode.rewards is None else episode.rewards[time]
            terminated[row] = episode.terminated[time]
            final = _final_observation(episode, time)
            if final:
                truncated[row], finals = True, _joined(finals, final)
            if final or terminated[row]:
                self._episodes[row], self._times[row] = self._next_episode(), -1
        self._times += 1
        recorded = TimeStep(self._at_present("observations"), rewards, terminated, truncated, finals)
        if self._live is None:
            return recorded
        live = self._live.step({name: rows[: self.first_recorded] for name, rows in actions.items()})
        return TimeStep(
            **{key: _joined(each, vars(recorded)[key]) for key, each in vars(live).items() if key != "infos"}
        )

    def frame(self) -> Array:
        raise BadInput("recorded episodes cannot be drawn")

    def save(self) -> Any:
        return None

    def restore(self, saved: Any) -> bool:
        """The files may have changed since."""
        return False

    def close(self) -> None:
        if self._live:
            self._live.close()

    def _next_episode(self) -> Recording:
        episode = self.library.next_episode(self._random, self.observations, self.actions)
        if episode.rewards is None and self._needs_rewards:
            raise BadInput(f'the episodes in {self.library.path} have no "rewards"; only bc can learn without them')
        return episode

    def _at_present(self, kind: str) -> ArrayDict:
        steps = [(getattr(episode, kind), time) for episode, time in zip(self._episodes, self._times, strict=True)]
        return {name: np.array([members[name][time] for members, time in steps]) for name in steps[0][0]}


def _final_observation(episode: Recording, time: int) -> ArrayDict:
    """What followed this step, if it is the last to play of an episode that was cut short.

    Where that was not recorded, the episode's last observation serves, and its last step is not played.
    """
    last = len(episode.truncated) - 1
    if not episode.truncated[last] or time < last - (not episode.final_observations):
        return {}
    return episode.final_observations or {name: rows[last:] for name, rows in episode.observations.items()}


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return {name: _joined(first[name], second[name]) for name in first} if first and second else first or second
    return np.concatenate([first, second])
