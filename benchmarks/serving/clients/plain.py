"""Unary calls to the plain servicer. The games of one loop share a handle."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import grpc

from benchmarks.serving.clients import Open, Step
from benchmarks.serving.script import Inputs
from playcall.formats.tensors import decode, encode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub

_OWN_CONNECTION = [("grpc.use_local_subchannel_pool", 1)]


@asynccontextmanager
async def asynchronous(address: str) -> AsyncIterator[Open]:
    async with grpc.aio.insecure_channel(address, _OWN_CONNECTION) as channel:
        yield _opener(PolicyServiceStub(channel), lambda call: call)


@asynccontextmanager
async def blocking(address: str) -> AsyncIterator[Open]:
    async def already(reply: Any) -> Any:
        return reply

    with grpc.insecure_channel(address, _OWN_CONNECTION) as channel:
        yield _opener(PolicyServiceStub(channel), already)


def _opener(stub: Any, reply_to: Callable[[Any], Awaitable[Any]]) -> Open:
    @asynccontextmanager
    async def open_games(model: str, games: int) -> AsyncIterator[Step]:
        handles = (await reply_to(stub.Open(wire.OpenRequest(), wait_for_ready=True, timeout=30))).handles[:]

        async def step(inputs: Inputs) -> Any:
            tensors = encode("", inputs.observations), encode("", inputs.packed)
            request = wire.StepRequest(handles=handles, observations=tensors)
            return decode((await reply_to(stub.Step(request))).actions[0])

        yield step

    return open_games
