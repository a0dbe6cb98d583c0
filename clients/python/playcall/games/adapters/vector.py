"""The interface to several copies of one game."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import GameSpec, Space


@dataclass(frozen=True)
class TimeStep:
    """One step of every copy. A copy whose episode ended has already begun the next."""

    observations: ArrayDict
    rewards: Array
    terminated: Array
    truncated: Array
    """Cut short by a time limit. Never set together with `terminated`."""
    final_observations: ArrayDict
    """What each truncated copy saw last: one row for each, in order. Empty if there are none."""
    infos: Sequence[dict[str, Any]] = ()
    """Each copy's `info`, for a game that is stepped through Gymnasium."""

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

    def reset(self, seed: int) -> ArrayDict:
        """Starts every copy afresh. The seed decides this episode and all that follow."""

    def step(self, actions: ArrayDict) -> TimeStep: ...

    def frame(self) -> Array:
        """The first copy as a picture, [height, width, 3] of uint8."""

    def save(self) -> Any:
        """Where every copy stands, in plain numbers, lists and dictionaries."""

    def restore(self, saved: Any) -> bool:
        """Says whether the copies are again as they were saved. If not, they need a `reset`."""

    def close(self) -> None: ...
