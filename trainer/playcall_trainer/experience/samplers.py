"""Chooses which slots of a replay to learn from. A slot is drawn only between `admit` and `drop`."""

import math

import numpy as np
import torch

from playcall.formats.members import Array
from playcall_trainer.stateful import Stateful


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

    def admit(self, slots: Array) -> None:
        self._set(slots, self._highest)

    def drop(self, slots: Array) -> None:
        self._set(slots, 0.0)

    def draw(self, count: int) -> Array:
        first, second = 1 - torch.rand(2, count, dtype=torch.float64).numpy()
        totals = self._sums.cumsum()
        rows = totals.searchsorted(first * totals[-1])
        within = self._priorities[rows].cumsum(1)
        slots: Array = rows * self._side + (within < second[:, None] * within[:, -1:]).sum(1)
        return slots

    def weights(self, slots: Array, correction: float) -> Array:
        """Importance weights, with the batch's largest at 1. A correction of 1 undoes the bias wholly."""
        priorities = self._priorities.flat[slots]
        weights: Array = (priorities.min() / priorities) ** correction
        return weights

    def reprioritise(self, slots: Array, errors: Array) -> None:
        # A diverged learner is reported by its loss; its errors must not also break the search.
        priorities = (np.abs(np.nan_to_num(errors, posinf=0, neginf=0)) + 1e-6) ** self._exponent
        self._highest = max(self._highest, priorities.max())
        self._set(slots, priorities)

    def _set(self, slots: Array, priorities: Array | float) -> None:
        self._priorities.flat[slots] = priorities
        rows = slots // self._side
        self._sums[rows] = self._priorities[rows].sum(1)
