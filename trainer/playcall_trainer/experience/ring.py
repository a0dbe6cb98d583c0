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


class Ring(Stateful):
    """Each game writes round its own column. Slot `row * games + game` holds one step.

    The final observation of an episode that hit a time limit takes a row of its own, so what followed a step is
    always in the next row. Such a row, like each game's newest, is not *whole*: nothing can be learnt from it,
    though a return may bootstrap from it.
    """

    saved = ("newest", "whole", "_is_step", "_in_use")

    def __init__(self, rows: int, games: int, frames: int, device: torch.device) -> None:
        self.games, self.frames, self._device = games, frames, device
        self._in_use = 0
        self.size = rows * games
        self.newest = np.arange(games) - games
        """Each game's newest slot."""
        self.whole = np.zeros(self.size, bool)
        self._is_step = np.zeros(games, bool)
        self._steps: Trajectory | None = None

    def write(self, games: Array, steps: Trajectory, *, final: bool = False) -> Array:
        """Appends a row [1, len(games)] to those games. Returns the slots which that made whole."""
        steps = replace(steps, view={key: t[:, :, 0] if _is_window(key) else t for key, t in steps.view.items()})
        if self._steps is None:
            self._steps = map_tensors(lambda tensor: self._room_for(tensor[0]), steps)
        completed = self.newest[games][self._is_step[games]]
        slots = self.newest[games] = self.ahead(self.newest[games], 1)
        self._in_use = max(self._in_use, slots.max() + 1)
        index = upload(slots, self._device)
        map_tensors(lambda stored, new: stored.index_copy_(0, index, new[0]), self._steps, steps)
        self.whole[completed], self.whole[slots], self._is_step[games] = True, False, not final
        return completed

    def ahead(self, slots: Slots, rows: Slots | int) -> Slots:
        later: Slots = (slots + rows * self.games) % self.size
        return later

    def follow(self, first: Array, length: int) -> tuple[Array, Array]:
        """The slots [length, B] from each of `first` on, and which are whole steps that truly come after it."""
        offsets = np.arange(length)[:, None]
        slots = self.ahead(first, offsets)
        rows_to_newest = (self.newest[first % self.games] - first) % self.size // self.games
        return slots, self.whole[slots] & (offsets < rows_to_newest)

    def read(self, slots: Tensor) -> Trajectory:
        """The steps at `slots` [T, B]."""
        steps = map_tensors(lambda tensor: rows_at(tensor, slots), replace(self.stored, view={}))
        return replace(steps, view=self.view(slots))

    def view(self, slots: Tensor) -> Tensors:
        """Their views alone, with the windows of frames rebuilt."""
        window, in_episode = slots[..., None], None
        if self.frames > 1:
            window = self.ahead(window, -torch.arange(self.frames, device=self._device))
            starts = self.stored.starts[window]
            in_episode = starts.cumsum(-1) <= starts

        def rebuilt(frames: Tensor) -> Tensor:
            frames = rows_at(frames, window)
            return frames if in_episode is None else frames.mul_(align(in_episode, frames))

        return {key: rebuilt(t) if _is_window(key) else rows_at(t, slots) for key, t in self.stored.view.items()}

    def credit(self, rewards: Tensor, discounts: Tensor | None = None) -> None:
        """Adds to the reward of each game's newest row, and multiplies its discount: it is not whole yet."""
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
        """What is written next does not follow from the newest rows."""
        self._is_step[:] = False

    def state_dict(self) -> dict[str, Any]:
        def written(tensor: Tensor) -> Tensor:
            # Torch saves all the memory behind a slice.
            return tensor if self._in_use == self.size else tensor[: self._in_use].clone()

        return super().state_dict() | {"steps": vars(map_tensors(written, self.stored))}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        def restored(written: Tensor) -> Tensor:
            tensor = self._room_for(written)
            tensor[: len(written)] = written
            return tensor

        super().load_state_dict(state)
        self._steps = map_tensors(restored, Trajectory(**state["steps"]))

    def _room_for(self, rows: Tensor) -> Tensor:
        return torch.zeros(self.size, *rows.shape[1:], dtype=rows.dtype, device=self._device)


def _is_window(key: str) -> bool:
    return key.startswith("observation")


def rows_at(tensor: Tensor, index: Tensor) -> Tensor:
    # Several times as fast as tensor[index] for rows as large as frames.
    return torch.unflatten(tensor.index_select(0, index.flatten()), 0, index.shape)
