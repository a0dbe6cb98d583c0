"""PolicyService on grpc.aio."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

import grpc

from playcall.errors import PlaycallError
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.edge.calls import Calls, Reply, Response
from playcall_server.edge.failures import abort
from playcall_server.edge.stream import Stream

Request = TypeVar("Request")
Context = grpc.aio.ServicerContext[Any, Any]


class Servicer:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    async def ListPolicies(self, request: wire.ListPoliciesRequest, context: Context) -> wire.ListPoliciesResponse:
        return await _unary(self._calls.list_policies, request, context)

    async def GetPolicy(self, request: wire.GetPolicyRequest, context: Context) -> wire.GetPolicyResponse:
        return await _unary(self._calls.get_policy, request, context)

    async def Act(self, request: wire.ActRequest, context: Context) -> wire.ActResponse:
        return await _unary(self._calls.act, request, context)

    async def Open(self, request: wire.OpenRequest, context: Context) -> wire.OpenResponse:
        return await _unary(self._calls.open, request, context)

    async def Step(self, request: wire.StepRequest, context: Context) -> wire.StepResponse:
        return await _unary(self._calls.step, request, context)

    async def Close(self, request: wire.CloseRequest, context: Context) -> wire.CloseResponse:
        return await _unary(self._calls.close, request, context)

    async def Play(self, _: object, context: Context) -> None:
        await Stream(self._calls, context).serve()


async def _unary(call: Callable[[Request, Reply[Response]], None], request: Request, context: Context) -> Response:
    future: asyncio.Future[Response | PlaycallError] = asyncio.get_running_loop().create_future()

    def reply(result: Response | PlaycallError) -> None:
        # A step runs even if its caller has given up, and a repeat then finds the answer.
        if not future.cancelled():
            future.set_result(result)

    try:
        call(request, reply)
    except PlaycallError as error:
        reply(error)
    if isinstance(result := await future, PlaycallError):
        await abort(context, result)
    return result
