"""Flattens a Gymnasium space into a policy's named arrays."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces

from playcall.errors import BadInput
from playcall.formats.members import Array, join
from playcall.formats.spec import Space, list_members
from playcall.formats.tensors import WIRE_TYPES
from playcall.games.adapters.lists import row_space


def flatten_space(
    space: spaces.Space[Any], name: str = "", up_to: Mapping[str, int] | None = None
) -> tuple[Space, ...]:
    """`up_to` has the most rows of each `Sequence`, by its name. Only observations may hold one."""
    match space:
        case spaces.Dict():
            for key in space:
                if not isinstance(key, str) or not key or "." in key or key.isdigit():
                    raise BadInput(f"the game's space has the key {key!r}; a key is text with no dot, not only digits")
            return tuple(
                member for key, part in space.items() for member in flatten_space(part, join(name, key), up_to)
            )
        case spaces.Tuple():
            return tuple(
                member for at, part in enumerate(space) for member in flatten_space(part, join(name, str(at)), up_to)
            )
        case spaces.Discrete():
            return (_choices(name, np.asarray(space.start), np.asarray(space.n)),)
        case spaces.MultiDiscrete():
            return (_choices(name, space.start, space.nvec),)
        case spaces.MultiBinary():
            return (Space(name, np.dtype(np.uint8), space.shape, (0.0,), (1.0,), discrete=True),)
        case spaces.Box():
            return (_box(name, space),)
        case spaces.Sequence() if up_to:
            (row,) = flatten_space(row_space(space, name), name)
            return list_members(_allowing_zero(row) if row.discrete else row, up_to[name])
    where = f' at "{name}"' if name else ""
    raise BadInput(
        f"the game has a {type(space).__name__} space{where}; "
        "Playcall supports Box, Discrete, MultiDiscrete, MultiBinary, Tuple and Dict, and Sequence in an observation"
    )


def _allowing_zero(row: Space) -> Space:
    """Zeros are the padding, so they must be among a list's choices."""
    low, high = row.bounds
    return replace(row, low=_bound(np.minimum(low, 0)), high=_bound(np.maximum(high, 0)))


def _choices(name: str, start: Array, counts: Array) -> Space:
    return Space(name, np.dtype(np.int64), counts.shape, _bound(start), _bound(start + counts - 1), discrete=True)


def _box(name: str, box: spaces.Box) -> Space:
    low, high = box.low, box.high
    if low.dtype.kind != "f":
        dtype = low.dtype if low.dtype in WIRE_TYPES else np.dtype(np.int64)
        return Space(name, dtype, box.shape, _bound(low), _bound(high))
    low, high = _round_up(low), -_round_up(-high)
    # They cross where no float32 lies between the game's own, as when both are 0.1.
    return Space(name, np.dtype(np.float32), box.shape, _bound(np.minimum(low, high)), _bound(high))


def _round_up(values: Array) -> Array:
    """To float32, never downward, so that an action clipped to the rounded bounds is inside the game's own."""
    with np.errstate(over="ignore"):
        rounded = values.astype(np.float32)
    return np.where(np.isfinite(rounded) & (rounded < values), np.nextafter(rounded, np.float32(np.inf)), rounded)


def _bound(values: Array) -> tuple[float, ...]:
    flat = np.ravel(values).astype(float) + 0.0
    return tuple(flat[:1].tolist() if (flat == flat[:1]).all() else flat.tolist())
