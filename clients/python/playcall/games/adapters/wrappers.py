"""Turns a fully observed game into one that needs memory."""

from typing import Any

import gymnasium
import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array


class HideElements(gymnasium.ObservationWrapper[Array, Any, Array]):
    """Zeroes some elements of a vector observation, such as its velocities."""

    def __init__(self, env: gymnasium.Env[Array, Any], elements: Any) -> None:
        super().__init__(env)
        space = env.observation_space
        if not isinstance(space, gymnasium.spaces.Box) or len(space.shape) != 1:
            raise BadInput(f'the option "hide" needs a vector observation, but the game gives {space}')
        size = space.shape[0]
        if not isinstance(elements, list) or not all(type(at) is int and 0 <= at < size for at in elements):
            raise BadInput(f'the option "hide" takes a list of positions from 0 to {size - 1}, not {elements!r}')
        self._visible = ~np.isin(np.arange(size), elements)
        low = np.where(self._visible, space.low, np.minimum(space.low, 0))
        high = np.where(self._visible, space.high, np.maximum(space.high, 0))
        self.observation_space = gymnasium.spaces.Box(low, high, dtype=space.low.dtype.type)

    def observation(self, observation: Array) -> Array:
        return np.where(self._visible, observation, 0)
