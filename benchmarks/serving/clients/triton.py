"""Triton's public clients. The games of one loop are packed into one sequence."""

import asyncio
import itertools
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import tritonclient.grpc as triton
import tritonclient.grpc.aio as triton_aio
from tritonclient.utils import np_to_triton_dtype

from benchmarks.serving.clients import Open, Step
from benchmarks.serving.script import Inputs

_OWN_CONNECTION = [("grpc.use_local_subchannel_pool", 1)]


@asynccontextmanager
async def asynchronous(address: str) -> AsyncIterator[Open]:
    async with triton_aio.InferenceServerClient(address, channel_args=_OWN_CONNECTION) as client:
        yield _opener(client.infer)


@asynccontextmanager
async def blocking(address: str) -> AsyncIterator[Open]:
    async def infer(**request: Any) -> Any:
        return client.infer(**request)

    with triton.InferenceServerClient(address, channel_args=_OWN_CONNECTION) as client:
        yield _opener(infer)


@asynccontextmanager
async def streaming(address: str) -> AsyncIterator[Open]:
    requests: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
    waiting: dict[str, asyncio.Future[Any]] = {}
    numbers = map(str, itertools.count())

    def infer(**request: Any) -> Awaitable[Any]:
        requests.put_nowait(request | {"request_id": (number := next(numbers))})
        return waiting.setdefault(number, asyncio.get_running_loop().create_future())

    async def sent() -> AsyncIterator[dict[str, Any]]:
        while request := await requests.get():
            yield request

    async def read() -> None:
        async for result, error in client.stream_infer(sent()):
            if error:
                raise error
            waiting.pop(result.get_response().id).set_result(result)

    client = triton_aio.InferenceServerClient(address, channel_args=_OWN_CONNECTION)
    async with client, asyncio.TaskGroup() as tasks:
        tasks.create_task(read())
        yield _opener(infer)
        requests.put_nowait(None)


def _opener(infer: Callable[..., Awaitable[Any]]) -> Open:
    @asynccontextmanager
    async def open_games(model: str, games: int) -> AsyncIterator[Step]:
        sequence = 1 + secrets.randbits(62)
        tensors: list[Any] = []

        async def step(inputs: Inputs) -> Any:
            arrays = {"observations": inputs.observations[None], "packed": inputs.packed[None]}
            if first := not tensors:
                for name, array in arrays.items():
                    tensors.append(triton.InferInput(name, array.shape, np_to_triton_dtype(array.dtype)))
            for tensor, array in zip(tensors, arrays.values(), strict=True):
                tensor.set_data_from_numpy(array)
            result = await infer(model_name=model, inputs=tensors, sequence_id=sequence, sequence_start=first)
            return result.as_numpy("actions")[0]

        yield step
        await infer(model_name=model, inputs=tensors, sequence_id=sequence, sequence_end=True)

    return open_games
