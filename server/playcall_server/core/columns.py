"""Preallocated arrays with one row per game."""

import numpy as np

from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import Space


class Columns:
    """One array for each space, indexed by a game's slot."""

    def __init__(self, spaces: tuple[Space, ...]) -> None:
        self._arrays = {space.name: space.zeros(0) for space in spaces}

    def reserve(self, capacity: int) -> None:
        self._arrays = {name: grown(array, capacity) for name, array in self._arrays.items()}

    def gather(self, slots: Array) -> ArrayDict:
        return {name: array.take(slots, axis=0) for name, array in self._arrays.items()}

    def scatter(self, slots: Array, members: ArrayDict) -> None:
        for name, array in members.items():
            self._arrays[name][slots] = array


def grown(array: Array, capacity: int) -> Array:
    if len(array) >= capacity:
        return array
    larger = np.zeros((capacity, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
