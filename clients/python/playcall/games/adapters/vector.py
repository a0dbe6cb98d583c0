"""The interface to several copies of one game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import GameSpec, Space


@dataclass(frozen=True)
class TimeStep:
    """One step of every copy. A copy whose episode ended has already begun the next, unless it `rests`."""

    observations: ArrayDict
    rewards: Array
    terminated: Array
    truncated: Array
    """Ended by a time limit. Never set together with `terminated`."""
    final_observations: ArrayDict
    """The last observation of each truncated copy, in order. Empty if there are none."""
    infos: Sequence[dict[str, Any]] = ()
    """Each copy's `info`, for a game that is stepped through Gymnasium. A vector gives only those that end episodes."""
    life_lost: Array | bool = False
    """Terminal for learning, though the episode goes on. Only Atari's `episodic_life` sets it."""
    rests: bool = False
    """If so, a copy whose episode ended ignores its next action, and only that step begins its next episode."""

    @property
    def ended(self) -> Array:
        ended: Array = self.terminated | self.truncated
        return ended


class Games(Protocol):
    """Copies of one game that step together. Every array has one row per copy."""

    spec: GameSpec
    count: int
    observations: tuple[Space, ...]
    actions: tuple[Space, ...]
    frames_per_second: float
    final_frame: Array | None
    """The picture on which the first copy's latest episode ended. Only with `render`."""

    def reset(self, seed: int) -> ArrayDict:
        """Resets every copy. The seed determines this episode and all that follow."""

    def step(self, actions: ArrayDict) -> TimeStep: ...

    def set_reset_options(self, options: Mapping[str, Any]) -> bool:
        """For the episodes that begin from now on. Returns False if they take effect only with a `reset`."""

    def call(self, method: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
        """The result of a method of each copy, or of one of its wrappers."""

    def frame(self) -> Array:
        """The first copy as a picture, [height, width, 3] of uint8."""

    def save(self) -> Any:
        """The state of every copy, as plain numbers, lists and dictionaries."""

    def restore(self, saved: Any) -> bool:
        """Returns whether the saved state was restored. If not, the copies need a `reset`."""

    def close(self) -> None: ...


def concatenated(parts: Sequence[ArrayDict]) -> ArrayDict:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} if parts else {}
