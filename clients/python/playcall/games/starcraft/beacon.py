"""A small simulator of the MoveToBeacon map. It needs neither StarCraft II nor PySC2."""

import math
from typing import Any

import numpy as np

from playcall.formats.members import Array
from playcall.games.starcraft.screen import NEUTRAL, SELF, ScreenGame

# As shares of the screen's side: 1.3 pixels a step and a radius of 2 pixels, on a screen of 28.
_STRIDE, _RADIUS = 1.3 / 28, 2 / 28


class Beacon(ScreenGame):
    """A marine walks toward the chosen pixel. Reaching the beacon gives a reward of 1, and moves the beacon."""

    def __init__(self, size: int = 28, render_mode: str | None = None) -> None:
        super().__init__("Beacon simulator", size, render_mode)
        self._stride, self._radius = _STRIDE * size, round(_RADIUS * size)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._score, self._target = 0.0, None
        self._marine: tuple[float, float] = self._random_position()
        self._move_beacon()
        return self.screen(), {}

    def step(self, action: np.int64) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        self._target = divmod(int(action), self.size)
        (row, column), (to_row, to_column) = self._marine, self._target
        share = self._stride / max(math.dist(self._marine, self._target), self._stride)
        self._marine = row + share * (to_row - row), column + share * (to_column - column)
        arrived = bool(self._ground[self._marine_pixel()])
        if arrived:
            self._score += 1
            self._move_beacon()
        return self.screen(), float(arrived), False, False, {}

    def screen(self) -> Array:
        screen = self._ground.copy()
        screen[self._marine_pixel()] = SELF
        return screen[None]

    def _marine_pixel(self) -> tuple[int, int]:
        return round(self._marine[0]), round(self._marine[1])

    def _random_position(self) -> tuple[int, int]:
        row, column = self.np_random.integers(self._radius, self.size - self._radius, size=2).tolist()
        return row, column

    def _move_beacon(self) -> None:
        while math.dist(centre := self._random_position(), self._marine) < 3 * self._radius:
            pass
        rows, columns = np.ogrid[: self.size, : self.size]
        inside = np.hypot(rows - centre[0], columns - centre[1]) < self._radius + 0.5
        self._ground: Array = inside * np.uint8(NEUTRAL)
