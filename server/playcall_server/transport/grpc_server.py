"""PolicyService on grpc.aio. Messages cross it as bytes, whose size costs nothing to learn."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn
from urllib.parse import unquote

import grpc
from google.protobuf.any_pb2 import Any as AnyMessage
from google.rpc import status_pb2
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from grpc_status import rpc_status

from playcall.errors import PlaycallError
from playcall.formats.reasons import status_code
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.engine.engine import Engine
from playcall_server.transport.address import Address
from playcall_server.transport.security import Security
from playcall_server.transport.service import Service, parse
from playcall_server.transport.stream import PlayStream
from playcall_server.transport.tls import TlsFiles
from playcall_server.transport.tokens import Tokens, refusal

SERVICE = wire.DESCRIPTOR.services_by_name["PolicyService"].full_name
OPTIONS = {
    # By default a second server could share the port, and would silently take half of the games.
    "grpc.so_reuseport": 0,
    # Nothing reads these counts, which are kept at every message.
    "grpc.enable_channelz": 0,
    # Pings find the clients that vanished, whose streams would hold their games for ever.
    "grpc.keepalive_time_ms": 30_000,
    "grpc.keepalive_timeout_ms": 20_000,
    "grpc.http2.ping_timeout_ms": 20_000,
    "grpc.http2.max_pings_without_data": 0,
    # By default a client that pings to notice a hung server is disconnected for it.
    "grpc.keepalive_permit_without_calls": 1,
    "grpc.http2.max_ping_strikes": 0,
}
# A status travels in trailers, and clients drop those above 8 KiB together with the real error.
_STATUS_MESSAGE_BYTES = 800
_STATUS_ROWS = 1000

_Context = grpc.aio.ServicerContext[Any, Any]


class GrpcServer:
    def __init__(self, engine: Engine, security: Security) -> None:
        self._engine = engine
        self._service = service = Service(engine)
        self._tls = security.tls
        calls: dict[str, Callable[[Any, Any], None]] = {
            "ListPolicies": service.list_policies,
            "GetPolicy": service.get_policy,
            "GetStats": service.get_stats,
            "Act": service.act,
            "Open": service.open,
            "Step": service.step,
            "Close": service.close,
        }
        handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
            method: grpc.unary_unary_rpc_method_handler(partial(self._unary, method, call))
            for method, call in calls.items()
        }
        handlers["Play"] = grpc.stream_stream_rpc_method_handler(self._play)
        self._server = server = grpc.aio.server(
            handlers=[grpc.method_handlers_generic_handler(SERVICE, handlers)],
            interceptors=[_TokenInterceptor(security.tokens, service)] if security.tokens else [],
            options=[*OPTIONS.items(), ("grpc.max_receive_message_length", engine.limits.transport_bytes)],
        )
        self._ready: bool | None = None
        self._health = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        reflection.enable_server_reflection((SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME), server)

    def bind(self, address: Address) -> Address:
        try:
            if self._tls:
                return replace(address, port=self._server.add_secure_port(str(address), _credentials(self._tls)))
            return replace(address, port=self._server.add_insecure_port(str(address)))
        except RuntimeError:
            raise address.unusable("--listen") from None

    async def start(self) -> None:
        await self._server.start()

    async def report_ready(self, ready: bool) -> None:
        """The unnamed service stands for liveness, and stays up."""
        if ready != self._ready:
            self._ready = ready
            statuses = health_pb2.HealthCheckResponse
            await self._health.set(SERVICE, statuses.SERVING if ready else statuses.NOT_SERVING)

    async def stop(self, grace_seconds: float) -> None:
        await self._server.stop(grace_seconds)

    async def _unary(self, method: str, call: Callable[[Any, Any], None], content: bytes, context: _Context) -> bytes:
        future: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

        def respond(result: Any) -> None:
            # A step runs even if its caller has given up, and a repeat then finds the answer.
            if not future.cancelled():
                future.set_result(result)

        try:
            self._engine.limits.check_message(len(content))
            call(parse(getattr(wire, f"{method}Request"), content), respond)
        except PlaycallError as error:
            respond(error)
        if isinstance(result := await future, PlaycallError):
            await _abort(context, self._service, result)
        response: bytes = getattr(wire, f"{method}Response")(**result).SerializeToString()
        return response

    async def _play(self, _: object, context: _Context) -> None:
        can_write, can_read = asyncio.Event(), asyncio.Event()
        stream = PlayStream(self._engine, _peer(context), can_write.set)

        async def read() -> None:
            while isinstance(message := await context.read(), bytes):
                stream.receive(message)
                while stream.congested:
                    can_read.clear()
                    await can_read.wait()

        reader = asyncio.create_task(read())
        reader.add_done_callback(lambda _: can_write.set())
        try:
            # A client that has sent its last call is still owed the responses.
            while not reader.done() or (reader.result() is None and stream.unanswered):
                if stream.responses:
                    response = stream.next_response()
                    can_read.set()
                    await context.write(response)
                else:
                    can_write.clear()
                    await can_write.wait()
        finally:
            reader.cancel()
            stream.close()


class _TokenInterceptor(grpc.aio.ServerInterceptor):
    """Checks each call and each stream as it begins, and ends a stream whose token is revoked."""

    def __init__(self, tokens: Tokens, service: Service) -> None:
        self._tokens = tokens
        self._service = service

    async def intercept_service(
        self, continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]], details: grpc.HandlerCallDetails
    ) -> Any:
        if details.method.startswith(f"/{health.SERVICE_NAME}/"):
            return await continuation(details)
        header = str(dict(details.invocation_metadata or ()).get("authorization", ""))
        if not self._tokens.accepts(header):
            return grpc.stream_stream_rpc_method_handler(self._refuse)
        handler = await continuation(details)
        if details.method == f"/{SERVICE}/Play":
            return grpc.stream_stream_rpc_method_handler(partial(self._until_revoked, handler, header))
        return handler

    async def _until_revoked(self, handler: Any, header: str, requests: object, context: _Context) -> None:
        try:
            async with asyncio.timeout(None) as deadline:
                with self._tokens.watch(header, on_revoked=partial(deadline.reschedule, 0)):
                    await handler.stream_stream(requests, context)
        except TimeoutError:
            await self._refuse(requests, context)

    async def _refuse(self, _: object, context: _Context) -> None:
        await context.abort(grpc.StatusCode.UNAUTHENTICATED, self._service.report(refusal(), _peer(context)).message)


def _peer(context: _Context) -> str:
    return unquote(context.peer()).removeprefix("ipv4:").removeprefix("ipv6:")


async def _abort(context: _Context, service: Service, error: PlaycallError) -> NoReturn:
    """Ends a unary call with the error's status code, and its CallError in the details."""
    call_error = service.report(error, _peer(context))
    call_error.message = call_error.message.encode()[:_STATUS_MESSAGE_BYTES].decode(errors="ignore")
    del call_error.rows[_STATUS_ROWS:]
    detail = AnyMessage()
    detail.Pack(call_error)
    code = status_code(type(error)).value[0]
    status = rpc_status.to_status(status_pb2.Status(code=code, message=call_error.message, details=[detail]))
    await context.abort(status.code, status.details, status.trailing_metadata)


def _credentials(tls: TlsFiles) -> grpc.ServerCredentials:
    given = tls.current()

    def configuration() -> grpc.ServerCertificateConfiguration:
        return grpc.ssl_server_certificate_configuration([(given.key, given.chain)], given.client_authorities)

    def renewed() -> grpc.ServerCertificateConfiguration | None:
        """gRPC asks before each handshake. None keeps what it has."""
        nonlocal given
        before, given = given, tls.current()
        return None if given is before else configuration()

    # gRPC documents None from the fetcher, but its type stubs leave that out.
    return grpc.dynamic_ssl_server_credentials(configuration(), renewed, bool(given.client_authorities))  # type: ignore[arg-type]
