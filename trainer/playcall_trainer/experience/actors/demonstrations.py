"""Keeps the episodes in which a person or a script chose some of the actions, as recordings in the run's folder."""

import secrets
import time
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from playcall.errors import BadInput
from playcall.formats.files import written_atomically
from playcall.formats.members import ArrayDict
from playcall.formats.recordings import Recording
from playcall.formats.spec import PolicySpec, bytes_of
from playcall_server.host import ModelInputs, ModelOutputs, OpenGame
from playcall_trainer.console import warn

# The steps that are remembered in case their episodes turn into demonstrations.
_HISTORY_BYTES, _HISTORY_BATCHES = 32 * 2**20, 4096
_OVERHEAD_BYTES = 64
# A longer episode is recorded in pieces, so that one which never ends is still learnt from.
_PIECE_BYTES, _PIECE_STEPS = 64 * 2**20, 10_000
_SECONDS_BETWEEN_FILES = 1.0


class _Batch(NamedTuple):
    games: Sequence[OpenGame]
    starts: Sequence[int]
    observations: ArrayDict
    actions: ArrayDict
    rewards: Sequence[float]
    time: float


class _Step(NamedTuple):
    observation: ArrayDict
    action: ArrayDict
    previous_reward: float
    time: float
    demonstrated: bool

    @classmethod
    def of(cls, batch: _Batch, row: int, *, demonstrated: bool) -> "_Step":
        observation, action = (
            {name: np.array(rows[row]) for name, rows in each.items()} for each in (batch.observations, batch.actions)
        )
        return cls(observation, action, batch.rewards[row], batch.time, demonstrated)


@dataclass
class _Episode:
    key: str
    seed: int
    first_step_number: int
    steps: list[_Step] = field(default_factory=list)
    last_reward: float = 0.0
    terminated: bool = False
    final_observation: ArrayDict | None = None

    @property
    def is_cut(self) -> bool:
        """Nobody knows what followed its last step."""
        return not (self.terminated or self.final_observation)


class DemonstrationLog:
    """An observer that follows an episode from its first demonstrated step, and looks up the steps before that.

    An episode with no demonstration therefore costs nothing but its share of one copy of each batch.
    """

    def __init__(self, spec: PolicySpec) -> None:
        self.steps = 0
        """How many have been demonstrated."""
        self.ended: deque[_Episode] = deque()
        step_bytes = bytes_of(spec.observations + spec.actions)
        self._most_remembered = _HISTORY_BYTES // (step_bytes + _OVERHEAD_BYTES)
        self._longest_piece = max(min(_PIECE_BYTES // step_bytes, _PIECE_STEPS), 2)
        self._history: deque[_Batch] = deque()
        self._remembered = 0
        self._episodes: dict[OpenGame, _Episode] = {}

    def on_step(
        self, games: Sequence[OpenGame], starts: Sequence[int], inputs: ModelInputs, outputs: ModelOutputs
    ) -> None:
        observations, actions = ({k: v.copy() for k, v in a.items()} for a in (inputs.observations, outputs.actions))
        batch = _Batch(list(games), list(starts), observations, actions, list(inputs.rewards), time.time())
        if inputs.demonstrations or self._episodes:
            shown = set(inputs.demonstrations.rows if inputs.demonstrations else ())
            self.steps += len(shown)
            for row, game in enumerate(games):
                if row in shown or game in self._episodes:
                    self._extend(game, _Step.of(batch, row, demonstrated=row in shown), is_first=row in starts)
        self._history.append(batch)
        self._remembered += len(games)
        while self._remembered > self._most_remembered or len(self._history) > _HISTORY_BATCHES:
            self._remembered -= len(self._history.popleft().games)

    def on_episode_end(
        self, games: Sequence[OpenGame], rewards: Sequence[float], final_observations: Mapping[int, ArrayDict]
    ) -> None:
        for row, game in enumerate(games if self._episodes else ()):
            if game in self._episodes:
                final = {name: np.array(array) for name, array in final_observations.get(row, {}).items()}
                self._end(game, rewards[row], terminated=not final, final_observation=final or None)

    def on_close(self, games: Sequence[OpenGame]) -> None:
        for game in games:
            if game in self._episodes:
                self._end(game)

    def close(self) -> None:
        """Ends the episodes that are still being played."""
        self.on_close(list(self._episodes))

    def _extend(self, game: OpenGame, step: _Step, *, is_first: bool) -> None:
        if game not in self._episodes:
            earlier = [] if is_first else self._earlier_steps(game)
            self._episodes[game] = _Episode(game.key, game.seed, game.step_number - len(earlier), earlier)
        elif len(self._episodes[game].steps) >= self._longest_piece:
            self._end(game, step.previous_reward, final_observation=step.observation)
            self._episodes[game] = _Episode(game.key, game.seed, game.step_number)
        self._episodes[game].steps.append(step)

    def _earlier_steps(self, game: OpenGame) -> list[_Step]:
        """Of its present episode, as far back as they are remembered."""
        steps: list[_Step] = []
        taken_here = game.step_number - 1 - game.opened_at
        for batch in reversed(self._history):
            if len(steps) >= taken_here:
                break
            if game in batch.games:
                steps.append(_Step.of(batch, row := batch.games.index(game), demonstrated=False))
                if row in batch.starts:
                    break
        return steps[::-1]

    def _end(
        self,
        game: OpenGame,
        reward: float = 0.0,
        *,
        terminated: bool = False,
        final_observation: ArrayDict | None = None,
    ) -> None:
        episode = self._episodes.pop(game)
        episode.last_reward, episode.terminated, episode.final_observation = reward, terminated, final_observation
        if any(step.demonstrated for step in episode.steps):
            self.ended.append(episode)


class DemonstrationFolder:
    """The learner's side of a `DemonstrationLog`, so that no game waits for the disk."""

    def __init__(self, path: Path, log: DemonstrationLog, spec: PolicySpec) -> None:
        self.path, self._log, self._spec = path, log, spec
        self._untaken = sorted(path.glob("[!.]*.npz"))
        self._next_write = 0.0

    def write(self, *, now: bool = False) -> None:
        """Saves the episodes that have ended. Unless `now`, it lets them gather, so that the files are few."""
        ended = self._log.ended
        if not ended or not (now or time.monotonic() >= self._next_write):
            return
        episodes = [ended.popleft() for _ in range(len(ended))]
        # A file has the final observations of all its truncated episodes, or of none.
        for cut in {episode.is_cut for episode in episodes}:
            path = self.path / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z-{secrets.token_hex(4)}.npz"
            with written_atomically(path) as file:
                _recording([episode for episode in episodes if episode.is_cut == cut], self._spec).save(file)
            self._untaken.append(path)
        self._next_write = time.monotonic() + _SECONDS_BETWEEN_FILES

    @property
    def has_new(self) -> bool:
        return bool(self._untaken)

    def take(self) -> list[Recording]:
        """What has been saved since the last call. The first call also gives the files of earlier sittings."""
        recordings, paths, self._untaken = [], self._untaken, []
        for path in paths:
            try:
                recordings.append(Recording.load(path).fitted(self._spec.observations, self._spec.actions))
            except (BadInput, FileNotFoundError) as error:
                warn(f"skipping the demonstrations in {path.name}: {error}")
        return recordings


def _recording(episodes: list[_Episode], spec: PolicySpec) -> Recording:
    steps = [step for episode in episodes for step in episode.steps]
    rewards = [
        reward
        for episode in episodes
        for reward in (*(step.previous_reward for step in episode.steps[1:]), episode.last_reward)
    ]
    ends = np.cumsum([len(episode.steps) for episode in episodes]) - 1
    terminated, truncated = np.zeros((2, len(steps)), bool)
    terminated[ends] = [episode.terminated for episode in episodes]
    truncated[ends] = ~terminated[ends]
    return Recording(
        _stacked([step.observation for step in steps]),
        _stacked([step.action for step in steps]),
        np.array(rewards, np.float32),
        terminated,
        truncated,
        _stacked([episode.final_observation for episode in episodes if episode.final_observation]),
        spec,
        demonstrated=np.array([step.demonstrated for step in steps]),
        keys=np.array([episode.key for episode in episodes], str),
        start_times=np.array([episode.steps[0].time for episode in episodes]),
        seeds=np.array([episode.seed for episode in episodes], np.uint64),
        first_step_numbers=np.array([episode.first_step_number for episode in episodes], np.uint64),
    )


def _stacked(rows: list[ArrayDict]) -> ArrayDict:
    return {name: np.stack([row[name] for row in rows]) for name in (rows[0] if rows else ())}
