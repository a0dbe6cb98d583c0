"""A group beside a vector of the same size, in the same game. Run it as `python -m benchmarks.groups`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np

import playcall
import playcall_server
from benchmarks.options import BenchmarkOptions, parse_options
from benchmarks.serving.models import OBSERVATIONS, policy_files
from tests.support.servers import Server

AGENTS = 64
PLACES = ["in-process", "grpc", "websocket"]
_POLICY = "small"

Frame = Callable[[int], None]
"""Takes one step for every agent. In frame n, the episode of agent n % AGENTS ends and its next one starts."""

_random = np.random.default_rng(0)
_OBSERVATIONS = _random.normal(size=(AGENTS, *OBSERVATIONS[_POLICY].shape)).astype(np.float32)
_REWARDS = _random.normal(size=AGENTS).astype(np.float32)


@contextmanager
def group_frames(client: playcall.Client) -> Iterator[Frame]:
    agents = list(zip(range(AGENTS), _OBSERVATIONS, _REWARDS.tolist(), strict=True))

    def frame(number: int) -> None:
        group.finish(number % AGENTS, 1.0)
        for key, observation, reward in agents:
            group.submit(key, observation, reward)
        if len(group.poll()) != AGENTS:
            raise playcall.PlaycallError(f"some agents got no decision: {group.errors}")

    with client.group(_POLICY, sample=True, seed=0) as group:
        yield frame


@contextmanager
def vector_frames(client: playcall.Client) -> Iterator[Frame]:
    starts = list(np.eye(AGENTS, dtype=bool))

    def frame(number: int) -> None:
        agents.step(_OBSERVATIONS, _REWARDS, starts[number % AGENTS])

    with client.agents(_POLICY, AGENTS, sample=True, seed=0) as agents:
        yield frame


CONTENDERS = {"group": group_frames, "vector": vector_frames}


@contextmanager
def connect(place: str, policy: Path) -> Iterator[playcall.Client]:
    if place == "in-process":
        with playcall_server.load(policy) as client:
            yield client
    else:
        with Server(f"{_POLICY}={policy}") as server, playcall.connect(server.address_for(place)) as client:
            yield client


def microseconds_per_frame(frame: Frame, seconds: float) -> float:
    for number in range(AGENTS):
        frame(number)
    began = time.perf_counter()
    for number in count():
        frame(number)
        if (elapsed := time.perf_counter() - began) >= seconds:
            break
    return 1e6 * elapsed / (number + 1)


def compare(client: playcall.Client, options: BenchmarkOptions) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {name: [] for name in options.contenders}
    for _ in range(options.rounds):
        for name in found:
            with CONTENDERS[name](client) as frame:
                found[name].append(microseconds_per_frame(frame, options.seconds))
    return found


def main() -> None:
    options = parse_options(PLACES, CONTENDERS, seconds=1)
    for place in options.parts:
        with connect(place, policy_files()[_POLICY]) as client:
            options.record("groups", place, compare(client, options))


if __name__ == "__main__":
    main()
