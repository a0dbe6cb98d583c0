"""The engine's replies as responses.

Most are dictionaries of fields, which protobuf builds in place, whereas it would copy a message at each level of
nesting. A step's is serialised here, because building even that costs more than the rest of the reply.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from google.protobuf import json_format

from playcall.formats.members import ArrayDict
from playcall.formats.spec import PolicySpec
from playcall.formats.tensors import WIRE_TYPES
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1 import policy_spec_pb2
from playcall_server.engine.calls import ActReply, StatsReply, StepReply
from playcall_server.engine.snapshots import GameSnapshot
from playcall_server.engine.version import Version
from playcall_server.transport.serialising import field_header, integer_tag, tensor_header, varint

Fields = dict[str, Any]
Response = Fields | bytes
"""A message's fields, or the serialised message."""

_ACTIONS, _OUTPUTS = wire.StepResponse.ACTIONS_FIELD_NUMBER, wire.StepResponse.OUTPUTS_FIELD_NUMBER
_ID_TAG = integer_tag(wire.PlayResponse.ID_FIELD_NUMBER)
_RESULT_FIELDS = {field.name: field.number for field in wire.PlayResponse.DESCRIPTOR.fields}
# This keeps the cache of versions within about 2 MiB.
_MAX_CACHED_GAMES = 1024

# Every Open is answered with the spec, and a group opens games in most frames.
_specs: WeakKeyDictionary[Version, tuple[PolicySpec, policy_spec_pb2.PolicySpec]] = WeakKeyDictionary()


def write_play(request_id: int, name: str, result: Response | wire.CallError, as_json: bool) -> bytes | str:
    """A PlayResponse whose field `name` holds the result."""
    if isinstance(result, bytes):
        content = _ID_TAG + varint(request_id) + field_header(_RESULT_FIELDS[name], len(result)) + result
        return _as_json(wire.PlayResponse.FromString(content)) if as_json else content
    fields: Fields = {name: result}
    response = wire.PlayResponse(id=request_id, **fields)
    return _as_json(response) if as_json else response.SerializeToString()


def write_unary(method: str, result: Response) -> bytes:
    return result if isinstance(result, bytes) else getattr(wire, f"{method}Response")(**result).SerializeToString()


def _as_json(response: wire.PlayResponse) -> str:
    return json_format.MessageToJson(response, indent=None)


def write_policy(version: Version) -> Fields:
    # A version's spec is replaced when another version brings new critic-only members.
    if (known := _specs.get(version)) is None or known[0] is not version.spec:
        known = _specs[version] = version.spec, version.spec.to_proto()
    return {"name": version.name, "version": version.number, "spec": known[1]}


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


def write_step(reply: StepReply, plain: bool, draining: bool) -> Response:
    if plain or draining or reply.snapshots:
        return {
            "actions": write_tensors(reply.actions, plain),
            "outputs": write_tensors(reply.outputs, plain),
            "versions": reply.versions,
            "snapshots": write_snapshots(reply.snapshots),
            "draining": draining,
            "digest_prefixes": reply.digest_prefixes,
            "parameters": reply.parameters,
        }
    parts: list[bytes] = []
    for name, array in reply.actions.items():
        parts += tensor_header(_ACTIONS, name, array.dtype, array.shape), array.tobytes()
    for name, array in reply.outputs.items():
        parts += tensor_header(_OUTPUTS, name, array.dtype, array.shape), array.tobytes()
    versions, prefixes, games = reply.versions, reply.digest_prefixes, len(reply.versions)
    if games <= _MAX_CACHED_GAMES and versions.count(versions[0]) == prefixes.count(prefixes[0]) == games:
        parts.append(_write_one_version(versions[0], prefixes[0], games))
    else:
        parts.append(wire.StepResponse(versions=versions, digest_prefixes=prefixes).SerializeToString())
    if reply.parameters:
        parts.append(wire.StepResponse(parameters=reply.parameters).SerializeToString(deterministic=True))
    return b"".join(parts)


@lru_cache(256)
def _write_one_version(number: int, digest_prefix: int, games: int) -> bytes:
    return wire.StepResponse(versions=[number] * games, digest_prefixes=[digest_prefix] * games).SerializeToString()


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
