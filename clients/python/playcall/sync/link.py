"""Carries a session's messages over gRPC, for callers on any number of threads."""

import threading
from collections.abc import Iterator
from typing import Any, TypeVar

import grpc

from playcall.core.jobs import Job
from playcall.core.session import Session
from playcall.errors import PlaycallError, TimedOut, Unavailable
from playcall.results import Policy
from playcall.transport import CHANNEL_OPTIONS, Endpoint
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub

T = TypeVar("T")


class Link:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._channel = grpc.insecure_channel(endpoint.address, CHANNEL_OPTIONS)
        self._stub = PolicyServiceStub(self._channel)
        self._session = Session()
        self._changed = threading.Condition(threading.Lock())
        try:
            self._ask(self._stub.ListPolicies, wire.ListPoliciesRequest(), endpoint.connect_timeout, endpoint.wait > 0)
        except BaseException as error:
            self._channel.close()
            raise endpoint.absent() if isinstance(error, TimedOut) else error from None
        self._reader = threading.Thread(target=self._read, args=[self._stub.Play(self._requests())], daemon=True)
        self._reader.start()

    def start(self, job: Job[Any]) -> None:
        with self._changed:
            self._session.submit(job)
            self._changed.notify()

    def run(self, job: Job[T], timeout: float | None = None) -> T:
        seconds = self._endpoint.patience(timeout)
        finished = threading.Lock()
        finished.acquire()
        job.wake = finished.release
        self.start(job)
        try:
            if not finished.acquire(timeout=seconds):
                raise self._endpoint.timed_out(seconds)
        except BaseException:
            job.abandoned = True
            raise
        return job.result()

    def policies(self) -> list[Policy]:
        reply = self._ask(self._stub.ListPolicies, wire.ListPoliciesRequest(), self._endpoint.patience(None))
        return [Policy.from_proto(policy) for policy in reply.policies]

    def policy(self, name: str, timeout: float | None = None) -> Policy:
        reply = self._ask(self._stub.GetPolicy, wire.GetPolicyRequest(policy=name), self._endpoint.patience(timeout))
        return Policy.from_proto(reply.policy)

    def close(self) -> None:
        self._end(Unavailable("the client has been closed"))
        self._channel.close()
        self._reader.join()

    def _ask(
        self, method: "grpc.UnaryUnaryMultiCallable[Any, T]", request: Any, seconds: float, wait: bool = False
    ) -> T:
        if self._session.ended is not None:
            raise Unavailable(str(self._session.ended))
        try:
            return method(request, timeout=seconds, wait_for_ready=wait)
        except grpc.RpcError as error:
            raise self._endpoint.refusal(error.code(), error.details()) from None

    def _requests(self) -> Iterator[wire.PlayRequest]:
        """gRPC's own thread asks for the next request once it has sent the last."""
        session = self._session
        while True:
            with self._changed:
                while not session.can_send:
                    if session.ended is not None:
                        return
                    self._changed.wait()
                request = session.next_request()
            yield request

    def _read(self, responses: Iterator[wire.PlayResponse]) -> None:
        cause = None
        try:
            for response in responses:
                with self._changed:
                    self._session.receive(response)
                    if self._session.can_send:
                        self._changed.notify()
        except grpc.RpcError as error:
            cause = error.details()
        except PlaycallError as error:
            cause = f"a reply cannot be read: {error}"
        finally:
            self._end(self._endpoint.lost(cause))

    def _end(self, error: PlaycallError) -> None:
        with self._changed:
            self._session.end(error)
            self._changed.notify()
