"""The public calls' arguments, checked and copied into a backend's records."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeGuard

import numpy as np

from playcall.client.core.arrays import action_arrays, as_array, batch_size, converted, observation_arrays
from playcall.client.core.backend import ActInput, AgentOptions, CloseInput, StepInput
from playcall.client.settings import seconds
from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.formats.spec import Space
from playcall.formats.statistics import MAX_KEY_CHARACTERS, checked_statistics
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


def add_demonstration(policy: Policy, step: StepInput, action: Any) -> None:
    step.demonstrations = {0: action_arrays(policy, action, None)}


def add_demonstrations(policy: Policy, step: StepInput, actions: Any, demonstrated: Any) -> None:
    count = len(step.rewards)
    marked = [True] * count if demonstrated is None else _column("demonstrated", _FLAGS, demonstrated, count)
    if positions := np.flatnonzero(marked).tolist():
        if actions is None:
            raise BadInput("each `demonstrated` game needs a row of `actions`")
        arrays = action_arrays(policy, actions, len(positions))
        step.demonstrations = {
            position: {name: array[row : row + 1] for name, array in arrays.items()}
            for row, position in enumerate(positions)
        }


def add_statistics(step: StepInput | CloseInput, stats: Any, flag: str) -> None:
    """`stats` has a mapping or None for each game. `flag` names the argument that ends an episode."""
    ended = step.episode_starts if isinstance(step, StepInput) else step.episode_ends
    if not isinstance(stats, Sequence | np.ndarray) or len(stats) != len(ended):
        raise BadInput(f"`stats` is a list with a dictionary or None for each of {len(ended)} games")
    checked = {position: checked_statistics(each) for position, each in enumerate(stats) if each is not None}
    reported = {position: each for position, each in checked.items() if each}
    if not all(ended[position] for position in reported):
        raise BadInput(f"`stats` describe an episode that has ended, so they need `{flag}` set")
    step.statistics = reported


def add_keys(options: AgentOptions, keys: Any) -> None:
    if isinstance(keys, str) or not isinstance(keys, Sequence | np.ndarray) or len(keys) != options.count:
        raise BadInput(f"`keys` is a list with one key for each of {options.count} games")
    options.keys = [key_text(key) for key in keys]


def check_key(key: Any) -> None:
    if not isinstance(key, str | Integral):
        raise BadInput(f"an agent's key is a string or an integer, not {key!r}")


def key_text(key: Any) -> str:
    """As much of a key as a server keeps."""
    check_key(key)
    text = key if isinstance(key, str) else str(int(key))
    return text[:MAX_KEY_CHARACTERS].encode(errors="replace").decode()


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
    count = batch_size(policy, observations)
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


def _column(label: str, space: Space, values: Any, count: int) -> list[Any]:
    """One Python number per game. None stands for zeros."""
    if values is None:
        return [False if space is _FLAGS else 0.0] * count
    # Rewards are rounded to float32 as they are sent.
    ready = type(values) is np.ndarray and values.dtype.kind == space.dtype.kind
    array = values if ready else converted(f"`{label}`", space, values)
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
    array = as_array("`rows`", rows)
    if array.dtype == bool and array.shape == (count,):
        array = np.flatnonzero(array)
    if array.dtype == bool or array.ndim != 1 or not array.size:
        raise BadInput(f"`rows` names at least one game, as a list of row numbers or a mask of length {count}")
    array = converted("`rows`", _ROWS, array)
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
