"""Playcall's public clients. The address chooses the transport."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import playcall
import playcall.aio
from benchmarks.serving.clients import Open, Step
from benchmarks.serving.script import SEED, Inputs


def open_agent(client: Any, model: str, games: int) -> Any:
    if games == 1:
        return client.agent(model, sample=True, seed=SEED)
    return client.agents(model, games, sample=True, seed=SEED)


def step_arguments(inputs: Inputs) -> tuple[Any, Any, Any]:
    if len(inputs.rewards) == 1:
        return inputs.observations[0], inputs.rewards.item(), inputs.episode_starts.item()
    return inputs.observations, inputs.rewards, inputs.episode_starts


@asynccontextmanager
async def asynchronous(address: str, ca: str = "") -> AsyncIterator[Open]:
    @asynccontextmanager
    async def open_games(model: str, games: int) -> AsyncIterator[Step]:
        async with open_agent(client, model, games) as agent:

            async def step(inputs: Inputs) -> Any:
                return (await agent.step(*step_arguments(inputs))).action

            yield step

    async with playcall.aio.connect(address, tls=playcall.Tls(ca=ca) if ca else False) as client:
        yield open_games


@asynccontextmanager
async def blocking(address: str, ca: str = "") -> AsyncIterator[Open]:
    @asynccontextmanager
    async def open_games(model: str, games: int) -> AsyncIterator[Step]:
        with open_agent(client, model, games) as agent:

            async def step(inputs: Inputs) -> Any:
                return agent.step(*step_arguments(inputs)).action

            yield step

    with playcall.connect(address, tls=playcall.Tls(ca=ca) if ca else False) as client:
        yield open_games
