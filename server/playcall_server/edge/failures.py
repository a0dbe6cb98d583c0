"""How a failed call is counted and told to its caller."""

from typing import Any, NoReturn

import grpc
from google.protobuf.any_pb2 import Any as AnyMessage
from google.rpc import status_pb2
from grpc_status import rpc_status

from playcall.errors import PlaycallError
from playcall.formats.reasons import error_to_proto, status_code
from playcall.v1 import policy_service_pb2 as wire
from playcall_server import metrics

# A status travels in trailers, and clients drop those above 8 KiB together with the real error.
_STATUS_MESSAGE_BYTES = 800
_STATUS_ROWS = 1000


def report(error: PlaycallError) -> wire.CallError:
    metrics.ERRORS.labels(status_code(error).name).inc()
    return error_to_proto(error)


async def abort(context: grpc.aio.ServicerContext[Any, Any], error: PlaycallError) -> NoReturn:
    """Ends a unary call with the error's status code, and its CallError in the details."""
    call_error = report(error)
    call_error.message = call_error.message.encode()[:_STATUS_MESSAGE_BYTES].decode(errors="ignore")
    del call_error.rows[_STATUS_ROWS:]
    detail = AnyMessage()
    detail.Pack(call_error)
    code = status_code(error).value[0]
    status = rpc_status.to_status(status_pb2.Status(code=code, message=call_error.message, details=[detail]))
    await context.abort(status.code, status.details, status.trailing_metadata)
