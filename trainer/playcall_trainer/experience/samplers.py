"""Chooses which slots of a replay to learn from. A slot is drawn only between `admit` and `drop`."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.stateful import Stateful
from playcall_trainer.transfers import download


class UniformSampler(Stateful):
    saved = ("_admitted", "_in_use")

    def __init__(self, slots: int) -> None:
        self._admitted = np.zeros(slots, bool)
        self._in_use = 0

    def admit(self, slots: Array) -> None:
        self._admitted[slots] = True
        self._in_use = max(self._in_use, slots.max(initial=-1) + 1)

    def drop(self, slots: Array) -> None:
        self._admitted[slots] = False

    @property
    def any_admitted(self) -> bool:
        return bool(self._admitted.any())

    @property
    def admitted(self) -> Array:
        return np.flatnonzero(self._admitted)

    def draw(self, count: int) -> Array:
        slots = np.zeros(0, int)
        while len(slots) < count:
            tried = torch.randint(self._in_use, (count + 8,)).numpy()
            slots = np.concatenate([slots, tried[self._admitted[tried]]])
        return slots[:count]


class PrioritisedSampler(Stateful):
    """Draws in proportion to |error| ** exponent (Schaul et al., 2016). A new slot gets the highest priority so far.

    Priorities sit in a square with a sum per row: a sum tree of two levels, which numpy searches in a few calls.
    """

    saved = ("_priorities", "_sums", "_highest")

    def __init__(self, slots: int, exponent: float) -> None:
        self._exponent = exponent
        self._side = math.isqrt(slots) + 1
        self._priorities = np.zeros((self._side, self._side))
        self._sums = np.zeros(self._side)
        self._highest = 1.0
        self._waiting: list[tuple[Array, Tensor]] = []

    def admit(self, slots: Array) -> None:
        self._settle()
        self._set(slots, self._highest)

    def drop(self, slots: Array) -> None:
        self._settle()
        self._set(slots, 0.0)

    @property
    def any_admitted(self) -> bool:
        return bool(self._sums.any())

    def draw(self, count: int) -> Array:
        first, second = 1 - torch.rand(2, count, dtype=torch.float64).numpy()
        totals = self._sums.cumsum()
        rows = totals.searchsorted(first * totals[-1])
        within = self._priorities[rows].cumsum(1)
        slots: Array = rows * self._side + (within < second[:, None] * within[:, -1:]).sum(1)
        return slots

    def weights(self, slots: Array, correction: float) -> Array:
        """Importance weights [..., B], with each batch's largest at 1. A correction of 1 undoes the bias wholly."""
        priorities = self._priorities.flat[slots]
        weights: Array = (priorities.min(-1, keepdims=True) / priorities) ** correction
        return weights

    def reprioritise(self, slots: Array, errors: Tensor) -> None:
        """Takes effect when a slot next comes or goes, so that an update never waits for the device."""
        self._waiting.append((slots, errors.detach()))

    def state_dict(self) -> dict[str, Any]:
        self._settle()
        return super().state_dict()

    def _settle(self) -> None:
        if self._waiting:
            slots, errors = zip(*self._waiting, strict=True)
            self._waiting.clear()
            # A diverged learner is reported by its loss; its errors must not also break the search.
            sizes = np.abs(np.nan_to_num(download(torch.cat(errors)).astype(float), posinf=0, neginf=0))
            priorities = (sizes + 1e-6) ** self._exponent
            self._highest = max(self._highest, priorities.max())
            self._set(np.concatenate(slots), priorities)

    def _set(self, slots: Array, priorities: Array | float) -> None:
        self._priorities.flat[slots] = priorities
        rows = np.unique(slots // self._side)
        self._sums[rows] = self._priorities[rows].sum(1)
