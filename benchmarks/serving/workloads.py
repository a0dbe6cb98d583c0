"""The six workloads, and the targets for each."""

from dataclasses import dataclass, field

from benchmarks.serving.load import Load
from benchmarks.serving.models import OBSERVATIONS

Targets = dict[tuple[str, str], float]
"""The least ratio of speeds, by (transport, baseline). The transport "best" is the faster of the two."""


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
    targets: Targets = field(default_factory=dict)
    with_tls: bool = False

    @property
    def by_latency(self) -> bool:
        return self.processes == self.clients == self.loops == self.games == 1

    def speeds(self, found: dict[str, list[float]]) -> list[float]:
        """A contender's steps per second in each round. A lone game is compared by its median step."""
        return [1000 / ms for ms in found["median_ms"]] if self.by_latency else found["steps_per_second"]

    def load(self, client: str, address: str, name: str, seconds: float) -> Load:
        space = OBSERVATIONS[self.model]
        counts = self.clients, self.loops, self.games
        return Load(client, address, name, list(space.shape), space.dtype.name, *counts, seconds)


def _targets(grpc: float, websocket: float, triton: float) -> Targets:
    return {("grpc", "release"): grpc, ("websocket", "release"): websocket, ("websocket", "triton"): triton}


WORKLOADS = {
    "small-lone": Workload("small", "one game", targets=_targets(1.2, 2.4, 2), with_tls=True),
    "small-clients": Workload(
        "small", "64 clients with one game each", clients=64, targets=_targets(1.2, 2.2, 2), with_tls=True
    ),
    "small-loops": Workload("small", "64 game loops sharing a client", loops=64, targets=_targets(1.1, 1.3, 6)),
    "small-vectors": Workload(
        "small",
        "4 clients with 64 games per call",
        processes=4,
        games=64,
        targets=_targets(1.1, 1.6, 1.6) | {("websocket", "limit"): 0.5},
        with_tls=True,
    ),
    "atari-loops": Workload("atari", "64 game loops sharing a client", loops=64, targets={("best", "triton"): 1.7}),
    "atari-vectors": Workload(
        "atari",
        "4 clients with 64 games per call",
        processes=4,
        games=64,
        targets={("best", "triton"): 1, ("best", "limit"): 0.85},
    ),
}
