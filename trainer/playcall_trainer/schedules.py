"""Numbers that change as training goes on."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from playcall_trainer.settings import Settings


@dataclass
class Clock:
    """Game steps taken so far, over all parallel games, and the most that the run may take."""

    total: int
    steps: int = 0


class Schedule(Settings):
    """Holds `start` for `delay` steps, then falls to `floor` over `steps`. A bare number is a constant."""

    kind: Literal["constant", "linear", "exponential", "periodic"] = "linear"
    """Exponential closes 99% of the gap in `steps`. Periodic is linear, and starts again every `steps`."""
    start: NonNegativeFloat
    floor: NonNegativeFloat = 0.0
    delay: NonNegativeInt = 0
    steps: PositiveInt | None = None
    """The default is the rest of the run."""

    @classmethod
    def expand(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Schedule) else {"kind": "constant", "start": given}

    def at(self, clock: Clock) -> float:
        elapsed = max(clock.steps - self.delay, 0) / (self.steps or max(clock.total - self.delay, 1))
        remaining = {
            "constant": 1.0,
            "linear": max(1 - elapsed, 0.0),
            "exponential": math.pow(0.01, elapsed),
            "periodic": 1 - elapsed % 1,
        }[self.kind]
        return self.floor + (self.start - self.floor) * remaining


def constant(value: float) -> Schedule:
    return Schedule(kind="constant", start=value)
