"""Carries a session's messages over grpc.aio, for tasks on one event loop."""

import asyncio
import math
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial
from typing import Any, Self, TypeVar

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
        self._loop = asyncio.get_running_loop()
        self._channel = grpc.aio.insecure_channel(endpoint.address, CHANNEL_OPTIONS)
        self._stub = PolicyServiceStub(self._channel)
        self._session = Session()
        self._changed = asyncio.Event()
        self._deadlines = _Deadlines(self._loop)
        self._tasks: list[asyncio.Task[None]] = []

    async def connect(self) -> Self:
        endpoint = self._endpoint
        try:
            request, waits = wire.ListPoliciesRequest(), endpoint.wait > 0
            await self._reply(self._stub.ListPolicies(request, timeout=endpoint.connect_timeout, wait_for_ready=waits))
        except BaseException as error:
            await self._channel.close()
            raise endpoint.absent() if isinstance(error, TimedOut) else error from None
        stream = self._stub.Play()
        self._tasks = [asyncio.create_task(self._write(stream)), asyncio.create_task(self._read(stream))]
        return self

    def start(self, job: Job[Any]) -> None:
        self._session.submit(job)
        # The writer wakes only after the tasks that are ready now have run, so their steps merge.
        self._changed.set()

    async def run(self, job: Job[T], timeout: float | None = None) -> T:
        seconds = self._endpoint.patience(timeout)
        in_time: asyncio.Future[bool] = self._loop.create_future()
        job.wake = partial(_settle, in_time, True)
        self.start(job)
        self._deadlines.add(in_time, seconds)
        try:
            if not await in_time:
                raise self._endpoint.timed_out(seconds)
        except BaseException:
            job.abandoned = True
            raise
        finally:
            self._deadlines.remove(in_time)
        return job.result()

    async def policies(self) -> list[Policy]:
        self._check_alive()
        call = self._stub.ListPolicies(wire.ListPoliciesRequest(), timeout=self._endpoint.patience(None))
        return [Policy.from_proto(policy) for policy in (await self._reply(call)).policies]

    async def policy(self, name: str, timeout: float | None = None) -> Policy:
        self._check_alive()
        call = self._stub.GetPolicy(wire.GetPolicyRequest(policy=name), timeout=self._endpoint.patience(timeout))
        return Policy.from_proto((await self._reply(call)).policy)

    async def close(self) -> None:
        self._session.end(Unavailable("the client has been closed"))
        for task in self._tasks:
            task.cancel()
        await self._channel.close()
        await asyncio.wait(self._tasks)

    def _check_alive(self) -> None:
        if self._session.ended is not None:
            raise Unavailable(str(self._session.ended))

    async def _reply(self, call: Awaitable[T]) -> T:
        try:
            return await call
        except grpc.aio.AioRpcError as error:
            raise self._endpoint.refusal(error.code(), error.details()) from None

    async def _write(self, stream: "grpc.aio.StreamStreamCall[wire.PlayRequest, wire.PlayResponse]") -> None:
        # A write fails only once the stream has, and the reader reports why.
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            while True:
                await self._changed.wait()
                while self._session.can_send:
                    await stream.write(self._session.next_request())
                self._changed.clear()

    async def _read(self, stream: "grpc.aio.StreamStreamCall[wire.PlayRequest, wire.PlayResponse]") -> None:
        cause = None
        try:
            async for response in stream:
                self._session.receive(response)
                if self._session.can_send:
                    self._changed.set()
        except grpc.aio.AioRpcError as error:
            cause = error.details()
        except PlaycallError as error:
            cause = f"a reply cannot be read: {error}"
        finally:
            self._session.end(self._endpoint.lost(cause))


class _Deadlines:
    """One timer for all the waiting calls, since a timer each would be a large part of a step's cost."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._due: dict[asyncio.Future[bool], float] = {}
        self._earliest = math.inf
        self._timer: asyncio.TimerHandle | None = None

    def add(self, in_time: asyncio.Future[bool], seconds: float) -> None:
        due = self._due[in_time] = self._loop.time() + seconds
        if due < self._earliest:
            self._set_timer(due)

    def remove(self, in_time: asyncio.Future[bool]) -> None:
        del self._due[in_time]

    def _set_timer(self, due: float) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._earliest = due
        self._timer = self._loop.call_at(due, self._expire) if due < math.inf else None

    def _expire(self) -> None:
        now = self._loop.time()
        for in_time, due in self._due.items():
            if due <= now:
                _settle(in_time, False)
        self._set_timer(min((due for due in self._due.values() if due > now), default=math.inf))


def _settle(in_time: asyncio.Future[bool], value: bool) -> None:
    if not in_time.done():
        in_time.set_result(value)
