"""Checks of a game's options, which arrive as JSON or YAML and so may be of any type."""

import math
from collections.abc import Collection

from playcall.errors import BadInput


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise refusal(name, f"a whole number from {least}", value)
    return value


def number(name: str, value: object, least: float, most: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most or value == math.inf:
        raise refusal(name, f"a number from {least:g}" + (f" to {most:g}" if most < math.inf else ""), value)
    return float(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise refusal(name, " or ".join(f'"{choice}"' for choice in choices), value)
    return value


def refusal(name: str, wanted: str, value: object) -> BadInput:
    return BadInput(f'the option "{name}" takes {wanted}, not {value!r}')
