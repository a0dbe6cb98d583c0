"""Carries one connection's messages over a gRPC channel of its own, for the blocking client."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import Any

import grpc

from playcall.client.access import Access
from playcall.client.addresses import Target, is_host_and_port, is_loopback
from playcall.client.core.connection import Connection, MetadataCall
from playcall.client.core.failures import ConnectionFailures
from playcall.client.settings import ClientSettings
from playcall.errors import PlaycallError
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub

PLAY = "/playcall.v1.PolicyService/Play"

_CHANNEL_OPTIONS = (
    # The server states its own limit, and calls are split to fit that.
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    # Each stream gets a new connection, which a load balancer can send to another replica.
    ("grpc.use_local_subchannel_pool", 1),
    # Failover does the retrying, so gRPC's own would only add work to every message.
    ("grpc.enable_retries", 0),
    ("grpc.enable_channelz", 0),
)


def open_channel(api: ModuleType, target: Target, access: Access) -> Any:
    """`api` is `grpc` or `grpc.aio`."""
    options: list[tuple[str, Any]] = [*_CHANNEL_OPTIONS]
    server_name = access.tls.server_name if access.tls else None
    if server_name or target.address != target.name:
        options.append(("grpc.default_authority", server_name or target.name))
    # A name has become its records by now, which `no_proxy` would no longer match.
    # Through a proxy, a token that is meant for this machine would leave it.
    if is_host_and_port(target.address) or (access.has_token and is_loopback(target.address)):
        options.append(("grpc.enable_http_proxy", 0))
    if credentials := access.credentials():
        return api.secure_channel(target.address, credentials, options)
    return api.insecure_channel(target.address, options)


class GrpcTransport:
    def __init__(self, settings: ClientSettings, connection: Connection, lock: threading.Lock) -> None:
        """`lock` is the driver's, and must not be held now."""
        self.connection = connection
        self._settings = settings
        self._failures = ConnectionFailures(connection.address, settings.access)
        self._lock = lock
        self._changed = threading.Condition(lock)
        connection.wake = self._changed.notify
        self._metadata = settings.access.metadata()
        self._channel = open_channel(grpc, connection.target, settings.access)
        self._stub = PolicyServiceStub(self._channel)
        responses = self._channel.stream_stream(PLAY)(self._requests(), metadata=self._metadata)
        self._reader = threading.Thread(target=self._read, args=[responses], daemon=True)
        self._reader.start()

    def close(self) -> None:
        self._channel.close()
        self._reader.join()

    def _requests(self) -> Iterator[bytes]:
        """gRPC's own thread asks for the next request once it has sent the last."""
        connection = self.connection
        while True:
            with self._lock:
                while (message := connection.next_message()) is None:
                    if connection.ended is not None:
                        return
                    self._changed.wait()
            if isinstance(message, list):
                yield b"".join(message)
            else:
                self._call(message)

    def _read(self, responses: Iterator[bytes]) -> None:
        cause = self._failures.lost("the server ended the stream")
        try:
            for response in responses:
                with self._lock:
                    self.connection.receive(response)
        except grpc.RpcError as error:
            cause = self._failures.of_grpc_stream(error.code(), error.details())
        finally:
            with self._lock:
                self.connection.end(cause)

    def _call(self, call: MetadataCall) -> None:
        # The token may have been rotated since the stream began.
        with suppress(PlaycallError):
            self._metadata = self._settings.access.metadata()
        # gRPC raises this if the channel has just been closed, and the connection has then ended.
        with suppress(ValueError):
            method = getattr(self._stub, call.method)
            future = method.future(call.request, timeout=self._settings.hang_timeout, metadata=self._metadata)
            future.add_done_callback(partial(self._settle, call))

    def _settle(self, call: MetadataCall, future: Any) -> None:
        succeeded = future.code() == grpc.StatusCode.OK
        outcome = future.result() if succeeded else self._failures.of_grpc_call(future.code(), future.details())
        with self._lock:
            self.connection.settle(call, outcome)
