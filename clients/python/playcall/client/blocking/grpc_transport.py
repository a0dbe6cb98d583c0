"""Carries one connection's messages over a gRPC channel of its own, for the blocking client."""

import threading
from collections.abc import Iterator
from functools import partial
from queue import SimpleQueue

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
        # A `Condition` is written in Python, and would cost as much as encoding the message does.
        self._wakes: SimpleQueue[None] = SimpleQueue()
        connection.wake = partial(self._wakes.put, None)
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
                message, ended = connection.next_message(), connection.ended
            if message is not None:
                yield b"".join(message)
            elif ended is None:
                self._wakes.get()
            else:
                return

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
