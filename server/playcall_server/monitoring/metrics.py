"""Reads the server's plain counters when Prometheus scrapes. No label comes from a caller's text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from playcall.formats.reasons import STATUS_CODES, status_code
from playcall_server.engine.engine import Engine
from playcall_server.engine.stats import Histogram
from playcall_server.recording.recorder import Recorder
from playcall_server.repository.watcher import Repository

_Family = type[CounterMetricFamily] | type[GaugeMetricFamily]
# For each version, so that a game which breaks every input does not flood Prometheus with series.
_NAMED_INPUTS = 5


class ServerMetrics(Collector):
    """Runs on the scraping thread, so it copies each dictionary before it reads it."""

    def __init__(self, engine: Engine, repository: Repository, recorder: Recorder | None) -> None:
        self._engine, self._repository, self._recorder = engine, repository, recorder

    def collect(self) -> Iterable[Metric]:
        parts = self._of_server, self._of_policies, self._of_versions, self._of_drift, self._of_recording
        return [metric for part in parts for metric in part()]

    def _of_server(self) -> Iterator[Metric]:
        engine = self._engine
        yield GaugeMetricFamily("playcall_max_games", "The most games that may be open at once.", engine.limits.games)
        yield GaugeMetricFamily(
            "playcall_draining", "1 while the server waits for its games to leave.", int(engine.draining)
        )
        yield GaugeMetricFamily("playcall_policies", "Policies that take new games.", len(engine.list_policies()))
        unreadable = sum(bool(source.fault) for source in self._repository.sources)
        yield GaugeMetricFamily("playcall_unreadable_sources", "Folders and buckets that cannot be listed.", unreadable)
        # A series that first appears at 1 shows no increase, so an alert would miss the first error.
        errors = Counter({code.name: 0 for code in STATUS_CODES.values()})
        for kind, count in dict(engine.errors).items():
            errors[status_code(kind).name] += count
        yield _series(
            CounterMetricFamily,
            "playcall_errors",
            "Failed calls, by gRPC status code.",
            ["code"],
            {(code,): count for code, count in errors.items()},
        )

    def _of_policies(self) -> Iterator[Metric]:
        policies = self._engine.policies
        games = {(policy.name,): len(policy.games) for policy in policies}
        current = {(policy.name,): policy.current.number for policy in policies}
        expired = {(policy.name,): policy.stats.expired_games for policy in policies}
        queued = {(name,): steps for name, steps in self._engine.queued_steps.items()}
        shares = {(policy.name,): canary.share if (canary := policy.canary) else 0 for policy in policies}
        watchers = self._repository.watchers
        failures = {(watcher.name,): watcher.loader.failures for watcher in watchers}
        ignored = {(watcher.name,): int(bool(watcher.follower.fault)) for watcher in watchers}
        for family, name, text, values in (
            (GaugeMetricFamily, "open_games", "Games that are open now.", games),
            (GaugeMetricFamily, "current_version", "The version that new episodes play.", current),
            (GaugeMetricFamily, "candidate_share", "The share of them that play the candidate instead.", shares),
            (GaugeMetricFamily, "release_ignored", "1 while the release file cannot be followed.", ignored),
            (GaugeMetricFamily, "queued_steps", "Steps that are waiting or running.", queued),
            (CounterMetricFamily, "expired_games", "Games closed for being idle.", expired),
            (CounterMetricFamily, "load_failures", "Policy files that were skipped.", failures),
        ):
            yield _series(family, f"playcall_{name}", text, ["policy"], values)
        stats = {policy.name: policy.stats for policy in policies}
        sizes = {name: each.batch_size for name, each in stats.items()}
        model = {name: each.model_seconds for name, each in stats.items()}
        latency = {name: each.latency for name, each in stats.items()}
        yield _histograms("playcall_batch_size", "Games in one run of a model.", sizes)
        yield _histograms("playcall_model_seconds", "Time that one run of a model took.", model)
        yield _histograms("playcall_latency_seconds", "Time from queueing a Step or Act to its answer.", latency)

    def _of_versions(self) -> Iterator[Metric]:
        stats = {
            (policy.name, str(number)): each
            for policy in self._engine.policies
            for number, each in policy.stats.versions.copy().items()
        }
        failures = {labels: each.failures for labels, each in stats.items()}
        text = "Calls that a version's model failed."
        yield _series(CounterMetricFamily, "playcall_model_failures", text, ["policy", "version"], failures)
        yield _series(
            GaugeMetricFamily,
            "playcall_version_role",
            "1 for each version that new episodes play.",
            ["policy", "version", "role"],
            dict.fromkeys(self._roles(), 1),
        )
        for family, name, text in (
            (CounterMetricFamily, "steps", "Actions chosen, without repeats and replays."),
            (CounterMetricFamily, "episodes", "Episodes that games finished."),
            # A gauge, because returns can be negative.
            (GaugeMetricFamily, "episode_returns", "The sum of those episodes' returns."),
        ):
            values = {labels: getattr(each, name) for labels, each in stats.items()}
            yield _series(family, f"playcall_{name}", text, ["policy", "version"], values)

    def _of_drift(self) -> Iterator[Metric]:
        drifted = {
            (policy.name, str(version.number)): version.sample.drift(len(policy.games))
            for policy in self._engine.policies
            for version in policy.versions.copy()
            if version.sample and (version is policy.current or not version.retired)
        }
        counts = {labels: len(found) for labels, found in drifted.items()}
        text = "Inputs whose recent values are unlike those of training."
        yield _series(GaugeMetricFamily, "playcall_drifted_inputs", text, ["policy", "version"], counts)
        bounds = {
            (*labels, drift.input, seen_in, bound): value
            for labels, found in drifted.items()
            for drift in found[:_NAMED_INPUTS]
            for seen_in, ends in (("play", drift.live), ("training", drift.trained))
            for bound, value in zip(("low", "high"), ends, strict=True)
        }
        text = "The 1st and 99th percentiles of the worst drifted inputs."
        names = ["policy", "version", "input", "seen_in", "bound"]
        yield _series(GaugeMetricFamily, "playcall_drifted_input_range", text, names, bounds)

    def _roles(self) -> Iterator[tuple[str, str, str]]:
        """As labels, since a query cannot join on a gauge's value."""
        for policy in self._engine.policies:
            yield policy.name, str(policy.current.number), "stable"
            if canary := policy.canary:
                yield policy.name, str(canary.version.number), "candidate"

    def _of_recording(self) -> Iterator[Metric]:
        stats = self._recorder.stats.copy() if self._recorder else {}
        for name, text in (("episodes", "Episodes written under --record."), ("steps", "The steps of those episodes.")):
            values = {(policy,): getattr(each, name) for policy, each in stats.items()}
            yield _series(CounterMetricFamily, f"playcall_recorded_{name}", text, ["policy"], values)
        yield _series(
            CounterMetricFamily,
            "playcall_dropped_episodes",
            "Episodes that --record did not keep.",
            ["policy", "cause"],
            {(policy, cause.value): count for policy, each in stats.items() for cause, count in each.dropped.items()},
        )


def _series(family: _Family, name: str, text: str, labels: list[str], values: Mapping[Any, float]) -> Metric:
    metric = family(name, text, labels=labels)
    for label_values, value in values.items():
        metric.add_metric(label_values, value)
    return metric


def _histograms(name: str, text: str, by_policy: Mapping[str, Histogram]) -> Metric:
    metric = HistogramMetricFamily(name, text, labels=["policy"])
    for policy, histogram in by_policy.items():
        bounds = [*map(floatToGoString, histogram.bounds), "+Inf"]
        metric.add_metric([policy], list(zip(bounds, accumulate(histogram.counts), strict=True)), histogram.sum)
    return metric
