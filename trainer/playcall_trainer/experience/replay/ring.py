"""The latest steps of each game, with every frame stored once."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors, align, map_tensors
from playcall_trainer.transfers import upload

Slots = TypeVar("Slots", Array, Tensor)


class RingBuffer(Stateful):
    """Each game has a circular column of its own. Slot `row * games + game` holds one step.

    The final observation of a truncated episode takes a row of its own, so a step's successor is always in the next
    row. Such a row, like each game's newest, is not *complete*: it is not trained on, but a return may bootstrap
    from it.
    """

    saved = ("newest", "complete", "_is_step", "_in_use")

    def __init__(self, rows: int, games: int, frames: int, device: torch.device) -> None:
        self.games, self.frames, self._device = games, frames, device
        self._in_use = 0
        self.size = rows * games
        self.newest = np.arange(games) - games
        """Each game's newest slot."""
        self.complete = np.zeros(self.size, bool)
        self._is_step = np.zeros(games, bool)
        self._steps: Trajectory | None = None

    def write(self, games: Array, steps: Trajectory, *, final: Array | bool = False) -> Array:
        """Appends rows [T, len(games)] to those games. Returns the slots that this completed, in order of time.

        `final` marks the rows that are not steps. There must be fewer rows than the ring has.
        """
        steps = replace(
            steps,
            observations={key: t[:, :, 0] if _is_frame_stack(key) else t for key, t in steps.observations.items()},
        )
        if self._steps is None:
            self._steps = map_tensors(lambda tensor: self._allocate(tensor[0]), steps)
        slots = self.ahead(self.newest[games], np.arange(len(steps.starts) + 1)[:, None])
        is_step = np.empty(slots.shape, bool)
        is_step[0], is_step[1:] = self._is_step[games], np.logical_not(final)
        completed, written = slots[:-1][is_step[:-1]], slots[1:].ravel()
        self.newest[games], self._is_step[games] = slots[-1], is_step[-1]
        self._in_use = max(self._in_use, written.max() + 1)
        index = upload(written, self._device)
        map_tensors(lambda stored, new: stored.index_copy_(0, index, new.flatten(0, 1)), self._steps, steps)
        self.complete[written] = False
        self.complete[completed] = True
        return completed

    def ahead(self, slots: Slots, rows: Slots | int) -> Slots:
        later: Slots = (slots + rows * self.games) % self.size
        return later

    def sequences(self, first: Array, length: int) -> tuple[Array, Array]:
        """The slots [length, B] from each of `first` on, and which of them are complete and not past the write head."""
        offsets = np.arange(length)[:, None]
        slots = self.ahead(first, offsets)
        rows_to_newest = (self.newest[first % self.games] - first) % self.size // self.games
        return slots, self.complete[slots] & (offsets < rows_to_newest)

    def read(self, slots: Tensor) -> Trajectory:
        """The steps at `slots` [T, B]."""
        steps = map_tensors(lambda tensor: rows_at(tensor, slots), replace(self.stored, observations={}))
        return replace(steps, observations=self.observations(slots))

    def observations(self, slots: Tensor) -> Tensors:
        """Only the observations at `slots`, with their frame stacks rebuilt."""
        window, in_episode = slots[..., None], None
        if self.frames > 1:
            window = self.ahead(window, -torch.arange(self.frames, device=self._device))
            starts = self.stored.starts[window]
            in_episode = starts.cumsum(-1) <= starts

        def rebuilt(frames: Tensor) -> Tensor:
            frames = rows_at(frames, window)
            return frames if in_episode is None else frames.mul_(align(in_episode, frames))

        return {
            key: rebuilt(t) if _is_frame_stack(key) else rows_at(t, slots)
            for key, t in self.stored.observations.items()
        }

    def add_reward(self, rewards: Tensor, discounts: Tensor | None = None) -> None:
        """Adds to the reward of each game's newest row, and multiplies its discount."""
        if self._steps is not None:
            newest = upload(self.newest.copy(), self._device)
            self._steps.rewards[newest] += rewards
            if discounts is not None:
                self._steps.discounts[newest] *= discounts

    @property
    def stored(self) -> Trajectory:
        """Every slot, along the first axis."""
        assert self._steps is not None, "nothing has been written"
        return self._steps

    def end_episodes(self) -> None:
        """The next rows written are not the successors of the newest ones."""
        self._is_step[:] = False

    def state_dict(self) -> dict[str, Any]:
        def written(tensor: Tensor) -> Tensor:
            # Saving a slice would save its whole storage.
            return tensor if self._in_use == self.size else tensor[: self._in_use].clone()

        return super().state_dict() | {"steps": self._steps and vars(map_tensors(written, self._steps))}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        def restored(written: Tensor) -> Tensor:
            tensor = self._allocate(written)
            tensor[: len(written)] = written
            return tensor

        super().load_state_dict(state)
        self._steps = state["steps"] and map_tensors(restored, Trajectory(**state["steps"]))

    def _allocate(self, rows: Tensor) -> Tensor:
        return torch.zeros(self.size, *rows.shape[1:], dtype=rows.dtype, device=self._device)


def _is_frame_stack(key: str) -> bool:
    return key.startswith("observation")


def rows_at(tensor: Tensor, index: Tensor) -> Tensor:
    # Several times as fast as tensor[index] for rows as large as frames.
    return torch.unflatten(tensor.index_select(0, index.flatten()), 0, index.shape)
