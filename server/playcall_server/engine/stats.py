"""Plain counters, which cost a step almost nothing. Monitoring reads them when it is scraped."""

import time
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

# A step takes a fraction of a millisecond, and Prometheus's default buckets start at five.
_SECONDS = (0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.033, 0.1, 0.25, 1, 5)
_GAMES = tuple(2**power for power in range(13))
# A freed version's last counts have yet to be scraped, so they outlive it for a few releases.
_FREED_VERSIONS_KEPT = 5
# Enough periods for a stable version and a candidate, for one hour.
_PERIODS_KEPT = 7200
_CLOCK_OFFSET = time.time() - time.monotonic()


def current_period() -> int:
    """A second of Unix time that never goes back."""
    return int(time.monotonic() + _CLOCK_OFFSET)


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
    failures: int = 0


@dataclass
class PeriodStats:
    """The episodes of one file that began in one period. Grouped by their end, the short ones would come first."""

    period: int
    version: int
    digest: str
    begun: int = 0
    finished: int = 0
    abandoned: int = 0
    return_sum: float = 0.0
    return_squares: float = 0.0
    failures: int = 0
    regressions: int = 0
    """Those of the failures whose input the stable version could answer."""


class Periods:
    """The latest periods of each file, oldest first."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[int, int, str], PeriodStats] = OrderedDict()

    def current(self, version: int, digest: str) -> PeriodStats:
        key = current_period(), version, digest
        if (stats := self._kept.get(key)) is None:
            stats = self._kept[key] = PeriodStats(*key)
            if len(self._kept) > _PERIODS_KEPT:
                self._kept.popitem(last=False)
        return stats

    def since(self, period: int) -> list[PeriodStats]:
        return [stats for stats in self._kept.values() if stats.period >= period]


class PolicyStats:
    def __init__(self) -> None:
        self.expired_games = 0
        self.batch_size = Histogram(_GAMES)
        self.model_seconds = Histogram(_SECONDS)
        self.latency = Histogram(_SECONDS)
        self.versions: dict[int, VersionStats] = {}
        """By version number, from the least recently loaded on."""
        self.compared = Periods()
        """The episodes that began here and had a choice of version, by which a candidate is judged."""
        self.uncompared = Periods()

    def add_version(self, number: int) -> VersionStats:
        stats = self.versions[number] = self.versions.pop(number, VersionStats())
        return stats

    def forget_old_versions(self, loaded: Collection[int]) -> None:
        for number in [number for number in self.versions if number not in loaded][:-_FREED_VERSIONS_KEPT]:
            del self.versions[number]
