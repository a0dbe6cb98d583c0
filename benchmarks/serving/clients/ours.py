"""Playcall's public clients. The address chooses the transport."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import playcall
import playcall.aio
from benchmarks.serving.clients import Open, Step


@asynccontextmanager
async def asynchronous(address: str, ca: str = "") -> AsyncIterator[Open]:
    @asynccontextmanager
    async def open_games(model: str, games: int) -> AsyncIterator[Step]:
        opening: Any = client.agent(model) if games == 1 else client.agents(model, games)
        async with opening as agent:

            async def step(observations: Any) -> Any:
                return (await agent.step(observations[0] if games == 1 else observations)).action

            yield step

    async with playcall.aio.connect(address, tls=playcall.Tls(ca=ca) if ca else False) as client:
        yield open_games


@asynccontextmanager
async def blocking(address: str, ca: str = "") -> AsyncIterator[Open]:
    @asynccontextmanager
    async def open_games(model: str, games: int) -> AsyncIterator[Step]:
        opening: Any = client.agent(model) if games == 1 else client.agents(model, games)
        with opening as agent:

            async def step(observations: Any) -> Any:
                return agent.step(observations[0] if games == 1 else observations).action

            yield step

    with playcall.connect(address, tls=playcall.Tls(ca=ca) if ca else False) as client:
        yield open_games
