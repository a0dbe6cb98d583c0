"""PolicyService on grpc.aio. Messages cross it as bytes, whose size costs nothing to learn."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

import grpc

from playcall.errors import PlaycallError
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.edge.calls import Calls, Reply
from playcall_server.edge.failures import abort
from playcall_server.edge.messages import check_size, parse
from playcall_server.edge.stream import Stream

SERVICE = wire.DESCRIPTOR.services_by_name["PolicyService"].full_name

Context = grpc.aio.ServicerContext[Any, Any]


def policy_service(calls: Calls) -> grpc.GenericRpcHandler:
    def unary(call: Callable[[Any, Reply[Any]], None], request_type: type[Any]) -> Any:
        behaviour = partial(_unary, call, request_type, calls.limits.message_bytes)
        return grpc.unary_unary_rpc_method_handler(behaviour)

    async def play(_: object, context: Context) -> None:
        await Stream(calls, context).serve()

    handlers = {
        "ListPolicies": unary(calls.list_policies, wire.ListPoliciesRequest),
        "GetPolicy": unary(calls.get_policy, wire.GetPolicyRequest),
        "Act": unary(calls.act, wire.ActRequest),
        "Open": unary(calls.open, wire.OpenRequest),
        "Step": unary(calls.step, wire.StepRequest),
        "Close": unary(calls.close, wire.CloseRequest),
        "Play": grpc.stream_stream_rpc_method_handler(play),
    }
    return grpc.method_handlers_generic_handler(SERVICE, handlers)


async def _unary(
    call: Callable[[Any, Reply[Any]], None], request_type: type[Any], max_bytes: int, content: bytes, context: Context
) -> bytes:
    future: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

    def reply(result: Any) -> None:
        # A step runs even if its caller has given up, and a repeat then finds the answer.
        if not future.cancelled():
            future.set_result(result)

    try:
        check_size(content, max_bytes)
        call(parse(request_type, content), reply)
    except PlaycallError as error:
        reply(error)
    if isinstance(result := await future, PlaycallError):
        await abort(context, result)
    response: bytes = result.SerializeToString()
    return response
