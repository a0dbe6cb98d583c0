"""One process of game loops. Given a `Load`, it opens its games and warms up, and then waits for the signal to run."""

import asyncio
import gc
import importlib
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import uvloop

from benchmarks.serving.clients import Step
from benchmarks.serving.script import STEPS, make_script
from benchmarks.workers import answer, messages


@dataclass(frozen=True)
class Load:
    client: str
    """MODULE.FUNCTION, in `clients`."""
    address: str
    model: str
    shape: list[int]
    dtype: str
    noise: list[Any]
    """For the script. It is sent along because the peers' environment has no Playcall to compute it."""
    clients: int
    loops: int
    """For each client."""
    games: int
    """In each call."""
    seconds: float
    hertz: float = 0
    """Without it, a loop steps again as soon as it is answered."""
    in_turn: bool = False
    """One call at a time, cycling through the loops."""
    ca: str = ""
    """With TLS, the server's certificate."""


async def run(load: Load) -> dict[str, Any]:
    module, _, function = load.client.partition(".")
    connect = getattr(importlib.import_module(f"benchmarks.serving.clients.{module}"), function)
    connect = partial(connect, ca=load.ca) if load.ca else connect
    script = make_script(load.shape, load.dtype, load.noise)
    async with AsyncExitStack() as stack:
        openers = [await stack.enter_async_context(connect(load.address)) for _ in range(load.clients)]
        opening = (each(load.model, load.games) for each in openers for _ in range(load.loops))
        steps: list[Step] = [await stack.enter_async_context(each) for each in opening]

        async def warm_up(step: Step) -> list[Any]:
            return [np.ravel(await step(each)).tolist() for each in script[: 2 if load.in_turn else None]]

        actions = await asyncio.gather(*map(warm_up, steps))
        # A full collection of what was imported takes longer than a frame.
        gc.collect()
        gc.freeze()
        answer({"actions": actions[0], "identical": all(each == actions[0] for each in actions)})
        await asyncio.to_thread(next, messages())

        began, cpu_before, latencies = time.perf_counter(), time.process_time(), list[float]()

        async def loop(own: list[Step], phase: float) -> None:
            for number in count():
                asked = began + (number + phase) / load.hertz if load.hertz else time.perf_counter()
                if max(asked, time.perf_counter()) - began > load.seconds:
                    return
                if load.hertz:
                    # A late step is timed from when it was due.
                    await asyncio.sleep(asked - time.perf_counter())
                await own[number % len(own)](script[number // len(own) % STEPS])
                latencies.append(time.perf_counter() - asked)

        groups = [steps] if load.in_turn else [[step] for step in steps]
        await asyncio.gather(*(loop(group, at / len(groups)) for at, group in enumerate(groups)))
        timing = {"seconds": time.perf_counter() - began, "cpu_seconds": time.process_time() - cpu_before}
        median, worst = np.percentile(latencies, [50, 99]) * 1000
        answer({"steps": len(latencies) * load.games, "median_ms": median, "p99_ms": worst} | timing)
        await asyncio.to_thread(next, messages())
    gc.unfreeze()
    return {}


if __name__ == "__main__":
    for message in messages():
        answer(uvloop.run(run(Load(**message))))
