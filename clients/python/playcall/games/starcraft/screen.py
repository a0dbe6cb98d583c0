"""What the adapter and the simulator share: PySC2's `player_relative` screen in, and a pixel out."""

from typing import Any

import gymnasium
import numpy as np

from playcall.formats.members import Array
from playcall.games.canvas import BLUE, GOLD, GREEN, GREY, RED, SLATE, WHITE, Canvas
from playcall.games.options import whole_number

BACKGROUND, SELF, ALLY, NEUTRAL, ENEMY = range(5)

_COLOURS = SLATE, GOLD, BLUE, GREEN, RED
_SIDE, _CAPTION = 420, 36


class ScreenGame(gymnasium.Env[Array, np.int64]):
    """An observation is [1, size, size]. An action is the pixel to move to, as `row * size + column`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 12}  # noqa: RUF012

    def __init__(self, title: str, size: int, render_mode: str | None) -> None:
        self.render_mode = render_mode
        self.size = whole_number("size", size, 16)
        self.observation_space = gymnasium.spaces.Box(BACKGROUND, ENEMY, (1, size, size), np.uint8)
        self.action_space = gymnasium.spaces.Discrete(size * size)
        self._title = title
        self._score = 0.0
        self._target: tuple[int, int] | None = None

    def screen(self) -> Array:
        raise NotImplementedError

    def render(self) -> Any:
        canvas, cell = Canvas(_SIDE, _SIDE + _CAPTION), _SIDE / self.size
        for (row, column), owner in np.ndenumerate(self.screen()[0]):
            x, y = column * cell, row * cell + _CAPTION
            canvas.box((x + 0.5, y + 0.5), (x + cell - 1, y + cell - 1), _COLOURS[owner])
        if self._target:
            row, column = self._target
            canvas.ring(((column + 0.5) * cell, (row + 0.5) * cell + _CAPTION), 7, WHITE)
        canvas.text((10, _CAPTION / 2), f"Score {self._score:g}")
        canvas.text((_SIDE - 10, _CAPTION / 2), self._title, GREY, anchor="rm")
        return canvas.pixels()


def scripted_action(observation: Array) -> int:
    """The pixel at the middle of the beacon."""
    beacon = np.argwhere(observation[0] == NEUTRAL)
    row, column = beacon.mean(0).round() if len(beacon) else (0, 0)
    return int(row * observation.shape[-1] + column)


def beside_q_values(frame: Array, q_values: Array) -> Array:
    """A rendered frame with a map of the policy's Q-values, one for each pixel, to its right."""
    size = round(q_values.size**0.5)
    values = q_values.reshape(size, size)
    low, high = values.min(), values.max()
    heat = (values - low) / (high - low or 1)
    ramp = np.array([SLATE, (110, 50, 150), RED, GOLD, WHITE])
    colours = np.stack([np.interp(heat, np.linspace(0, 1, len(ramp)), channel) for channel in ramp.T], -1)
    canvas = Canvas(_SIDE, _SIDE + _CAPTION)
    canvas.text((10, _CAPTION / 2), "Q-values")
    canvas.text((_SIDE - 10, _CAPTION / 2), f"from {low:.2f} (dark) to {high:.2f} (light)", GREY, anchor="rm")
    picture, cells = canvas.pixels(), np.arange(_SIDE) * size // _SIDE
    picture[_CAPTION:] = colours[np.ix_(cells, cells)]
    return np.hstack([frame, np.zeros_like(frame[:, :4]), picture])
