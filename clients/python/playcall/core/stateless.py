"""`act`: a step for games whose state the caller carries."""

from collections.abc import Callable
from functools import partial
from typing import Any

from playcall.core import inputs
from playcall.core.fleet import Fleet
from playcall.core.jobs import Job, Operation
from playcall.core.questions import Description
from playcall.core.seats import among
from playcall.core.session import Session
from playcall.core.steps import Layout, arrays_of, concatenated
from playcall.errors import BadInput, PlaycallError
from playcall.formats.members import nest
from playcall.formats.tensors import encode
from playcall.results import Decision, State
from playcall.v1 import policy_service_pb2 as wire


def act(
    fleet: Fleet,
    name: str,
    described: Description,
    observations: Any,
    state: State | None,
    rewards: Any,
    starts: Any,
    outputs: Any,
    sample: bool,
    seed: int | None,
    step_number: int | None,
) -> Job[Decision]:
    """`name` is the policy as the caller named it, and `described` is any version of it."""
    policy = described.policy
    spaces = policy.spec.observations
    count = _batch_size(name, inputs.members(name, spaces, observations)[0])
    arrays = inputs.observation_arrays(name, spaces, observations, (count,))
    given = {space.name: array.copy() for space, array in zip(spaces, arrays, strict=True)}
    if state is not None:
        _check_state(state, policy.name, count)
        name = f"{policy.name}@{state.version}"
    memory = state.arrays if state else {}
    reward_column = inputs.column("rewards", inputs.REWARDS, rewards, count)
    start_column = inputs.column("episode_starts", inputs.FLAGS, starts, count)
    wanted = inputs.output_names(outputs)
    seeds = inputs.seeds_from(seed, count)
    if (seed is None) != (step_number is None):
        raise BadInput("`seed` and `step_number` decide the noise together; give both or neither")
    numbers = [inputs.whole_number("step_number", step_number, 1, 2**64 - 1)] * count if seeds else []

    def request(rows: slice) -> wire.ActRequest:
        return wire.ActRequest(
            policy=name,
            observations=[encode(key, array[rows]) for key, array in given.items()],
            state=[encode(key, array[rows]) for key, array in memory.items()],
            rewards=reward_column[rows],
            episode_starts=start_column[rows],
            sample=bool(sample),
            seeds=seeds[rows],
            step_numbers=numbers[rows],
            outputs=wanted,
        )

    layout = Layout(spaces + (policy.spec.state if state else ()), described.max_message_bytes, 0)
    return Job(fleet.anywhere(partial(_in_parts, policy.name, request, count, layout.rows_per_message)))


def _in_parts(
    name: str, request: Callable[[slice], wire.ActRequest], count: int, most: int, session: Session
) -> Operation[Decision]:
    replies: list[wire.ActResponse] = []
    for start in range(0, count, most):
        part = request(slice(start, start + most))
        if replies:
            # One decision comes from one version, even if a newer one appears meanwhile.
            part.policy = f"{name}@{replies[0].version}"
        try:
            replies.append((yield from session.call(wire.PlayRequest(act=part))).act)
        except PlaycallError as error:
            raise among(error, range(count)[start : start + most], count) from None
    version = replies[0].version
    return Decision(
        nest(concatenated([arrays_of(reply.actions) for reply in replies])),
        concatenated([arrays_of(reply.outputs) for reply in replies]),
        version,
        State(name, version, concatenated([arrays_of(reply.state) for reply in replies])),
    )


def _batch_size(name: str, member: Any) -> int:
    try:
        count = len(member)
    except TypeError:
        count = 0
    if not count:
        raise BadInput(f'`act` takes a batch of observations for policy "{name}", with one row per game')
    return count


def _check_state(state: State, name: str, count: int) -> None:
    if not isinstance(state, State) or state.policy != name:
        raise BadInput(f'`state` must be the `.state` of an earlier `act` of policy "{name}"')
    for array in state.arrays.values():
        if len(array) != count:
            raise BadInput(f"`state` holds {len(array)} games, but there are {count} observations")
