"""What games give, checked and converted to the arrays that a policy takes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, join
from playcall.formats.spec import Space

REWARDS = Space("rewards", np.dtype(np.float32))
FLAGS = Space("flags", np.dtype(bool))
_ROWS = Space("rows", np.dtype(np.int64))


def observation_arrays(policy: str, spaces: Sequence[Space], observation: Any, batch: tuple[int, ...]) -> list[Array]:
    """One array per space. `batch` is the leading shape: () for a lone game, or (games,)."""
    arrays = []
    for space, member in zip(spaces, members(policy, spaces, observation), strict=True):
        label = f'observation "{space.name}"' if space.name else "the observation"
        array = _converted(label, space, member)
        if array.shape != batch + space.shape:
            wanted = list(batch + space.shape)
            raise BadInput(f'{label} has shape {list(array.shape)}, but policy "{policy}" takes {wanted}')
        arrays.append(array)
    return arrays


def members(policy: str, spaces: Sequence[Space], observation: Any) -> list[Any]:
    """One value per space, from nested dictionaries and tuples or from one dictionary of dotted names."""
    if not spaces[0].name:
        if not isinstance(observation, dict):
            return [observation]
        given = observation
    else:
        given = dict(_flattened(observation, "", {space.name for space in spaces}))
    names = [space.name for space in spaces]
    if given.keys() != set(names):
        raise BadInput(f'the observation {_outline(given)}, but that of policy "{policy}" {_outline(names)}')
    return [given[name] for name in names]


def column(label: str, space: Space, values: Any, count: int) -> list[Any]:
    """One Python number per game. None stands for zeros."""
    if values is None:
        return [space.dtype.type().item()] * count
    array = _converted(f"`{label}`", space, values)
    if array.shape != (count,):
        raise BadInput(f"`{label}` has shape {list(array.shape)}, but needs one value for each of {count} games")
    return list(array.tolist())


def lone_reward(reward: Any) -> float:
    try:
        return float(reward)
    except (TypeError, ValueError, OverflowError):
        raise BadInput(f"`reward` is a number, not {reward!r}") from None


def lone_flag(label: str, flag: Any) -> bool:
    try:
        return bool(flag)
    except ValueError:
        raise BadInput(f"`{label}` is True or False, not {flag!r}") from None


def row_numbers(rows: Any, count: int) -> Array:
    """Distinct rows out of `count`, from their numbers or from a mask."""
    array = _as_array("`rows`", rows)
    if array.dtype == bool and array.shape == (count,):
        array = np.flatnonzero(array)
    if array.dtype == bool or array.ndim != 1 or not array.size:
        raise BadInput(f"`rows` names at least one game, as a list of row numbers or a mask of length {count}")
    array = _converted("`rows`", _ROWS, array).copy()
    if array.min() < 0 or array.max() >= count or len(np.unique(array)) < len(array):
        raise BadInput(f"`rows` must be distinct numbers from 0 to {count - 1}, not {array.tolist()}")
    return array


def output_names(outputs: Any) -> tuple[str, ...]:
    try:
        names = (outputs,) if isinstance(outputs, str) else tuple(outputs)
    except TypeError:
        names = (outputs,)
    if names and not all(isinstance(name, str) for name in names):
        raise BadInput(f'`outputs` is a list of names such as ["value"], not {outputs!r}')
    return names


def policy_name(policy: Any) -> str:
    if not isinstance(policy, str):
        raise BadInput(f'a policy is named by text such as "pong" or "pong@3", not {policy!r}')
    return policy


def whole_number(label: str, value: Any, least: int, most: int) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise BadInput(f"`{label}` is a whole number from {least} to {most}, not {value!r}")
    return int(value)


def seeds_from(seed: Any, count: int) -> range:
    """Game r has the seed `seed + r`. With no seed there are none, and the server chooses."""
    if seed is None:
        return range(0)
    first = whole_number("seed", seed, 0, 2**64 - count)
    return range(first, first + count)


def _flattened(value: Any, path: str, names: Collection[str]) -> Iterator[tuple[str, Any]]:
    if path in names or not isinstance(value, Mapping | tuple | list):
        yield path, value
        return
    for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
        yield from _flattened(part, join(path, str(key)), names)


def _outline(names: Collection[Any]) -> str:
    return "is one array" if list(names) == [""] else f"has the members {sorted(map(str, names))}"


def _as_array(label: str, value: Any) -> Array:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise BadInput(f"{label} is not an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise BadInput(f"{label} is not an array of numbers: it is {type(value).__name__}, holding {array.dtype}")
    return array


def _converted(label: str, space: Space, value: Any) -> Array:
    array = _as_array(label, value)
    if array.dtype == space.dtype:
        return array
    # A float too large becomes infinite, which the server refuses by row.
    with np.errstate(over="ignore", invalid="ignore"):
        converted = array.astype(space.dtype)
    if space.dtype.kind != "f" and not np.array_equal(converted, array):
        raise BadInput(f"{label} holds {array[converted != array].flat[0]}, which does not fit {space.dtype}")
    return converted
