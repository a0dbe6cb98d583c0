"""Gravity and speed, as multiples of their defaults: fixed, drawn from a range, or drifting across it."""

from dataclasses import dataclass
from typing import Self

from playcall.games.options import bad_option, number

# At a higher speed, the bird could pass through a pipe between two steps.
_MIN, _MAX = 0.1, 5


@dataclass(frozen=True)
class PhysicsRange:
    low: float
    high: float

    @classmethod
    def of(cls, name: str, option: object) -> Self:
        ends = option if isinstance(option, list | tuple) else (option, option)
        values = [number(name, end, _MIN, _MAX) for end in ends]
        if len(values) != 2 or values[0] > values[1]:
            raise bad_option(name, "a number or a range [low, high]", option)
        return cls(*values)

    def at(self, phase: float) -> float:
        """Goes from high to low and back once per unit of phase, so a uniform phase gives a uniform value."""
        return self.low + (self.high - self.low) * abs(2 * (phase % 1) - 1)
