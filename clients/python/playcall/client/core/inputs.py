"""The public calls' arguments, checked and copied into a backend's records."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeGuard

import numpy as np

from playcall.client.core.backend import ActInput, AgentOptions, CloseInput, PackedObservation, StepInput
from playcall.client.settings import seconds
from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import Space
from playcall.results import Policy, State
from playcall.snapshots import Snapshot

_REWARDS = Space("rewards", np.dtype(np.float32))
_FLAGS = Space("flags", np.dtype(bool))
_ROWS = Space("rows", np.dtype(np.int64))


def agent_options(
    policy: Any, count: Any, sample: Any, seed: Any, saved: Snapshot | None, forget_if_gone: Any
) -> AgentOptions:
    name = policy_name(policy)
    if saved is not None:
        _check_snapshot(saved, name, count, seed)
        count, sample = len(saved.games), saved.sample if sample is None else sample
    count = whole_number("count", count, 1, 2**32 - 1)
    snapshots = saved.games if saved else ()
    return AgentOptions(name, count, _sample_choice(sample), _seeds_from(seed, count), snapshots, bool(forget_if_gone))


def single_step(policy: Policy, observation: Any, reward: Any, start: Any, outputs: Any, final: Any) -> StepInput:
    step = StepInput(
        observation_arrays(policy, observation, None),
        [reward if type(reward) is float else single_reward(reward)],
        [start if type(start) is bool else _single_flag("episode_start", start)],
        () if type(outputs) is tuple and not outputs else output_names(outputs),
    )
    if final is not None:
        _add_final(policy, step, final, "episode_start", step.episode_starts[0])
    return step


def single_close(policy: Policy, reward: Any, end: Any, final: Any) -> CloseInput:
    last = CloseInput([single_reward(reward)], [_single_flag("episode_end", end)])
    if final is not None:
        _add_final(policy, last, final, "episode_end", last.episode_ends[0])
    return last


def vector_step(
    policy: Policy, count: int, observations: Any, rewards: Any, starts: Any, outputs: Any, rows: Any
) -> StepInput:
    if rows is not None:
        rows = _row_numbers(rows, count).tolist()
        count = len(rows)
    return StepInput(
        observation_arrays(policy, observations, count),
        _column("rewards", _REWARDS, rewards, count),
        _column("episode_starts", _FLAGS, starts, count),
        () if type(outputs) is tuple and not outputs else output_names(outputs),
        rows,
    )


def vector_close(count: int, rewards: Any, ends: Any) -> CloseInput:
    return CloseInput(_column("rewards", _REWARDS, rewards, count), _column("episode_ends", _FLAGS, ends, count))


def add_truncations(policy: Policy, step: StepInput | CloseInput, truncated: Any, finals: Any) -> None:
    if truncated is None:
        if finals is not None:
            raise BadInput("`final_observations` needs `truncated`, to say whose they are")
    elif positions := np.flatnonzero(_column("truncated", _FLAGS, truncated, len(step.rewards))).tolist():
        flags, ended = (
            ("episode_starts", step.episode_starts)
            if isinstance(step, StepInput)
            else ("episode_ends", step.episode_ends)
        )
        if finals is None or not all(ended[position] for position in positions):
            raise BadInput(f"each `truncated` game needs `{flags}` set, and a row of `final_observations`")
        step.truncated, step.final_observations = positions, observation_arrays(policy, finals, len(positions))


def act_input(
    name: str,
    policy: Policy,
    observations: Any,
    state: State | None,
    rewards: Any,
    starts: Any,
    outputs: Any,
    sample: Any,
    seed: Any,
    step_number: Any,
) -> ActInput:
    """`name` is the policy as the caller named it, and `policy` is any version of it."""
    count = _batch_size(policy, observations)
    step = vector_step(policy, count, observations, rewards, starts, outputs, None)
    if state is not None:
        _check_state(state, policy.name, count)
        name = f"{policy.name}@{state.version}"
    seeds = _seeds_from(seed, count)
    if (seed is None) != (step_number is None):
        raise BadInput("`seed` and `step_number` decide the noise together; give both or neither")
    numbers = [whole_number("step_number", step_number, 1, 2**64 - 1)] * count if seeds else []
    memory = state.arrays if state else {}
    # Where no memory is carried on, any file of the version will do.
    digest = state.digest if state and memory and not all(step.episode_starts) else ""
    return ActInput(
        name,
        step.observations,
        memory,
        step.rewards,
        step.episode_starts,
        step.outputs,
        _sample_choice(sample),
        seeds,
        numbers,
        digest,
    )


def observation_arrays(policy: Policy, observation: Any, count: int | None) -> ArrayDict:
    """A copy with one row per game. With no `count`, the observation is one game's, and has no batch axis."""
    spaces = policy.spec.observations
    if type(observation) is np.ndarray and not (space := spaces[0]).name and observation.dtype == space.dtype:
        array = observation[None] if count is None else observation
        if array.shape == (count or 1, *space.shape):
            return {"": array.copy()}
    arrays = {}
    for space, member in zip(spaces, _members(policy.name, spaces, observation), strict=True):
        array = _checked(policy, space, member, count)
        arrays[space.name] = (array[None] if count is None else array).copy()
    return arrays


def observation_packer(policy: Policy) -> Callable[[Any], PackedObservation]:
    """A function that checks one game's observation, and copies it."""
    spaces = policy.spec.observations
    shape, dtype = None if spaces[0].name else spaces[0].shape, spaces[0].dtype

    def pack(observation: Any) -> PackedObservation:
        if type(observation) is np.ndarray and observation.shape == shape and observation.dtype == dtype:
            return (observation.tobytes(),)
        members = zip(spaces, _members(policy.name, spaces, observation), strict=True)
        return tuple([_checked(policy, space, member, None).tobytes() for space, member in members])

    return pack


def timeout_seconds(timeout: Any) -> float | None:
    return None if timeout is None else seconds("timeout", timeout)


def single_reward(reward: Any) -> float:
    try:
        return float(reward)
    except (TypeError, ValueError, OverflowError):
        raise BadInput(f"`reward` is a number, not {reward!r}") from None


def output_names(outputs: Any) -> tuple[str, ...]:
    try:
        names = (outputs,) if isinstance(outputs, str) else tuple(outputs)
    except TypeError:
        names = (outputs,)
    if names and not all(map(_is_name, names)):
        raise BadInput(f'`outputs` is a list of names such as ["value"], not {outputs!r}')
    return names


def policy_name(policy: object) -> str:
    if not _is_name(policy):
        raise BadInput(f'a policy is named by text such as "pong" or "pong@3", not {policy!r}')
    return policy


def whole_number(label: str, value: Any, least: int, most: int) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise BadInput(f"`{label}` is a whole number from {least} to {most}, not {value!r}")
    return int(value)


def _is_name(name: object) -> TypeGuard[str]:
    """Half of a surrogate pair is a `str` too, but no message can hold it."""
    return isinstance(name, str) and name.encode(errors="replace").decode() == name


def _checked(policy: Policy, space: Space, member: Any, count: int | None) -> Array:
    """An array of the space's type and shape, which may be the caller's own."""
    array = (
        member
        if type(member) is np.ndarray and member.dtype == space.dtype
        else _converted(_label(space), space, member)
    )
    if array.shape != (wanted := space.shape if count is None else (count, *space.shape)):
        raise BadInput(
            f'{_label(space)} has shape {list(array.shape)}, but policy "{policy.name}" takes {list(wanted)}'
        )
    return array


def _members(policy: str, spaces: Sequence[Space], observation: Any) -> list[Any]:
    """One value per space, from nested dictionaries and tuples or from one dictionary of dotted names."""
    if not spaces[0].name and not isinstance(observation, dict):
        return [observation]
    names = [space.name for space in spaces]
    flat = not spaces[0].name or (type(observation) is dict and observation.keys() == set(names))
    given = observation if flat else dict(_flattened(observation, "", set(names)))
    if given.keys() != set(names):
        raise BadInput(f'the observation {_outline(given)}, but that of policy "{policy}" {_outline(names)}')
    return [given[name] for name in names]


def _column(label: str, space: Space, values: Any, count: int) -> list[Any]:
    """One Python number per game. None stands for zeros."""
    if values is None:
        return [False if space is _FLAGS else 0.0] * count
    # Rewards are rounded to float32 as they are sent.
    ready = type(values) is np.ndarray and values.dtype.kind == space.dtype.kind
    array = values if ready else _converted(f"`{label}`", space, values)
    if array.shape != (count,):
        raise BadInput(f"`{label}` has shape {list(array.shape)}, but needs one value for each of {count} games")
    column: list[Any] = array.tolist()
    return column


def _single_flag(label: str, flag: Any) -> bool:
    try:
        return bool(flag)
    except ValueError:
        raise BadInput(f"`{label}` is True or False, not {flag!r}") from None


def _sample_choice(sample: Any) -> bool | None:
    # Text such as "false" would count as true.
    if sample is not None and not (isinstance(sample, Integral | np.bool_) and sample in (0, 1)):
        raise BadInput(f"`sample` is True, False or None, not {sample!r}")
    return None if sample is None else bool(sample)


def _row_numbers(rows: Any, count: int) -> Array:
    """Distinct rows out of `count`, from their numbers or from a mask."""
    array = _as_array("`rows`", rows)
    if array.dtype == bool and array.shape == (count,):
        array = np.flatnonzero(array)
    if array.dtype == bool or array.ndim != 1 or not array.size:
        raise BadInput(f"`rows` names at least one game, as a list of row numbers or a mask of length {count}")
    array = _converted("`rows`", _ROWS, array)
    if array.min() < 0 or array.max() >= count or len(np.unique(array)) < len(array):
        raise BadInput(f"`rows` must be distinct numbers from 0 to {count - 1}, not {array.tolist()}")
    return array


def _seeds_from(seed: Any, count: int) -> range:
    """Game r has the seed `seed + r`. With no seed there are none, and the server chooses."""
    if seed is None:
        return range(0)
    first = whole_number("seed", seed, 0, 2**64 - count)
    return range(first, first + count)


def _add_final(policy: Policy, step: StepInput | CloseInput, final: Any, flag: str, ended: bool) -> None:
    if not ended:
        raise BadInput(f"`final_observation` ends an episode, so it needs `{flag}=True`")
    step.truncated, step.final_observations = [0], observation_arrays(policy, final, None)


def _batch_size(policy: Policy, observations: Any) -> int:
    member = _members(policy.name, policy.spec.observations, observations)[0]
    try:
        count = len(member)
    except TypeError:
        count = 0
    if not count:
        raise BadInput(f'`act` takes a batch of observations for policy "{policy.name}", with one row per game')
    return count


def _check_snapshot(saved: Snapshot, name: str, count: int | None, seed: int | None) -> None:
    if not isinstance(saved, Snapshot):
        raise BadInput(f"`snapshot` is a playcall.Snapshot, not {type(saved).__name__}; see Snapshot.load")
    if saved.policy != name.partition("@")[0]:
        raise BadInput(f'the snapshot is of policy "{saved.policy}", not of "{name}"')
    if count not in (None, len(saved.games)):
        raise BadInput(f"the snapshot holds {len(saved.games)} games, not {count}")
    if seed is not None:
        raise BadInput("a snapshot carries its own seeds, so it takes no `seed`")


def _check_state(state: State, name: str, count: int) -> None:
    if not isinstance(state, State) or state.policy != name:
        raise BadInput(f'`state` must be the `.state` of an earlier `act` of policy "{name}"')
    for array in state.arrays.values():
        if len(array) != count:
            raise BadInput(f"`state` holds {len(array)} games, but there are {count} observations")


def _label(space: Space) -> str:
    return f'observation "{space.name}"' if space.name else "the observation"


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
    """It may be the caller's own array."""
    array = _as_array(label, value)
    if array.dtype == space.dtype:
        return array
    # A float too large becomes infinite, which the server refuses by row.
    with np.errstate(over="ignore", invalid="ignore"):
        converted = array.astype(space.dtype)
    if space.dtype.kind != "f" and not np.array_equal(converted, array):
        raise BadInput(f"{label} holds {array[converted != array].flat[0]}, which does not fit {space.dtype}")
    return converted
