"""Nested observations and actions as flat dictionaries.

A member's name is its path of keys and tuple positions, joined by dots. A bare array has the empty name.
"""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
ArrayDict = dict[str, Array]


def join(prefix: str, key: str) -> str:
    """The dotted path of two names, either of which may be empty."""
    return f"{prefix}.{key}" if prefix and key else prefix or key


def pick(nested: Any, name: str) -> Any:
    """The part of a nested value that a member's name points at."""
    for key in name.split(".") if name else ():
        nested = nested[int(key)] if key.isdigit() else nested[key]
    return nested


def nest(members: Mapping[str, Any]) -> Any:
    """Rebuilds the dictionaries and tuples that the names describe."""
    if "" in members:
        return members[""]
    groups: dict[str, dict[str, Any]] = {}
    for name, value in members.items():
        key, _, rest = name.partition(".")
        groups.setdefault(key, {})[rest] = value
    if groups and all(key.isdigit() for key in groups):
        return tuple(nest(groups[key]) for key in sorted(groups, key=int))
    return {key: nest(group) for key, group in groups.items()}
