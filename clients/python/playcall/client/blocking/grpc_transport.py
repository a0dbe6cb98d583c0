"""Carries one connection's messages over a gRPC channel of its own, for the blocking client."""

import threading
from collections.abc import Iterator

import grpc

from playcall.client.channels import PLAY, open_channel
from playcall.client.core.connection import Connection
from playcall.client.failures import ConnectionFailures
from playcall.client.settings import ClientSettings


class GrpcTransport:
    def __init__(self, settings: ClientSettings, connection: Connection, lock: threading.Lock) -> None:
        """`lock` is the driver's, and must not be held now."""
        self.connection = connection
        self._failures = ConnectionFailures(connection.address, settings.access)
        self._lock = lock
        self._changed = threading.Condition(lock)
        connection.wake = self._changed.notify
        metadata = settings.access.metadata()
        self._channel = open_channel(grpc, connection.target, settings.access)
        responses = self._channel.stream_stream(PLAY)(self._requests(), metadata=metadata)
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
            yield b"".join(message)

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
