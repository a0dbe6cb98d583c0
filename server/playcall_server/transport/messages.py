"""Protobuf requests as the engine's calls, and its replies as the fields of responses.

Repeated fields are sliced, which protobuf does much faster than it iterates over them. Responses are dictionaries,
which it builds in place, whereas it would copy a message at each level of nesting.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.tensors import WIRE_TYPES, decode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.tensor_pb2 import Tensor
from playcall_server.engine.calls import (
    ActCall,
    ActReply,
    CloseCall,
    NamedArrays,
    OpenCall,
    StatsReply,
    StepCall,
    StepReply,
    Truncations,
)
from playcall_server.engine.snapshots import GameSnapshot
from playcall_server.engine.version import Version

Fields = dict[str, Any]


def read_open(request: wire.OpenRequest) -> OpenCall:
    return OpenCall(request.policy, request.count, request.sample, request.seeds[:], read_snapshots(request.snapshots))


def read_step(request: wire.StepRequest) -> StepCall:
    return StepCall(
        request.handles[:],
        _read_tensors("observation", request.observations),
        request.rewards[:],
        request.episode_starts[:],
        request.step_numbers[:],
        request.outputs[:],
        request.want_snapshots,
        request.replay,
        _read_truncations(request.truncations) if request.HasField("truncations") else None,
    )


def read_close(request: wire.CloseRequest) -> CloseCall:
    return CloseCall(
        request.handles[:],
        request.want_snapshots,
        request.rewards[:],
        request.episode_ends[:],
        _read_truncations(request.truncations),
    )


def read_act(request: wire.ActRequest) -> ActCall:
    return ActCall(
        request.policy,
        _read_tensors("observation", request.observations),
        _read_tensors("state", request.state),
        request.rewards[:],
        request.episode_starts[:],
        request.sample,
        request.seeds[:],
        request.step_numbers[:],
        request.outputs[:],
    )


def read_snapshots(snapshots: Sequence[wire.Snapshot]) -> list[GameSnapshot]:
    return [
        GameSnapshot(each.seed, each.version, each.step_number, each.episode_return, each.state) for each in snapshots
    ]


def is_plain(request: wire.StepRequest | wire.ActRequest) -> bool:
    """Whether a request that the engine has accepted came as plain numbers, and so wants them back."""
    return bool(request.observations[0].values)


def write_policy(version: Version) -> Fields:
    return {"name": version.name, "version": version.number, "spec": version.spec.to_proto()}


def write_stats(reply: StatsReply) -> Fields:
    canary = {"candidate": reply.canary.version.number, "share": reply.canary.share} if reply.canary else {}
    return {
        "server_id": reply.server_id,
        "period": reply.period,
        "version": reply.current.number,
        "faulty_versions": reply.faulty_versions,
        "episodes": [vars(stats) for stats in reply.episodes],
        **canary,
    }


def write_step(reply: StepReply, plain: bool, draining: bool) -> Fields:
    fields: Fields = {"actions": _write_tensors(reply.actions, plain), "versions": reply.versions}
    if reply.outputs:
        fields["outputs"] = _write_tensors(reply.outputs, plain)
    if reply.snapshots:
        fields["snapshots"] = write_snapshots(reply.snapshots)
    if draining:
        fields["draining"] = True
    return fields


def write_act(reply: ActReply, plain: bool) -> Fields:
    return {
        "actions": _write_tensors(reply.actions, plain),
        "state": _write_tensors(reply.state, plain),
        "outputs": _write_tensors(reply.outputs, plain),
        "version": reply.version,
    }


def write_snapshots(snapshots: Sequence[GameSnapshot]) -> list[Fields]:
    return [
        {
            "version": snapshot.version,
            "seed": snapshot.seed,
            "step_number": snapshot.step_number,
            "episode_return": snapshot.episode_return,
            "state": snapshot.state,
        }
        for snapshot in snapshots
    ]


def _read_truncations(truncations: wire.Truncations) -> Truncations:
    return Truncations(truncations.rows[:], _read_tensors("final observation", truncations.final_observations))


def _read_tensors(role: str, tensors: Sequence[Tensor]) -> NamedArrays:
    arrays: list[tuple[str, Array | list[float]]] = []
    for tensor in tensors[:]:
        try:
            array = decode(tensor)
        except BadInput as error:
            raise BadInput(f"{role} {error}") from None
        if array.dtype.kind == "b":
            # Any byte but zero is true, whereas a model would compute with the byte itself.
            array = array.view(np.uint8) != 0
        is_flat = array.ndim == 1 and tensor.values and not tensor.shape
        arrays.append((tensor.name, array.tolist() if is_flat else array))
    return arrays


def _write_tensors(arrays: ArrayDict, plain: bool) -> list[Fields]:
    tensors = []
    for name, array in arrays.items():
        tensor = {"name": name, "dtype": WIRE_TYPES[array.dtype], "shape": array.shape}
        if plain:
            tensor["values"] = array.astype(float).ravel().tolist()
        else:
            tensor["data"] = array.tobytes()
        tensors.append(tensor)
    return tensors
