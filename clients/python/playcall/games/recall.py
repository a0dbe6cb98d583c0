"""A test of memory: a cue, a run of distractors, then a choice."""

from typing import Any

import gymnasium
import numpy as np

from playcall.formats.members import Array

_CELL = 16
_CUE_COLOUR, _DISTRACTOR_COLOUR, _CHOICE_COLOUR = (250, 200, 40), (110, 110, 130), (60, 200, 120)


class Recall(gymnasium.Env[Array, np.int64]):
    """The reward is 1 for naming the cue at the last step. Without memory, the return is 1 / `symbols`.

    An observation is a one-hot symbol, then a flag for "this is the cue" and a flag for "choose now".
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 3}  # noqa: RUF012

    def __init__(self, symbols: int = 4, distractors: int = 10, render_mode: str | None = None) -> None:
        if symbols < 2 or distractors < 0:
            raise ValueError("it needs two or more symbols, and zero or more distractors")
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Box(0, 1, (symbols + 2,))
        self.action_space = gymnasium.spaces.Discrete(symbols)
        self._symbols = symbols
        self._last = distractors + 1

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._shown = self.np_random.integers(self._symbols, size=self._last)
        self._time = 0
        return self._observe(), {}

    def step(self, action: np.int64) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        over = self._time == self._last
        self._time += not over
        return self._observe(), float(over and action == self._shown[0]), over, False, {}

    def render(self) -> Any:
        """Time runs to the right, with a row for each symbol."""
        cells = np.full((self._symbols, self._last + 1, 3), 25, np.uint8)
        for time, symbol in enumerate(self._shown[: self._time + 1]):
            cells[symbol, time] = _DISTRACTOR_COLOUR if time else _CUE_COLOUR
        if self._time == self._last:
            cells[:, -1] = _CHOICE_COLOUR
        return cells.repeat(_CELL, 0).repeat(_CELL, 1)

    def _observe(self) -> Array:
        observation = np.zeros(self._symbols + 2, np.float32)
        observation[-2:] = self._time == 0, self._time == self._last
        if self._time < self._last:
            observation[self._shown[self._time]] = 1
        return observation
