"""`playcall bench`: how fast a server answers one client."""

import json
import time
from typing import Annotated

import numpy as np
import typer

import playcall
from playcall.cli.options import AsJson, PolicyName
from playcall.formats.members import Array
from playcall.formats.spec import ACTION_MASK, Space

_WARM_UP_CALLS = 5
# Episodes end now and then, since some memories grow without bound in an endless one.
_EPISODE_STEPS = 200


def bench(
    client: playcall.Client,
    policy: PolicyName,
    games: Annotated[int, typer.Option(min=1, help="How many agents to step in each call.")] = 64,
    seconds: Annotated[float, typer.Option(min=0, help="How long to measure.")] = 5.0,
    as_json: AsJson = False,
) -> None:
    """Measure a server's steps per second and latency, using random observations."""
    random = np.random.default_rng(0)
    with client.agents(policy, games) as agents:
        observations = {space.name: _made_up(space, games, random) for space in agents.policy.spec.observations}
        for space in agents.policy.spec.lists:
            observations[space.count] = random.integers(0, space.shape[0], games, np.int32, endpoint=True)
        for _ in range(_WARM_UP_CALLS):
            agents.step(observations)
        times = [time.perf_counter()]
        while len(times) == 1 or times[-1] - times[0] < seconds:
            agents.step(observations, episode_starts=None if len(times) % _EPISODE_STEPS else np.ones(games, bool))
            times.append(time.perf_counter())
    latencies = np.diff(times)
    rate = games / float(latencies.mean())
    median, p99 = np.percentile(latencies * 1000, (50, 99)).tolist()
    if as_json:
        speed = {"steps_per_second": rate, "median_ms": median, "p99_ms": p99}
        print(json.dumps({"policy": agents.policy.name, "games": games, "calls": len(latencies), **speed}))
    else:
        print(f"{rate:,.0f} steps per second over {len(latencies):,} calls of {games} games")
        print(f"latency of a call: median {median:.2f} ms, 99th percentile {p99:.2f} ms")


def _made_up(space: Space, count: int, random: np.random.Generator) -> Array:
    shape = (count, *space.shape)
    if space.name == ACTION_MASK:
        return np.ones(shape, space.dtype)
    values = random.normal(size=shape) if space.dtype.kind == "f" else random.integers(0, 256, shape)
    made_up: Array = np.clip(values, *space.bounds).astype(space.dtype)
    return made_up
