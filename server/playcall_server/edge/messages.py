"""Requests as the core's records, and its answers as responses."""

import secrets
from collections.abc import Sequence
from typing import TypeVar, cast

import numpy as np
from google.protobuf.message import DecodeError, Message

from playcall.errors import BadInput, OverLimit
from playcall.formats.spec import PolicySpec
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.core.acts import Act
from playcall_server.core.batch import Answer
from playcall_server.core.checks import check_finite, check_values
from playcall_server.core.snapshots import Snapshot
from playcall_server.core.steps import Step
from playcall_server.core.tape import Truncations
from playcall_server.core.version import Version
from playcall_server.edge.members import read_members, write_members

T = TypeVar("T")
Request = TypeVar("Request", bound=Message)


def parse(request_type: type[Request], content: bytes) -> Request:
    try:
        return request_type.FromString(content)
    except DecodeError:
        raise BadInput(f"the message is not a valid {request_type.__name__}") from None


def check_size(content: bytes, max_bytes: int) -> None:
    if len(content) > max_bytes:
        raise OverLimit(
            f"the message has {len(content)} bytes; send fewer games, or raise --max-message-bytes from {max_bytes}"
        )


def read_reference(reference: str) -> tuple[str, int | None]:
    """Splits "name" or "name@version"."""
    name, at, number = reference.partition("@")
    if at and not (number.isascii() and number.isdigit() and len(number) <= 10):
        raise BadInput(f'"{reference}" is not NAME or NAME@VERSION, where VERSION is a whole number')
    return name, int(number) if at else None


def count_games(request: wire.OpenRequest) -> int:
    return request.count or len(request.snapshots) or len(request.seeds) or 1


def read_open(request: wire.OpenRequest) -> list[Snapshot]:
    """Where each game starts from."""
    games = count_games(request)
    seeds = _per_game("seeds", request.seeds, games)
    snapshots = [
        Snapshot(snapshot.seed, snapshot.version, snapshot.step_number, snapshot.episode_return, snapshot.state)
        for snapshot in _per_game("snapshots", request.snapshots, games)
    ]
    if snapshots and seeds and seeds != [snapshot.seed for snapshot in snapshots]:
        raise BadInput("`seeds` differ from those in `snapshots`; a game keeps its seed, so leave them out")
    return snapshots or [Snapshot(seed) for seed in seeds or _fresh_seeds(games)]


def read_step(request: wire.StepRequest, handles: list[str], spec: PolicySpec) -> Step:
    games = len(handles)
    starts = _per_game("episode_starts", request.episode_starts, games) or [False] * games
    truncations = _read_truncations(request.truncations, starts, spec) if request.HasField("truncations") else None
    return Step(
        handles,
        read_members("observation", request.observations[:], spec.observations, games),
        _per_game("rewards", request.rewards, games) or [0.0] * games,
        starts,
        _per_game("step_numbers", request.step_numbers, games),
        request.outputs[:],
        request.want_snapshots,
        request.replay,
        truncations,
    )


def read_act(request: wire.ActRequest, version: Version, pinned: bool) -> Act:
    spec = version.spec
    observations = read_members("observation", request.observations[:], spec.observations, None)
    games = len(observations[spec.observations[0].name])
    starts = _per_game("episode_starts", request.episode_starts, games) or [False] * games
    if request.state:
        if not pinned:
            raise BadInput(f'state belongs to the version that made it; name it, as "{version.name}@{version.number}"')
        state = read_members("state", request.state[:], spec.state, games)
    else:
        state = {space.name: space.zeros(games) for space in spec.state}
        starts = [True] * games if state else starts
    seeds = _per_game("seeds", request.seeds, games)
    step_numbers = _per_game("step_numbers", request.step_numbers, games)
    if request.sample:
        version.check_can_sample()
        if seeds and not step_numbers:
            raise BadInput("`seeds` need `step_numbers`, or every step would draw the same noise")
    return Act(
        observations,
        state,
        _per_game("rewards", request.rewards, games) or [0.0] * games,
        starts,
        [request.sample] * games,
        seeds or (_fresh_seeds(games) if request.sample else [0] * games),
        step_numbers or [1] * games,
        request.outputs[:],
    )


def read_close(
    request: wire.CloseRequest, spec: PolicySpec | None
) -> tuple[list[float], list[bool], Truncations | None]:
    """The last rewards, where they ended an episode, and how. There is no `spec` when all the games are gone."""
    games = len(request.handles)
    rewards = _per_game("rewards", request.rewards, games) or [0.0] * games
    ends = _per_game("episode_ends", request.episode_ends, games) or [False] * games
    check_finite("reward", {"": np.array(rewards, np.float32)})
    return rewards, ends, _read_truncations(request.truncations, ends, spec) if spec else None


def is_plain(request: wire.StepRequest | wire.ActRequest) -> bool:
    """Whether a request that has been read came as plain numbers, and so wants them back."""
    return bool(request.observations[0].values)


def write_policy(version: Version) -> wire.Policy:
    return wire.Policy(name=version.name, version=version.number, spec=version.spec.to_proto())


def write_step(answer: Answer, plain: bool) -> wire.StepResponse:
    response = wire.StepResponse(actions=write_members(answer.actions, plain), versions=answer.versions)
    if answer.outputs:
        response.outputs.extend(write_members(answer.outputs, plain))
    if answer.snapshots:
        response.snapshots.extend(write_snapshots(answer.snapshots))
    return response


def write_act(answer: Answer, plain: bool) -> wire.ActResponse:
    return wire.ActResponse(
        actions=write_members(answer.actions, plain),
        state=write_members(answer.state, plain),
        outputs=write_members(answer.outputs, plain),
        version=answer.versions[0],
    )


def write_snapshots(snapshots: list[Snapshot]) -> list[wire.Snapshot]:
    return [
        wire.Snapshot(
            version=snapshot.version,
            seed=snapshot.seed,
            step_number=snapshot.step_number,
            episode_return=snapshot.episode_return,
            state=snapshot.state,
        )
        for snapshot in snapshots
    ]


def _per_game(field: str, values: Sequence[T], games: int) -> list[T]:
    # Protobuf slices a repeated field much faster than it iterates over one.
    entries = cast("list[T]", values[:])
    if entries and len(entries) != games:
        raise BadInput(f"`{field}` has {len(entries)} entries, but needs none or one per game, which is {games}")
    return entries


def _fresh_seeds(games: int) -> list[int]:
    # 53 bits survive any language that reads numbers as doubles.
    return [secrets.randbits(53) for _ in range(games)]


def _read_truncations(truncations: wire.Truncations, episode_ends: list[bool], spec: PolicySpec) -> Truncations | None:
    rows = truncations.rows[:]
    if not rows:
        if truncations.final_observations:
            raise BadInput("`truncations` has final observations but no rows")
        return None
    if len(set(rows)) < len(rows) or max(rows) >= len(episode_ends):
        raise BadInput(f"`truncations.rows` must be distinct and below {len(episode_ends)}, not {rows}")
    if unfinished := [row for row in rows if not episode_ends[row]]:
        raise BadInput(f"`truncations.rows` has {unfinished}, where no episode ends", unfinished)
    try:
        # Their masks may allow nothing, since no action follows.
        final = read_members("final observation", truncations.final_observations[:], spec.observations, len(rows))
        check_values("final observation", spec.observations, final)
    except BadInput as error:
        raise BadInput(f"in `truncations`, {error}", [rows[row] for row in error.rows]) from None
    return Truncations(np.array(rows, np.intp), final)
