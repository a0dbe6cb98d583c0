"""A game's observations and actions, checked against the policy's spaces and copied into arrays."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from playcall.client.core.backend import PackedObservation
from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import Space, without_counts
from playcall.results import Policy


def observation_arrays(policy: Policy, observation: Any, count: int | None) -> ArrayDict:
    """A copy with one row per game. With no `count`, the observation is one game's, and has no batch axis."""
    spaces = policy.spec.observations
    if type(observation) is np.ndarray and not (space := spaces[0]).name and observation.dtype == space.dtype:
        array = observation[None] if count is None else observation
        if array.shape == (count or 1, *space.shape) and not space.count:
            return {"": array.copy()}
    return _copied("observation", policy, spaces, _observation_members(policy, observation, count), count)


def observation_packer(policy: Policy) -> Callable[[Any], PackedObservation]:
    """A function that checks one game's observation, and copies it."""
    spaces = policy.spec.observations
    shape, dtype = None if spaces[0].name or spaces[0].count else spaces[0].shape, spaces[0].dtype

    def pack(observation: Any) -> PackedObservation:
        if type(observation) is np.ndarray and observation.shape == shape and observation.dtype == dtype:
            return (observation.tobytes(),)
        members = zip(spaces, _observation_members(policy, observation, None), strict=True)
        return tuple([_checked("observation", policy, space, member, None).tobytes() for space, member in members])

    return pack


def action_arrays(policy: Policy, action: Any, count: int | None) -> ArrayDict:
    """As `observation_arrays`, for demonstrated actions."""
    spaces = policy.spec.actions
    given = _by_name(action, {space.name for space in spaces})
    return _copied("action", policy, spaces, _in_order("action", policy, spaces, given), count)


def batch_size(policy: Policy, observations: Any) -> int:
    """How many games a batch of observations is for."""
    given = _observation_by_name(policy, observations)
    if not policy.spec.lists:
        _in_order("observation", policy, policy.spec.observations, given)
    try:
        count = len(next(member for member in given.values() if member is not None))
    except (TypeError, StopIteration):
        count = 0
    if not count:
        raise BadInput(f'`act` takes a batch of observations for policy "{policy.name}", with one row per game')
    return count


def as_array(label: str, value: Any) -> Array:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise BadInput(f"{label} is not an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise BadInput(f"{label} is not an array of numbers: it is {type(value).__name__}, holding {array.dtype}")
    return array


def converted(label: str, space: Space, value: Any) -> Array:
    """It may be the caller's own array."""
    array = as_array(label, value)
    if array.dtype == space.dtype:
        return array
    # A float too large becomes infinite, which the server refuses by row.
    with np.errstate(over="ignore", invalid="ignore"):
        cast = array.astype(space.dtype)
    if space.dtype.kind != "f" and not np.array_equal(cast, array):
        raise BadInput(f"{label} holds {array[cast != array].flat[0]}, which does not fit {space.dtype}")
    return cast


def _copied(role: str, policy: Policy, spaces: Sequence[Space], members: list[Any], count: int | None) -> ArrayDict:
    arrays = {}
    for space, member in zip(spaces, members, strict=True):
        array = _checked(role, policy, space, member, count)
        arrays[space.name] = (array[None] if count is None else array).copy()
    return arrays


def _checked(role: str, policy: Policy, space: Space, member: Any, count: int | None) -> Array:
    """An array of the space's type and shape, which may be the caller's own."""
    ready = type(member) is np.ndarray and member.dtype == space.dtype
    array: Array = member if ready else converted(_label(role, space), space, member)
    if array.shape != (wanted := space.shape if count is None else (count, *space.shape)):
        raise BadInput(
            f'{_label(role, space)} has shape {list(array.shape)}, but policy "{policy.name}" takes {list(wanted)}'
        )
    return array


def _observation_members(policy: Policy, observation: Any, count: int | None) -> list[Any]:
    """One value per space, with each list padded and counted."""
    spec = policy.spec
    given = _observation_by_name(policy, observation)
    for space in spec.lists:
        # A list that comes with its count is padded already.
        if space.count not in given:
            padded, lengths = _padded(policy, space, given.get(space.name), count)
            given = {**given, space.name: padded, space.count: lengths}
    return _in_order("observation", policy, spec.observations, given)


def _observation_by_name(policy: Policy, observation: Any) -> Mapping[str, Any]:
    spec = policy.spec
    given = _by_name(observation, spec.observation_names)
    if ignored := spec.critic_only_names:
        return {name: member for name, member in given.items() if name not in ignored}
    return given


def _padded(policy: Policy, space: Space, given: Any, count: int | None) -> tuple[Array, Array]:
    """A list's member and its count, from one game's rows, or from a sequence with the rows of each game."""
    padded, lengths = space.zeros(count or 1), np.zeros(count or 1, np.int32)
    label = _label("observation", space)
    if count is None or given is None:
        given = [given] * len(padded)
    elif not (isinstance(given, Sequence) or np.ndim(given)) or len(given) != count:
        raise BadInput(f"{label} is a list, so it needs one list of rows for each of {count} games")
    for game, rows in enumerate(given):
        array = converted(label, space, () if rows is None else rows)
        if array.shape[:1] == (0,):
            continue
        whose, at_fault = (label, []) if count is None else (f"{label} of game {game}", [game])
        if not array.ndim or array.shape[1:] != space.shape[1:]:
            wanted = ", ".join(["rows", *map(str, space.shape[1:])])
            raise BadInput(
                f'{whose} has shape {list(array.shape)}, but policy "{policy.name}" takes [{wanted}]', at_fault
            )
        if len(array) > space.shape[0]:
            raise BadInput(
                f'{whose} has {len(array)} rows, but policy "{policy.name}" takes up to {space.shape[0]}', at_fault
            )
        padded[game, : len(array)], lengths[game] = array, len(array)
    return (padded[0], lengths[0, ...]) if count is None else (padded, lengths)


def _by_name(value: Any, names: Collection[str]) -> Mapping[str, Any]:
    """The members of nested dictionaries and tuples, or of one dictionary of dotted names."""
    if "" in names:
        return value if isinstance(value, dict) else {"": value}
    if type(value) is dict and all(name in names for name in value):
        return value
    return dict(_flattened(value, "", names))


def _flattened(value: Any, path: str, names: Collection[str]) -> Iterator[tuple[str, Any]]:
    if path in names or not isinstance(value, Mapping | tuple | list):
        yield path, value
        return
    for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
        yield from _flattened(part, join(path, str(key)), names)


def _in_order(role: str, policy: Policy, spaces: Sequence[Space], given: Mapping[str, Any]) -> list[Any]:
    members = [given[space.name] for space in spaces if space.name in given]
    if not len(members) == len(spaces) == len(given):
        sent = given.keys() - {space.count for space in spaces if space.count}
        taken = [space.name for space in without_counts(spaces)]
        raise BadInput(f'the {role} {_outline(sent)}, but that of policy "{policy.name}" {_outline(taken)}')
    return members


def _label(role: str, space: Space) -> str:
    return f'{role} "{space.name}"' if space.name else f"the {role}"


def _outline(names: Collection[Any]) -> str:
    return "is one array" if list(names) == [""] else f"has the members {sorted(map(str, names))}"
