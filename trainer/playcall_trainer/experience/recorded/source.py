"""Experience from recorded episodes.

The policy runs along each episode, so that frame stacks and recurrent state are built as in live play. The actions
are the recorded ones.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from playcall.errors import BadInput
from playcall.formats.members import ArrayDict
from playcall.formats.recordings import Recording
from playcall.games import Games, TimeStep
from playcall_trainer.console import say
from playcall_trainer.experience.acting import as_tensors
from playcall_trainer.experience.lockstep import LockstepSource
from playcall_trainer.experience.outcomes import Parameters
from playcall_trainer.experience.recorded.dataset import EpisodeDataset, holds_demonstrations
from playcall_trainer.experience.rewards import RewardSettings
from playcall_trainer.experience.source import Explorer
from playcall_trainer.experience.trajectory import Rollout, Segment, Transition
from playcall_trainer.networks.network import Prediction
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock

_MOST_SKIPPED = 1_000_000


class RecordingSource(LockstepSource):
    """Plays back `copies` episodes at a time. The rows of any `live` games come before theirs."""

    def __init__(
        self,
        dataset: EpisodeDataset,
        copies: int,
        live: Games | None,
        policy: TorchPolicy,
        clock: Clock,
        seed: int,
        discount: float,
        rewards: RewardSettings,
    ) -> None:
        self.name = dataset.name
        self._dataset, self._live = dataset, live
        self._live_count = live.count if live else 0
        self._times = np.zeros(copies, int)
        self._cloning = self._only_demonstrations = False
        self._to_clone: deque[list[bool]] = deque(maxlen=0)
        """For each of the latest steps."""
        super().__init__(self._live_count + copies, policy, clock, seed, discount, rewards)

    @property
    def data_received(self) -> int:
        return self._dataset.files_read

    def rollout(self, explore: Explorer, length: int, on_step: Callable[[Transition], None] | None = None) -> Rollout:
        """Recordings hold no log-probabilities, so theirs are NaN. The present policy's would make every ratio 1."""
        rollout = super().rollout(explore, length, on_step)
        recorded = torch.arange(self.count, device=self._device) >= self._live_count
        return replace(rollout, log_probs=rollout.log_probs.masked_fill(recorded, torch.nan))

    def segments(self, explore: Explorer, length: int) -> list[Segment]:
        self._to_clone = deque(maxlen=length)
        segments = super().segments(explore, length)
        if not self._only_demonstrations:
            return segments
        marks = np.split(
            np.array(self._to_clone), np.cumsum([len(each.trajectory.starts) for each in segments[:-1]], dtype=int)
        )
        return [replace(segment, to_clone=own) for segment, own in zip(segments, marks, strict=True)]

    def begin_cloning(self) -> None:
        """From now on the recorded actions are a teacher's. If any are marked as demonstrations, only those are."""
        self._cloning, self._only_demonstrations = True, self._dataset.has_demonstrations()
        if self._only_demonstrations:
            say("The recordings mark demonstrations, so only those steps are cloned")
            self.restart()

    def set_parameters(self, parameters: Parameters) -> bool:
        super().set_parameters(parameters)
        return self._live.set_reset_options(parameters) if self._live else True

    def export_acting(self, explore: Explorer) -> str | None:
        return "the actions come from recordings"

    def call(self, method: str, *arguments: Any, **keywords: Any) -> list[Any]:
        return self._live.call(method, arguments, keywords) if self._live else super().call(method)

    def close(self) -> None:
        if self._live:
            self._live.close()

    def _reset(self, seed: int) -> ArrayDict:
        self._random = np.random.default_rng(seed)
        self._episodes = [self._next_episode() for _ in self._times]
        self._times[:] = 0
        recorded = self._current("observations")
        return _joined(self._live.reset(seed), recorded) if self._live else recorded

    def _executed(self, explore: Explorer) -> Explorer:
        def play_back(prediction: Prediction, starts: Tensor) -> Tensor:
            actions, recorded = explore(prediction, starts), self._finite_members(self._current("actions"))
            codec = self.policy.preprocessor.actions
            actions[0, self._live_count :] = codec.from_game(as_tensors(recorded, self._device))
            return actions

        return play_back

    def _execute(self, actions: ArrayDict) -> TimeStep:
        recorded = self._advance()
        if self._live is None:
            return recorded
        live = self._live.step({name: rows[: self._live_count] for name, rows in actions.items()})
        infos = [*live.infos, *[{}] * len(self._times)] if live.infos else []
        live = replace(live, infos=[], life_lost=np.broadcast_to(live.life_lost, self._live_count))
        recorded = replace(recorded, infos=[], life_lost=np.zeros(len(self._times), bool))
        rows = {key: each for key, each in vars(live).items() if key != "rests"}
        return replace(TimeStep(**{key: _joined(each, vars(recorded)[key]) for key, each in rows.items()}), infos=infos)

    def _end_episodes(self, rows: list[int], infos: Sequence[dict[str, Any]]) -> None:
        """A recorded return is the run's own only if it follows the recordings of the versions that it publishes."""
        own = self.count if self._dataset.files_read and not self._cloning else self._live_count
        super()._end_episodes([row for row in rows if row < own], infos)
        self.recorded_returns += [float(self._returns[row]) for row in rows if row >= own]

    def _advance(self) -> TimeStep:
        rewards = np.zeros(len(self._times))
        terminated, truncated = np.zeros((2, len(self._times)), bool)
        finals: ArrayDict = {}
        if self._only_demonstrations:
            playing = zip(self._episodes, self._times, strict=True)
            self._to_clone.append([each.demonstrated is None or each.demonstrated[time] for each, time in playing])
        for row, (episode, time) in enumerate(zip(self._episodes, self._times.tolist(), strict=True)):
            rewards[row] = 0 if episode.rewards is None else episode.rewards[time]
            terminated[row] = episode.terminated[time]
            final = _final_observation(episode, time)
            if final:
                truncated[row], finals = True, _joined(finals, final)
            if final or terminated[row]:
                self._episodes[row], self._times[row] = self._next_episode(), -1
        self._times += 1
        return TimeStep(self._current("observations"), rewards, terminated, truncated, finals)

    def _next_episode(self) -> Recording:
        preprocessor = self.policy.preprocessor
        for _ in range(_MOST_SKIPPED):
            episode = self._dataset.next_episode(self._random, preprocessor.observations, preprocessor.actions.spaces)
            if not self._only_demonstrations or holds_demonstrations(episode):
                return episode
        raise BadInput(f"{_MOST_SKIPPED:,} episodes in a row in {self.name} had no demonstrated step that can be used")

    def _current(self, kind: str) -> ArrayDict:
        steps = [(getattr(episode, kind), time) for episode, time in zip(self._episodes, self._times, strict=True)]
        return {name: np.array([members[name][time] for members, time in steps]) for name in steps[0][0]}


def _final_observation(episode: Recording, time: int) -> ArrayDict:
    """The observation after this step, if the step is the last to be played of a truncated episode.

    If no final observation was recorded, the episode's last one stands in, and its last step is not played.
    """
    last = len(episode.truncated) - 1
    if not episode.truncated[last] or time < last - (not episode.final_observations):
        return {}
    return episode.final_observations or {name: rows[last:] for name, rows in episode.observations.items()}


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return {name: _joined(first[name], second[name]) for name in first} if first and second else first or second
    return np.concatenate([first, second])
