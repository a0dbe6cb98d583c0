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
from grpc_health.v1 import health
from grpc_status import rpc_status

from playcall.errors import BadInput, OverLimit, PlaycallError
from playcall.formats.reasons import status_code
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.engine.engine import Engine
from playcall_server.transport.address import Address
from playcall_server.transport.buffers import Account, BufferBudget
from playcall_server.transport.costs import request_bytes
from playcall_server.transport.fields import count_fields, parse
from playcall_server.transport.responses import Response, write_unary
from playcall_server.transport.security import Security
from playcall_server.transport.service import Service
from playcall_server.transport.standard_services import StandardServices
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
    # A compressed message can be a thousand times its size, and gRPC would inflate it before any check of ours.
    "grpc.compression_enabled_algorithms_bitset": 1 << grpc.Compression.NoCompression,
    "grpc.per_message_decompression": 0,
    # By default a connection that says nothing keeps its place for two minutes.
    "grpc.server_handshake_timeout_ms": 10_000,
}
# A status travels in trailers, and clients drop those above 8 KiB together with the real error.
_STATUS_MESSAGE_BYTES = 800
_STATUS_ROWS = 1000

_Context = grpc.aio.ServicerContext[Any, Any]


class GrpcServer:
    def __init__(self, engine: Engine, security: Security, budget: BufferBudget, connections: int) -> None:
        self._engine = engine
        self._budget = budget
        self._calls = 0
        self._standard = StandardServices(SERVICE, guarded=security.tokens is not None)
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
        # Declared as unary, a refused call's request would stay in gRPC's frames until a full garbage collection.
        handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
            method: grpc.stream_unary_rpc_method_handler(partial(self._unary, method, call))
            for method, call in calls.items()
        }
        handlers["Play"] = grpc.stream_stream_rpc_method_handler(self._play)
        self._server = grpc.aio.server(
            handlers=[grpc.method_handlers_generic_handler(SERVICE, handlers), *self._standard.handlers()],
            interceptors=[_TokenInterceptor(security.tokens, service)] if security.tokens else [],
            options=[
                *OPTIONS.items(),
                ("grpc.max_receive_message_length", engine.limits.transport_bytes),
                ("grpc.max_allowed_incoming_connections", connections),
            ],
        )
        self._ready: bool | None = None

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
        if ready != self._ready:
            self._ready = ready
            await self._standard.report_ready(ready)

    async def stop(self, grace_seconds: float) -> None:
        await self._server.stop(grace_seconds)

    async def _unary(self, method: str, call: Callable[[Any, Any], None], _: object, context: _Context) -> bytes:
        caller, limits = _UnaryCall(Account(self._budget)), self._engine.limits
        try:
            self._admit()
            context.add_done_callback(partial(self._end_unary, caller))  # type: ignore[arg-type]
            if not isinstance(content := await context.read(), bytes):
                raise BadInput(f"the call has no {method}Request")
            caller.size = len(content)
            limits.check_message(caller.size)
            request_type = getattr(wire, f"{method}Request")
            for _ in count_fields(request_type, content, limits.rows):
                caller.reserve(0, 0)
                await asyncio.sleep(0)
            call(parse(request_type, content), caller)
        except asyncio.CancelledError:
            # The engine has not taken the call, so nothing else would give its memory back.
            caller({})
            raise
        except PlaycallError as error:
            # A copy, because the error's traceback holds the request.
            caller(type(error)(str(error), error.rows))
        content = None
        if isinstance(result := await caller.result, PlaycallError):
            await _abort(context, self._service, result)
        return write_unary(method, result)

    def _admit(self) -> None:
        """One connection can carry any number of calls, so they are counted as connections are."""
        if self._calls >= (most := self._engine.limits.connections):
            raise OverLimit(f"{most} gRPC calls and streams are open already; raise --max-connections from {most}")
        self._calls += 1

    def _end_unary(self, caller: "_UnaryCall", _: object) -> None:
        self._calls -= 1
        caller.end()

    async def _play(self, _: object, context: _Context) -> None:
        try:
            self._admit()
        except OverLimit as error:
            await _abort(context, self._service, error)
        can_write, can_read = asyncio.Event(), asyncio.Event()
        evictions: list[OverLimit] = []

        def evict(error: OverLimit) -> None:
            evictions.append(error)
            reader.cancel()
            stream.close()

        async def read() -> None:
            while isinstance(message := await context.read(), bytes):
                stream.receive(message)
                # An idle stream would otherwise keep its last message.
                del message
                while stream.congested:
                    can_read.clear()
                    await can_read.wait()

        stream = PlayStream(self._engine, Account(self._budget, evict), _peer(context), can_write.set)
        reader = asyncio.create_task(read())
        reader.add_done_callback(lambda _: can_write.set())
        try:
            # A client that has sent its last call is still owed the responses.
            while not evictions and (not reader.done() or (reader.result() is None and stream.unanswered)):
                can_read.set()
                if stream.responses:
                    await context.write(stream.next_response())
                    stream.written()
                else:
                    can_write.clear()
                    await can_write.wait()
        finally:
            self._calls -= 1
            reader.cancel()
            stream.written()
            stream.close()
        if evictions:
            await _abort(context, self._service, evictions[0])


class _UnaryCall:
    """The `Caller` of a unary call. It holds its memory until the engine has answered and gRPC has ended the call."""

    def __init__(self, account: Account) -> None:
        self.result: asyncio.Future[Response | PlaycallError] = asyncio.get_running_loop().create_future()
        self._account = account
        self.size = 0
        self._answered = self._ended = False

    def __call__(self, result: Response | PlaycallError, /) -> None:
        # A step runs even if its caller has given up, and a repeat then finds the answer.
        if not self.result.cancelled():
            self.result.set_result(result)
        self._answered = True
        self._release()

    def reserve(self, waiting_bytes: int, reply_bytes: int) -> None:
        self._account.reserve(request_bytes(self.size) + waiting_bytes + reply_bytes - self._account.held)

    def end(self) -> None:
        self._ended = True
        self._release()

    def _release(self) -> None:
        if self._answered and self._ended:
            self._account.add(-self._account.held)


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
