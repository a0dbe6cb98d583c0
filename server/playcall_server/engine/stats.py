"""Plain counters, which cost a step almost nothing. Monitoring reads them when it is scraped."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass

# A step takes a fraction of a millisecond, and Prometheus's default buckets start at five.
_SECONDS = (0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.033, 0.1, 0.25, 1, 5)
_GAMES = tuple(2**power for power in range(13))
# A freed version's last counts have yet to be scraped, so they outlive it for a few releases.
_FREED_VERSIONS_KEPT = 5


class Histogram:
    def __init__(self, bounds: Sequence[float]) -> None:
        self.bounds = bounds
        self.counts = [0] * (len(bounds) + 1)
        self.sum = 0.0

    def observe(self, value: float) -> None:
        self.counts[bisect_left(self.bounds, value)] += 1
        self.sum += value


@dataclass(slots=True)
class VersionStats:
    steps: int = 0
    episodes: int = 0
    episode_returns: float = 0.0


class PolicyStats:
    def __init__(self) -> None:
        self.expired_games = 0
        self.batch_size = Histogram(_GAMES)
        self.model_seconds = Histogram(_SECONDS)
        self.latency = Histogram(_SECONDS)
        self.versions: dict[int, VersionStats] = {}
        """By version number, from the least recently loaded on."""

    def add_version(self, number: int) -> VersionStats:
        stats = self.versions[number] = self.versions.pop(number, VersionStats())
        return stats

    def forget_old_versions(self, loaded: Collection[int]) -> None:
        for number in [number for number in self.versions if number not in loaded][:-_FREED_VERSIONS_KEPT]:
            del self.versions[number]
