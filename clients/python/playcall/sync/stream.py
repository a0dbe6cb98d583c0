"""Carries one session's messages over a gRPC connection of its own."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import grpc

from playcall.core.fleet import Target
from playcall.core.session import Lost, Query, Session
from playcall.errors import PlaycallError
from playcall.transport import Settings
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub


class Stream:
    def __init__(self, settings: Settings, target: Target, session: Session, lock: threading.Lock) -> None:
        """`lock` guards the whole core, and must not be held now."""
        self.session = session
        self._settings = settings
        self._lock = lock
        self._changed = threading.Condition(lock)
        session.wake = self._changed.notify
        self._metadata = settings.access.metadata()
        options = settings.channel_options(target)
        if credentials := settings.access.credentials():
            self._channel = grpc.secure_channel(target.address, credentials, options)
        else:
            self._channel = grpc.insecure_channel(target.address, options)
        self._stub = PolicyServiceStub(self._channel)
        responses = self._stub.Play(self._requests(), metadata=self._metadata)
        self._reader = threading.Thread(target=self._read, args=[responses], daemon=True)
        self._reader.start()

    def close(self) -> None:
        self._channel.close()
        self._reader.join()

    def _requests(self) -> Iterator[wire.PlayRequest]:
        """gRPC's own thread asks for the next request once it has sent the last."""
        session = self.session
        while True:
            with self._lock:
                while not session.can_send:
                    if session.ended is not None:
                        return
                    self._changed.wait()
                request = session.next_request()
            if isinstance(request, Query):
                self._ask(request)
            else:
                yield request

    def _read(self, responses: Iterator[wire.PlayResponse]) -> None:
        session = self.session
        cause: PlaycallError = Lost(f"the server at {session.address} ended the stream")
        try:
            for response in responses:
                with self._lock:
                    session.receive(response)
        except grpc.RpcError as error:
            cause = self._settings.stream_failure(session.address, error.code(), error.details())
        except PlaycallError as error:
            cause = Lost(f"a reply from {session.address} cannot be read: {error}")
        finally:
            with self._lock:
                session.end(cause)

    def _ask(self, query: Query) -> None:
        # The token may have been rotated since the stream began.
        with suppress(PlaycallError):
            self._metadata = self._settings.access.metadata()
        # gRPC raises this if the channel has just been closed, and the session has then ended.
        with suppress(ValueError):
            method = getattr(self._stub, query.method)
            call = method.future(query.question, timeout=self._settings.hang_timeout, metadata=self._metadata)
            call.add_done_callback(partial(self._settle, query.id))

    def _settle(self, request_id: int, call: Any) -> None:
        with self._lock:
            if call.code() == grpc.StatusCode.OK:
                self.session.settle(request_id, call.result())
            else:
                error = self._settings.query_failure(self.session.address, call.code(), call.details())
                self.session.settle(request_id, error=error)
