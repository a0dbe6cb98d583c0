"""How a training episode ended."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

Parameters = Mapping[str, float]
"""What a curriculum tells the game."""


class Outcome(NamedTuple):
    episode_return: float
    stats: dict[str, float]
    """The game's own statistics, such as whether the episode was won."""
    parameters: Parameters
    """Those that were in force when the episode began."""


def numbers_in(info: Mapping[Any, Any] | None) -> dict[str, float]:
    """The entries that hold one finite number. True and false count as 1 and 0."""
    found = {}
    for name, value in (info or {}).items():
        number = value.item() if isinstance(value, np.generic | np.ndarray) and value.size == 1 else value
        if isinstance(name, str) and isinstance(number, int | float) and abs(number) < 1e300:
            found[name] = float(number)
    return found
