"""The six kinds of work, and what Playcall must reach in each."""

from dataclasses import dataclass

from benchmarks.serving.load import Load
from benchmarks.serving.models import OBSERVATIONS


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
    times_triton: float | None = None
    share_of_limit: float | None = None

    @property
    def by_latency(self) -> bool:
        return self.processes == self.clients == self.loops == self.games == 1

    def load(self, client: str, address: str, name: str, seconds: float) -> Load:
        space = OBSERVATIONS[self.model]
        counts = self.clients, self.loops, self.games
        return Load(client, address, name, list(space.shape), space.dtype.name, *counts, seconds)


WORKLOADS = {
    "small-lone": Workload("small", "one game", times_triton=1),
    "small-clients": Workload("small", "64 clients with one game each", clients=64, times_triton=1.2),
    "small-loops": Workload("small", "64 game loops sharing a client", loops=64, times_triton=4),
    "small-vectors": Workload(
        "small", "4 clients with 64 games per call", processes=4, games=64, times_triton=2, share_of_limit=0.3
    ),
    "atari-loops": Workload("atari", "64 game loops sharing a client", loops=64, times_triton=1.7),
    "atari-vectors": Workload("atari", "4 clients with 64 games per call", processes=4, games=64, share_of_limit=0.85),
}
