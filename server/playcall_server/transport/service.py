"""PolicyService's calls, alike whether they come alone or on a stream."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from google.protobuf.message import DecodeError, Message

from playcall.errors import BadInput, PlaycallError
from playcall.formats.reasons import error_to_proto
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.engine.calls import OpenReply, Reply, StepReply
from playcall_server.engine.engine import Engine
from playcall_server.engine.snapshots import GameSnapshot
from playcall_server.engine.version import Version
from playcall_server.transport import requests, responses
from playcall_server.transport.responses import Fields

Request = TypeVar("Request", bound=Message)

_MAX_ERROR_LENGTH = 4000


def parse(request_type: type[Request], content: bytes | memoryview) -> Request:
    try:
        return request_type.FromString(content)  # type: ignore[arg-type]
    except DecodeError:
        raise BadInput(f"the message is not a valid {request_type.__name__}") from None


class Service:
    """Each call is named as in a PlayRequest. It raises or responds, as the engine's own calls do."""

    def __init__(self, engine: Engine, stream: int | None = None) -> None:
        self._engine = engine
        self._stream = stream
        self._rows = engine.limits.rows

    def list_policies(self, _: wire.ListPoliciesRequest, respond: Reply[Fields]) -> None:
        respond({"policies": [responses.write_policy(version) for version in self._engine.list_policies()]})

    def get_policy(self, request: wire.GetPolicyRequest, respond: Reply[Fields]) -> None:
        self._engine.get_policy(request.policy, partial(_respond, respond, self._describe))

    def get_stats(self, request: wire.GetStatsRequest, respond: Reply[Fields]) -> None:
        respond(responses.write_stats(self._engine.get_stats(request.policy, request.since)))

    def open(self, request: wire.OpenRequest, respond: Reply[Fields]) -> None:
        def write(reply: OpenReply) -> Fields:
            return self._describe(reply.version) | {"handles": reply.handles, "seeds": reply.seeds}

        self._engine.open(requests.read_open(request, self._rows), partial(_respond, respond, write), self._stream)

    def step(self, request: wire.StepRequest, respond: Reply[Fields]) -> None:
        def write(reply: StepReply) -> Fields:
            return responses.write_step(reply, call.plain, self._engine.draining)

        call = requests.read_step(request, self._rows)
        self._engine.step(call, partial(_respond, respond, write))

    def close(self, request: wire.CloseRequest, respond: Reply[Fields]) -> None:
        def write(snapshots: list[GameSnapshot]) -> Fields:
            return {"snapshots": responses.write_snapshots(snapshots)}

        self._engine.close(requests.read_close(request, self._rows), partial(_respond, respond, write))

    def act(self, request: wire.ActRequest, respond: Reply[Fields]) -> None:
        call = requests.read_act(request, self._rows)
        self._engine.act(call, partial(_respond, respond, partial(responses.write_act, plain=call.plain)))

    def report(self, error: PlaycallError, peer: str) -> wire.CallError:
        """Reports a failed call, and gives what its caller is told."""
        # A message may quote what the caller sent.
        if len(message := str(error)) > _MAX_ERROR_LENGTH:
            half = _MAX_ERROR_LENGTH // 2
            error = type(error)(f"{message[:half]}...{message[-half:]}", error.rows)
        self._engine.report_refusal(error, peer)
        return error_to_proto(error)

    def _describe(self, version: Version) -> Fields:
        return {"policy": responses.write_policy(version), "max_message_bytes": self._engine.limits.message_bytes}


def _respond(respond: Reply[Fields], write: Callable[[Any], Fields], result: Any) -> None:
    respond(result if isinstance(result, PlaycallError) else write(result))
