"""Demonstrated episodes, kept in memory one frame to a step, from which batches are drawn."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch

from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.recordings import Recording
from playcall.formats.spec import ACTION_MASK
from playcall_trainer.agents.shared.imitation.examples import Examples, allowed_by
from playcall_trainer.console import warn
from playcall_trainer.experience.acting import as_tensors
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.tensors import Tensors, map_tensors
from playcall_trainer.transfers import download, upload

_MOST_BYTES = 2**31
_STEPS_AT_ONCE = 1024


class Demonstrations:
    """Draws single steps at random, or for a policy with a memory, `width` sequences of `length` steps.

    Each sequence continues the last one of its column, with the recurrent state in which that one ended. After an
    episode's last step it goes on with the first step of a random episode.
    """

    def __init__(self, policy: TorchPolicy, length: int, width: int, random: np.random.Generator) -> None:
        self._policy, self._length, self._width, self._random = policy, length, width, random
        self._spaces = tuple(space for space in policy.preprocessor.observations if not space.critic_only)
        self._steps = _Table()
        """Whole episodes, end to end. `age` counts from an episode's first step, and `left` down to its last."""
        self._shown, self._first_steps = _Table(), _Table()
        """The row numbers of the demonstrated steps, and of each episode's first step."""
        self.added = 0
        """Demonstrated steps so far, including any that have been forgotten."""
        self._cursors: Array | None = None
        state = policy.initial_state(width)
        self._state = {name: state[name] for name in policy.network.state_shapes}
        self._warned_of_masks = self._warned_of_memory = False

    @property
    def ready(self) -> bool:
        return self._shown.size > 0

    def add(self, recordings: Iterable[Recording]) -> Array:
        """Returns the new rows that are to be imitated: the marked steps, or all steps of a recording with no marks."""
        before = self.added
        for recording in recordings:
            columns = self._columns(recording.fitted(self._spaces, self._policy.preprocessor.actions.spaces))
            self._append(columns)
            self.added += int(columns["shown"].sum())
            if self._steps.size * self._steps.row_bytes > _MOST_BYTES:
                self._forget_older_half()
        return (
            self._shown["rows"][max(self._shown.size - (self.added - before), 0) :] if self.ready else np.zeros(0, int)
        )

    def observations(self, rows: Array) -> Iterator[Tensors]:
        """The stacked observations [1, B] of some rows, a few at a time."""
        for first in range(0, len(rows), _STEPS_AT_ONCE):
            yield self._stacked(rows[first : first + _STEPS_AT_ONCE])

    @torch.no_grad()
    def draw(self) -> Examples:
        policy, steps = self._policy, self._steps
        if policy.recurrent:
            rows = self._next_sequences()
        else:
            rows = self._shown["rows"][self._random.integers(self._shown.size, size=(1, self._width))]
        observations = map_tensors(lambda flat: flat[0].unflatten(0, rows.shape), self._stacked(rows.ravel()))
        examples = Examples(
            observations,
            self._state,
            starts=upload(steps["age"][rows] == 0, policy.device),
            actions=upload(steps["actions"][rows], policy.device),
            weights=upload(steps["shown"][rows].astype(np.float32), policy.device),
        )
        if policy.recurrent:
            self._state = self._state | policy.predict(observations, self._state, examples.starts, critics=False).state
        return examples

    def state_dict(self) -> dict[str, Any]:
        cursors = None if self._cursors is None else self._cursors.tolist()
        return {"steps": self._steps.size, "cursors": cursors, "state": self._state}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """The episodes are read again from their files. If those have changed, the sequences start afresh."""
        if state["cursors"] is not None and state["steps"] == self._steps.size:
            self._cursors = np.array(state["cursors"])
            self._state = {name: tensor.to(self._policy.device) for name, tensor in state["state"].items()}

    def _columns(self, recording: Recording) -> ArrayDict:
        """The rows of those of its episodes that have a step to imitate."""
        codec, device = self._policy.preprocessor.actions, self._policy.device
        actions = codec.from_game(as_tensors({name: rows.copy() for name, rows in recording.actions.items()}, device))
        count, ends = len(actions), np.flatnonzero(recording.terminated | recording.truncated)
        shown = np.ones(count, bool) if recording.demonstrated is None else recording.demonstrated
        if ACTION_MASK in recording.observations and codec.branches:
            mask = upload(recording.observations[ACTION_MASK].reshape(count, -1) != 0, device)
            allowed = download(allowed_by(mask, actions, codec))
            if (shown & ~allowed).any() and not self._warned_of_masks:
                self._warned_of_masks = True
                warn(f'some demonstrated actions are forbidden by their own "{ACTION_MASK}", and are not imitated')
            shown = shown & allowed
        firsts, rows = np.append(0, ends[:-1] + 1), np.arange(count)
        episode = np.searchsorted(ends, rows)
        age = rows - firsts[episode]
        rewards = np.zeros(count) if recording.rewards is None else recording.rewards
        columns = {join("observation", name): array for name, array in recording.observations.items()} | {
            "actions": download(actions),
            "last_reward": np.where(age > 0, np.roll(rewards, 1), 0).astype(np.float32),
            "age": age,
            "left": ends[episode] - rows,
            "shown": shown,
        }
        kept = np.logical_or.reduceat(shown, firsts)[episode]
        return {name: column[kept] for name, column in columns.items()}

    def _append(self, columns: ArrayDict) -> None:
        self._shown.append({"rows": self._steps.size + np.flatnonzero(columns["shown"])})
        self._first_steps.append({"rows": self._steps.size + np.flatnonzero(columns["age"] == 0)})
        self._steps.append(columns)

    def _forget_older_half(self) -> None:
        if not self._warned_of_memory:
            self._warned_of_memory = True
            warn(f"the demonstrations fill more than {_MOST_BYTES / 2**30:g} GiB, so only the latest are imitated")
        middle = self._steps.size // 2
        first = middle - self._steps["age"][middle]
        newer = {name: self._steps[name][first:] for name in self._steps.names}
        self._steps, self._shown, self._first_steps, self._cursors = _Table(), _Table(), _Table(), None
        self._append(newer)

    def _next_sequences(self) -> Array:
        """Their row numbers [T, B]."""
        starts = self._first_steps["rows"]
        fresh = starts[self._random.integers(len(starts), size=(self._length + 1, self._width))]
        rows, left = np.empty_like(fresh), self._steps["left"]
        rows[0] = fresh[0] if self._cursors is None else self._cursors
        for time in range(self._length):
            rows[time + 1] = np.where(left[rows[time]] > 0, rows[time] + 1, fresh[time + 1])
        self._cursors = rows[-1]
        return rows[:-1]

    def _stacked(self, rows: Array) -> Tensors:
        """Builds the frames and the last action that the policy would have held, had it played these episodes."""
        preprocessor, device, steps = self._policy.preprocessor, self._policy.device, self._steps
        members = {space.name: steps[join("observation", space.name)] for space in self._spaces}
        ages, state = steps["age"][rows], {}
        if (frames := preprocessor.settings.frames) > 1:
            back = np.arange(1, frames)
            for name, member in members.items():
                earlier = member[np.maximum(rows[:, None] - back, 0)]
                earlier[back > ages[:, None]] = 0
                state[join("frames", name)] = upload(earlier, device)
        if preprocessor.settings.last_action:
            features = preprocessor.actions.features(upload(steps["actions"][rows - 1], device))
            state["last_action"] = features * upload(ages[:, None] > 0, device)
        observations = {name: upload(member[rows], device) for name, member in members.items()}
        return preprocessor.preprocess(observations, upload(steps["last_reward"][rows], device), state)[0]


class _Table:
    """Named arrays with equally many rows. Their room doubles when they fill, so appending takes constant time."""

    def __init__(self) -> None:
        self.size = 0
        self._columns: ArrayDict = {}

    def __getitem__(self, name: str) -> Array:
        return self._columns[name][: self.size]

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    @property
    def row_bytes(self) -> int:
        return sum(column[:1].nbytes for column in self._columns.values())

    def append(self, columns: ArrayDict) -> None:
        end = self.size + len(next(iter(columns.values())))
        for name, rows in columns.items():
            column = self._columns.setdefault(name, rows[:0])
            if end > len(column):
                self._columns[name] = np.empty((2 * end, *rows.shape[1:]), rows.dtype)
                self._columns[name][: self.size] = column[: self.size]
            self._columns[name][self.size : end] = rows
        self.size = end
