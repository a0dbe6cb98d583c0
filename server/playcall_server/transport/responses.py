"""The engine's replies as the fields of responses.

They are dictionaries, which protobuf builds in place, whereas it would copy a message at each level of nesting.
"""

from collections.abc import Sequence
from typing import Any

from playcall.formats.members import ArrayDict
from playcall.formats.tensors import WIRE_TYPES
from playcall_server.engine.calls import ActReply, StatsReply, StepReply
from playcall_server.engine.snapshots import GameSnapshot
from playcall_server.engine.version import Version

Fields = dict[str, Any]


def write_policy(version: Version) -> Fields:
    return {"name": version.name, "version": version.number, "spec": version.spec.to_proto()}


def write_stats(reply: StatsReply) -> Fields:
    fields: Fields = {
        "server_id": reply.server_id,
        "period": reply.period,
        "version": reply.current.number,
        "digest": reply.current.digest,
        "faulty_versions": list(reply.faulty_versions),
        "faulty_digests": [digest.hex() for digest in reply.faulty_versions.values()],
        "episodes": [vars(stats) for stats in reply.episodes],
    }
    if canary := reply.canary:
        fields |= {"candidate": canary.version.number, "candidate_digest": canary.version.digest, "share": canary.share}
    return fields


def write_step(reply: StepReply, plain: bool, draining: bool) -> Fields:
    fields: Fields = {"actions": write_tensors(reply.actions, plain), "versions": reply.versions}
    if reply.outputs:
        fields["outputs"] = write_tensors(reply.outputs, plain)
    if reply.snapshots:
        fields["snapshots"] = write_snapshots(reply.snapshots)
    if reply.digest_prefixes:
        fields["digest_prefixes"] = reply.digest_prefixes
    if draining:
        fields["draining"] = True
    return fields


def write_act(reply: ActReply, plain: bool) -> Fields:
    return {
        "actions": write_tensors(reply.actions, plain),
        "state": write_tensors(reply.state, plain),
        "outputs": write_tensors(reply.outputs, plain),
        "version": reply.version,
        "digest": reply.digest,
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


def write_tensors(arrays: ArrayDict, plain: bool) -> list[Fields]:
    tensors = []
    for name, array in arrays.items():
        tensor = {"name": name, "dtype": WIRE_TYPES[array.dtype], "shape": array.shape}
        if plain:
            tensor["values"] = array.astype(float).ravel().tolist()
        else:
            tensor["data"] = array.tobytes()
        tensors.append(tensor)
    return tensors
