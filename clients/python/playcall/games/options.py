"""Checks of a game's options, which arrive as JSON or YAML and so may be of any type."""

import math
from collections.abc import Collection

from playcall.errors import BadInput


def whole_number(name: str, value: object, minimum: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < minimum:
        raise bad_option(name, f"a whole number from {minimum}", value)
    return value


def number(name: str, value: object, minimum: float, maximum: float = math.inf) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not minimum <= value <= maximum
        or value == math.inf
    ):
        raise bad_option(name, f"a number from {minimum:g}" + (f" to {maximum:g}" if maximum < math.inf else ""), value)
    return float(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise bad_option(name, " or ".join(f'"{choice}"' for choice in choices), value)
    return value


def is_table(value: object) -> bool:
    """Recognises a pandas DataFrame or Series without importing pandas."""
    return hasattr(value, "to_csv")


def bad_option(name: str, expected: str, value: object) -> BadInput:
    return BadInput(f'the option "{name}" takes {expected}, not {value!r}')
