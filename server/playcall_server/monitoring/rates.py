"""Throughput and latency over the last few seconds, from counters that only grow."""

import math
import time
from collections import deque
from itertools import accumulate
from typing import NamedTuple

from playcall_server.engine.engine import Engine
from playcall_server.engine.policy import ServedPolicy

SAMPLE_SECONDS = 5
_SAMPLES_KEPT = 3


class _Counts(NamedTuple):
    steps: dict[int, int]
    latency: list[int]


class RecentRates:
    """`sample` runs on the event loop, and any thread may ask for the rates."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._samples: deque[tuple[float, dict[ServedPolicy, _Counts]]] = deque(maxlen=_SAMPLES_KEPT)
        self.sample()

    def sample(self) -> None:
        self._samples.append((time.monotonic(), {policy: _counts(policy) for policy in self._engine.policies}))

    def steps_per_second(self, policy: ServedPolicy) -> float:
        moment, counts = self._samples[0]
        before = counts[policy].steps if policy in counts else {}
        steps = sum(max(0, now - before.get(number, 0)) for number, now in _counts(policy).steps.items())
        return steps / max(time.monotonic() - moment, 1e-3)

    def latency_bound(self, policy: ServedPolicy, quantile: float) -> float | None:
        """The upper bound, in seconds, of the histogram's bucket that holds the quantile. None with no calls."""
        calls, counts = _counts(policy).latency, self._samples[0][1]
        if policy in counts:
            calls = [now - before for now, before in zip(calls, counts[policy].latency, strict=True)]
        buckets = zip([*policy.stats.latency.bounds, math.inf], accumulate(calls), strict=True)
        return next((bound for bound, below in buckets if below and below >= quantile * sum(calls)), None)


def _counts(policy: ServedPolicy) -> _Counts:
    steps = {number: stats.steps for number, stats in policy.stats.versions.copy().items()}
    return _Counts(steps, policy.stats.latency.counts.copy())
