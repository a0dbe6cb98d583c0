"""PolicyService's calls, alike whether they come alone or on a stream."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from playcall.errors import PlaycallError
from playcall.formats.reasons import error_to_proto
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.engine.calls import OpenReply, StepReply
from playcall_server.engine.engine import Engine
from playcall_server.engine.snapshots import GameSnapshot
from playcall_server.engine.version import Version
from playcall_server.transport import requests, responses
from playcall_server.transport.costs import Costs
from playcall_server.transport.responses import Fields, Response

_MAX_ERROR_LENGTH = 4000


class Caller(Protocol):
    """A transport's side of one call. Calling it delivers the result."""

    def __call__(self, result: Response | PlaycallError, /) -> None: ...

    def reserve(self, waiting_bytes: int, reply_bytes: int) -> None:
        """Sets memory aside for the call until it is answered, or raises OverLimit."""


class Service:
    """Each call is named as in a PlayRequest. It raises or responds, as the engine's own calls do."""

    def __init__(self, engine: Engine, stream: int | None = None) -> None:
        self._costs = Costs(engine)
        self._engine = engine
        self._stream = stream
        self._rows = engine.limits.rows

    def list_policies(self, _: wire.ListPoliciesRequest, respond: Caller) -> None:
        respond({"policies": [responses.write_policy(version) for version in self._engine.list_policies()]})

    def get_policy(self, request: wire.GetPolicyRequest, respond: Caller) -> None:
        self._engine.get_policy(request.policy, partial(_respond, respond, self._describe))

    def get_stats(self, request: wire.GetStatsRequest, respond: Caller) -> None:
        respond(responses.write_stats(self._engine.get_stats(request.policy, request.since)))

    def open(self, request: wire.OpenRequest, respond: Caller) -> None:
        def write(reply: OpenReply) -> Fields:
            return self._describe(reply.version) | {"handles": reply.handles, "seeds": reply.seeds}

        call = requests.read_open(request, self._rows)
        respond.reserve(*self._costs.of_open(call))
        self._engine.open(call, partial(_respond, respond, write), self._stream)

    def step(self, request: wire.StepRequest, respond: Caller) -> None:
        def write(reply: StepReply) -> Response:
            return responses.write_step(reply, call.plain, self._engine.draining)

        call = requests.read_step(request, self._rows)
        respond.reserve(*self._costs.of_step(call))
        self._engine.step(call, partial(_respond, respond, write))

    def close(self, request: wire.CloseRequest, respond: Caller) -> None:
        def write(snapshots: list[GameSnapshot]) -> Fields:
            return {"snapshots": responses.write_snapshots(snapshots)}

        call = requests.read_close(request, self._rows)
        respond.reserve(*self._costs.of_close(call))
        self._engine.close(call, partial(_respond, respond, write))

    def act(self, request: wire.ActRequest, respond: Caller) -> None:
        call = requests.read_act(request, self._rows)
        respond.reserve(*self._costs.of_act(call))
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
        return {
            "policy": responses.write_policy(version),
            "max_message_bytes": self._engine.limits.message_bytes,
            "parameters": self._engine.parameters(version.name),
        }


def _respond(respond: Caller, write: Callable[[Any], Response], result: Any) -> None:
    respond(result if isinstance(result, PlaycallError) else write(result))
