"""How an error travels: the one table of exceptions, wire reasons and gRPC status codes."""

from grpc import StatusCode

from playcall import errors
from playcall.v1 import policy_service_pb2 as wire

_TABLE = (
    (errors.BadInput, wire.REASON_BAD_INPUT, StatusCode.INVALID_ARGUMENT),
    (errors.UnknownPolicy, wire.REASON_UNKNOWN_POLICY, StatusCode.NOT_FOUND),
    (errors.UnknownHandle, wire.REASON_UNKNOWN_HANDLE, StatusCode.NOT_FOUND),
    (errors.OutOfStep, wire.REASON_OUT_OF_STEP, StatusCode.ABORTED),
    (errors.VersionGone, wire.REASON_VERSION_GONE, StatusCode.FAILED_PRECONDITION),
    (errors.OverLimit, wire.REASON_OVER_LIMIT, StatusCode.RESOURCE_EXHAUSTED),
    (errors.Draining, wire.REASON_DRAINING, StatusCode.UNAVAILABLE),
    (errors.PolicyFailed, wire.REASON_POLICY_FAILED, StatusCode.INTERNAL),
)
# A refused token ends a whole call or stream, so it has a status and no reason.
STATUS_CODES: dict[type[errors.PlaycallError], StatusCode] = {kind: code for kind, _, code in _TABLE}
STATUS_CODES[errors.AccessDenied] = StatusCode.UNAUTHENTICATED


def status_code(kind: type[errors.PlaycallError]) -> StatusCode:
    return STATUS_CODES.get(kind, StatusCode.UNKNOWN)


def error_to_proto(error: errors.PlaycallError) -> wire.CallError:
    reason = next((reason for kind, reason, _ in _TABLE if isinstance(error, kind)), wire.REASON_UNSPECIFIED)
    return wire.CallError(reason=reason, message=str(error), rows=error.rows)


def error_from_proto(message: wire.CallError) -> errors.PlaycallError:
    kind = next((kind for kind, reason, _ in _TABLE if reason == message.reason), errors.PlaycallError)
    return kind(message.message, message.rows)
