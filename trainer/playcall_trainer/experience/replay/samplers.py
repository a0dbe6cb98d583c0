"""Chooses which slots of a replay buffer to train on. A slot is drawn only between `activate` and `deactivate`."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.stateful import Stateful
from playcall_trainer.transfers import download


class UniformSampler(Stateful):
    saved = ("_active", "_in_use")

    def __init__(self, slots: int) -> None:
        self._active = np.zeros(slots, bool)
        self._in_use = 0

    def activate(self, slots: Array) -> None:
        self._active[slots] = True
        self._in_use = max(self._in_use, slots.max(initial=-1) + 1)

    def deactivate(self, slots: Array) -> None:
        self._active[slots] = False

    @property
    def any_active(self) -> bool:
        return bool(self._active.any())

    @property
    def active(self) -> Array:
        return np.flatnonzero(self._active)

    def draw(self, count: int) -> Array:
        slots = np.zeros(0, int)
        while len(slots) < count:
            tried = torch.randint(self._in_use, (count + 8,)).numpy()
            slots = np.concatenate([slots, tried[self._active[tried]]])
        return slots[:count]


class PrioritisedSampler(Stateful):
    """Draws in proportion to |error| ** exponent (Schaul et al., 2016). A new slot gets the highest priority so far.

    Priorities are a square matrix with a sum per row: a two-level sum tree, which numpy searches in a few calls.
    """

    saved = ("_priorities", "_sums", "_highest")

    def __init__(self, slots: int, exponent: float) -> None:
        self._exponent = exponent
        self._side = math.isqrt(slots) + 1
        self._priorities = np.zeros((self._side, self._side))
        self._sums = np.zeros(self._side)
        self._highest = 1.0
        self._pending: list[tuple[Array, Tensor]] = []

    def activate(self, slots: Array) -> None:
        self._apply_pending()
        self._set(slots, self._highest)

    def deactivate(self, slots: Array) -> None:
        self._apply_pending()
        self._set(slots, 0.0)

    @property
    def any_active(self) -> bool:
        return bool(self._sums.any())

    def draw(self, count: int) -> Array:
        first, second = 1 - torch.rand(2, count, dtype=torch.float64).numpy()
        totals = self._sums.cumsum()
        rows = totals.searchsorted(first * totals[-1])
        within = self._priorities[rows].cumsum(1)
        slots: Array = rows * self._side + (within < second[:, None] * within[:, -1:]).sum(1)
        return slots

    def weights(self, slots: Array, correction: float) -> Array:
        """Importance weights [..., B], with each batch's largest at 1. `correction` is beta."""
        priorities = self._priorities.flat[slots]
        weights: Array = (priorities.min(-1, keepdims=True) / priorities) ** correction
        return weights

    def reprioritise(self, slots: Array, errors: Tensor) -> None:
        """Deferred until the next `activate` or `deactivate`, so that an update never waits for the device."""
        self._pending.append((slots, errors.detach()))

    def state_dict(self) -> dict[str, Any]:
        self._apply_pending()
        return super().state_dict()

    def _apply_pending(self) -> None:
        if self._pending:
            slots, errors = zip(*self._pending, strict=True)
            self._pending.clear()
            # Divergence is reported through the loss, so non-finite errors must not break the search first.
            sizes = np.abs(np.nan_to_num(download(torch.cat(errors)).astype(float), posinf=0, neginf=0))
            priorities = (sizes + 1e-6) ** self._exponent
            self._highest = max(self._highest, priorities.max())
            self._set(np.concatenate(slots), priorities)

    def _set(self, slots: Array, priorities: Array | float) -> None:
        self._priorities.flat[slots] = priorities
        rows = np.unique(slots // self._side)
        self._sums[rows] = self._priorities[rows].sum(1)
