"""PolicyService's calls, alike whether they come alone or on a stream."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from google.protobuf.message import DecodeError, Message

from playcall.errors import BadInput, PlaycallError
from playcall.formats.reasons import error_to_proto
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.engine.calls import ActReply, OpenReply, Reply, StepReply
from playcall_server.engine.engine import Engine
from playcall_server.engine.snapshots import GameSnapshot
from playcall_server.engine.version import Version
from playcall_server.transport import messages
from playcall_server.transport.messages import Fields

Request = TypeVar("Request", bound=Message)


def parse(request_type: type[Request], content: bytes) -> Request:
    try:
        return request_type.FromString(content)
    except DecodeError:
        raise BadInput(f"the message is not a valid {request_type.__name__}") from None


class Service:
    """Each call is named as in a PlayRequest. It raises or responds, as the engine's own calls do."""

    def __init__(self, engine: Engine, stream: int | None = None) -> None:
        self._engine = engine
        self._stream = stream

    def list_policies(self, _: wire.ListPoliciesRequest, respond: Reply[Fields]) -> None:
        respond({"policies": [messages.write_policy(version) for version in self._engine.list_policies()]})

    def get_policy(self, request: wire.GetPolicyRequest, respond: Reply[Fields]) -> None:
        self._engine.get_policy(request.policy, partial(_respond, respond, self._describe))

    def get_stats(self, request: wire.GetStatsRequest, respond: Reply[Fields]) -> None:
        respond(messages.write_stats(self._engine.get_stats(request.policy, request.since)))

    def open(self, request: wire.OpenRequest, respond: Reply[Fields]) -> None:
        def write(reply: OpenReply) -> Fields:
            return self._describe(reply.version) | {"handles": reply.handles, "seeds": reply.seeds}

        self._engine.open(messages.read_open(request), partial(_respond, respond, write), self._stream)

    def step(self, request: wire.StepRequest, respond: Reply[Fields]) -> None:
        def write(reply: StepReply) -> Fields:
            return messages.write_step(reply, messages.is_plain(request), self._engine.draining)

        self._engine.step(messages.read_step(request), partial(_respond, respond, write))

    def close(self, request: wire.CloseRequest, respond: Reply[Fields]) -> None:
        def write(snapshots: list[GameSnapshot]) -> Fields:
            return {"snapshots": messages.write_snapshots(snapshots)}

        self._engine.close(messages.read_close(request), partial(_respond, respond, write))

    def act(self, request: wire.ActRequest, respond: Reply[Fields]) -> None:
        def write(reply: ActReply) -> Fields:
            return messages.write_act(reply, messages.is_plain(request))

        self._engine.act(messages.read_act(request), partial(_respond, respond, write))

    def report(self, error: PlaycallError, peer: str) -> wire.CallError:
        """Reports a failed call, and gives what its caller is told."""
        self._engine.report_refusal(error, peer)
        return error_to_proto(error)

    def _describe(self, version: Version) -> Fields:
        return {"policy": messages.write_policy(version), "max_message_bytes": self._engine.limits.message_bytes}


def _respond(respond: Reply[Fields], write: Callable[[Any], Fields], result: Any) -> None:
    respond(result if isinstance(result, PlaycallError) else write(result))
