"""Carries one session's messages over a grpc.aio connection of its own."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

import grpc

from playcall.core.fleet import Target
from playcall.core.session import Lost, Query, Session
from playcall.errors import PlaycallError
from playcall.transport import Settings
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub


class Stream:
    def __init__(self, settings: Settings, target: Target, session: Session) -> None:
        self.session = session
        self._settings = settings
        # The writer wakes only after the tasks that are ready now have run, so their steps merge.
        self._changed = asyncio.Event()
        session.wake = self._changed.set
        self._metadata = settings.access.metadata()
        options = settings.channel_options(target)
        if credentials := settings.access.credentials():
            self._channel = grpc.aio.secure_channel(target.address, credentials, options)
        else:
            self._channel = grpc.aio.insecure_channel(target.address, options)
        self._stub = PolicyServiceStub(self._channel)
        self._call = self._stub.Play(metadata=self._metadata)
        self._tasks: set[asyncio.Task[None]] = set()
        self._spawn(self._write())
        self._spawn(self._read())

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self._channel.close()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _write(self) -> None:
        # A write fails only once the stream has, and the reader reports why.
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            while True:
                while self.session.can_send:
                    if isinstance(request := self.session.next_request(), Query):
                        self._spawn(self._ask(request))
                    else:
                        await self._call.write(request)
                self._changed.clear()
                await self._changed.wait()

    async def _read(self) -> None:
        session = self.session
        cause: PlaycallError = Lost(f"the server at {session.address} ended the stream")
        try:
            async for response in self._call:
                session.receive(response)
        except grpc.aio.AioRpcError as error:
            cause = self._settings.stream_failure(session.address, error.code(), error.details())
        except PlaycallError as error:
            cause = Lost(f"a reply from {session.address} cannot be read: {error}")
        finally:
            session.end(cause)

    async def _ask(self, query: Query) -> None:
        # The token may have been rotated since the stream began.
        with suppress(PlaycallError):
            self._metadata = self._settings.access.metadata()
        method = getattr(self._stub, query.method)
        try:
            reply = await method(query.question, timeout=self._settings.hang_timeout, metadata=self._metadata)
        except grpc.aio.AioRpcError as failure:
            error = self._settings.query_failure(self.session.address, failure.code(), failure.details())
            self.session.settle(query.id, error=error)
        else:
            self.session.settle(query.id, reply)
