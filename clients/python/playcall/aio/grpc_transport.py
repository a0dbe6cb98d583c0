"""Carries one connection's messages over a grpc.aio channel of its own."""

import asyncio
from contextlib import suppress

import grpc

from playcall.client.channels import PLAY, open_channel
from playcall.client.core.connection import Connection
from playcall.client.failures import ConnectionFailures
from playcall.client.settings import ClientSettings
from playcall.v1.policy_service_pb2 import ListPoliciesRequest
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub


class AsyncGrpcTransport:
    def __init__(self, settings: ClientSettings, connection: Connection) -> None:
        self.connection = connection
        self._failures = ConnectionFailures(connection.address, settings.access)
        # The writer wakes only after the tasks that are ready now have run, so their steps merge.
        self._changed = asyncio.Event()
        connection.wake = self._changed.set
        self._metadata = settings.access.metadata()
        self._channel = open_channel(grpc.aio, connection.target, settings.access)
        self._stream = self._channel.stream_stream(PLAY)(metadata=self._metadata)
        self._tasks = [asyncio.create_task(self._write()), asyncio.create_task(self._read())]

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self._channel.close()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _write(self) -> None:
        # A write fails only once the stream has, and the reader reports why.
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            while True:
                while (message := self.connection.next_message()) is not None:
                    await self._stream.write(b"".join(message))
                self._changed.clear()
                await self._changed.wait()

    async def _read(self) -> None:
        cause = self._failures.lost("the server ended the stream")
        try:
            async for response in self._stream:
                self.connection.receive(response)
        except grpc.aio.AioRpcError as error:
            real = await self._real_status(error)
            cause = self._failures.of_grpc_stream(real.code(), real.details())
        finally:
            self.connection.end(cause)

    async def _real_status(self, error: grpc.aio.AioRpcError) -> grpc.aio.AioRpcError:
        """If a write races a refusal, grpc.aio reports INTERNAL in its place. A unary call has no such race."""
        if error.code() == grpc.StatusCode.INTERNAL and not self.connection.answered:
            try:
                await PolicyServiceStub(self._channel).ListPolicies(ListPoliciesRequest(), metadata=self._metadata)
            except grpc.aio.AioRpcError as refusal:
                return refusal
        return error
