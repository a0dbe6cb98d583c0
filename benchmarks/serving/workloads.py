"""The six workloads of the serving benchmark."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.serving.load import Load
from benchmarks.serving.models import ACTIONS, OBSERVATIONS
from benchmarks.serving.script import SEED, STEPS, Inputs, make_script
from playcall.formats.noise import noise


@dataclass(frozen=True)
class Workload:
    model: str
    title: str
    processes: int = 1
    clients: int = 1
    """In each process."""
    loops: int = 1
    """On each client."""
    games: int = 1
    """In each call."""
    with_tls: bool = False

    @property
    def by_latency(self) -> bool:
        return self.processes == self.clients == self.loops == self.games == 1

    def speeds(self, found: dict[str, list[float]]) -> list[float]:
        """A contender's steps per second in each round. A single session is compared by its median step."""
        return [1000 / ms for ms in found["median_ms"]] if self.by_latency else found["steps_per_second"]

    def load(self, client: str, address: str, name: str, seconds: float) -> Load:
        space = OBSERVATIONS[self.model]
        counts = self.clients, self.loops, self.games
        return Load(client, address, name, list(space.shape), space.dtype.name, self._noise(), *counts, seconds)

    def script(self) -> list[Inputs]:
        space = OBSERVATIONS[self.model]
        return make_script(space.shape, space.dtype.name, self._noise())

    def _noise(self) -> list[Any]:
        seeds = SEED + np.arange(self.games)
        return [noise(seeds, np.full(self.games, 1 + step), ACTIONS).tolist() for step in range(STEPS)]


WORKLOADS = {
    "small-lone": Workload("small", "one session", with_tls=True),
    "small-clients": Workload("small", "64 clients with one session each", clients=64, with_tls=True),
    "small-loops": Workload("small", "64 game loops sharing a client", loops=64),
    "small-vectors": Workload("small", "4 clients with 64 sessions per call", processes=4, games=64, with_tls=True),
    "atari-loops": Workload("atari", "64 game loops sharing a client", loops=64),
    "atari-vectors": Workload("atari", "4 clients with 64 sessions per call", processes=4, games=64),
}
