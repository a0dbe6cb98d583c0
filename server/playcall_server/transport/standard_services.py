"""gRPC's health and reflection services, within limits. Health checks need no token, so anyone may make them."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from playcall_server.transport.health_reads import HealthReads

Request = TypeVar("Request", bound=Message)
_Context = grpc.aio.ServicerContext[Any, Any]

_MAX_REQUEST_BYTES = 4096
# For each of the methods that stream their replies.
_MAX_CALLS = 1024


class StandardServices:
    def __init__(self, service: str, *, guarded: bool) -> None:
        self._reads = HealthReads(guarded=guarded)
        self._service = service
        self._health = health.aio.HealthServicer()
        self._reflection = reflection.aio.ReflectionServicer((service, health.SERVICE_NAME, reflection.SERVICE_NAME))
        self._calls = {"watch": 0, "reflect": 0}

    def handlers(self) -> list[grpc.GenericRpcHandler]:
        """Each is declared as taking a stream, because gRPC reads a unary request before it calls the handler."""
        serialise = health_pb2.HealthCheckResponse.SerializeToString
        checks: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
            "Check": grpc.stream_unary_rpc_method_handler(self._check, None, serialise),
            "Watch": grpc.stream_stream_rpc_method_handler(self._watch, None, serialise),
        }
        reflect: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
            "ServerReflectionInfo": grpc.stream_stream_rpc_method_handler(self._reflect)
        }
        return [
            grpc.method_handlers_generic_handler(health.SERVICE_NAME, checks),
            grpc.method_handlers_generic_handler(reflection.SERVICE_NAME, reflect),
        ]

    async def report_ready(self, ready: bool) -> None:
        """The unnamed service stands for liveness, and stays up."""
        statuses = health_pb2.HealthCheckResponse
        await self._health.set(self._service, statuses.SERVING if ready else statuses.NOT_SERVING)

    async def _check(self, _: object, context: _Context) -> Any:
        return await self._health.Check(await self._read_health_request(context), context)

    async def _watch(self, _: object, context: _Context) -> None:
        request = await self._read_health_request(context)
        await self._admit("watch", context)
        with self._counted("watch"):
            await self._health.Watch(request, context)

    async def _reflect(self, _: object, context: _Context) -> None:
        async def requests() -> AsyncIterator[reflection_pb2.ServerReflectionRequest]:
            while (content := await _read(context)) is not None:
                yield await _parse(reflection_pb2.ServerReflectionRequest, content, context)

        await self._admit("reflect", context)
        with self._counted("reflect"):
            async for response in self._reflection.ServerReflectionInfo(requests(), context):
                await context.write(response.SerializeToString())

    async def _read_health_request(self, context: _Context) -> health_pb2.HealthCheckRequest:
        try:
            async with self._reads.limit():
                content = await _read(context)
        except TimeoutError:
            await context.abort(grpc.StatusCode.UNAVAILABLE, "the request did not arrive in time; try again")
        request = await _parse(health_pb2.HealthCheckRequest, content or b"", context)
        # The library keeps each name that is watched for good.
        if request.service not in ("", self._service):
            request.service = "unknown"
        return request

    async def _admit(self, method: str, context: _Context) -> None:
        if self._calls[method] >= _MAX_CALLS:
            await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, f"such calls are at their limit of {_MAX_CALLS}")

    @contextmanager
    def _counted(self, method: str) -> Iterator[None]:
        self._calls[method] += 1
        try:
            yield
        finally:
            self._calls[method] -= 1


async def _read(context: _Context) -> bytes | None:
    """Only enough of a large request to refuse it, since the refusal's traceback keeps what it was given."""
    content = await context.read()
    return content[: _MAX_REQUEST_BYTES + 1] if isinstance(content, bytes) else None


async def _parse(request_type: type[Request], content: bytes, context: _Context) -> Request:
    if len(content) > _MAX_REQUEST_BYTES:
        await context.abort(
            grpc.StatusCode.RESOURCE_EXHAUSTED, f"the request is over the limit of {_MAX_REQUEST_BYTES} bytes"
        )
    try:
        return request_type.FromString(content)
    except DecodeError:
        await context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"the message is not a valid {request_type.__name__}")
