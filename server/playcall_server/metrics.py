"""Everything that Prometheus is told. No label comes from a caller's text."""

from enum import StrEnum

from grpc import StatusCode
from prometheus_client import Counter, Gauge, Histogram

from playcall.formats.reasons import STATUS_CODES

# A step takes a fraction of a millisecond, and the default buckets start at five.
_SECONDS = (0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.033, 0.1, 0.25, 1, 5)
_GAMES = tuple(2**power for power in range(13))
# A freed version's last counts have yet to be scraped, so its series outlive it for a few releases.
_FREED_VERSIONS_KEPT = 5

STEPS = Counter("playcall_steps", "Actions chosen, without repeats and replays.", ["policy", "version"])
OPEN_GAMES = Gauge("playcall_open_games", "Games that are open now.", ["policy"])
EXPIRED_GAMES = Counter("playcall_expired_games", "Games closed for being idle.", ["policy"])
BATCH_SIZE = Histogram("playcall_batch_size", "Games in one run of a model.", ["policy"], buckets=_GAMES)
MODEL_SECONDS = Histogram("playcall_model_seconds", "Time that one run of a model took.", ["policy"], buckets=_SECONDS)
LATENCY = Histogram(
    "playcall_latency_seconds", "Time from queueing a Step or Act to its answer.", ["policy"], buckets=_SECONDS
)
ERRORS = Counter("playcall_errors", "Failed calls, by gRPC status code.", ["code"])
LOAD_FAILURES = Counter("playcall_load_failures", "Policy files that were passed over.", ["policy"])
EPISODES = Counter("playcall_episodes", "Episodes that games finished.", ["policy", "version"])
# A gauge, because returns can be negative.
EPISODE_RETURNS = Gauge("playcall_episode_returns", "The sum of those episodes' returns.", ["policy", "version"])
CURRENT_VERSION = Gauge("playcall_current_version", "The version that new episodes play.", ["policy"])
MAX_GAMES = Gauge("playcall_max_games", "The most games that may be open at once.")
DRAINING = Gauge("playcall_draining", "1 while the server waits for its games to leave.")
RECORDED_EPISODES = Counter("playcall_recorded_episodes", "Episodes written under --record.", ["policy"])
RECORDED_STEPS = Counter("playcall_recorded_steps", "The steps of those episodes.", ["policy"])
DROPPED_EPISODES = Counter("playcall_dropped_episodes", "Episodes that --record did not keep.", ["policy", "cause"])

# A series that is born at 1 shows no increase, so an alert would miss the first error.
for _code in (*STATUS_CODES, StatusCode.UNAUTHENTICATED):
    ERRORS.labels(_code.name)

# Each policy's version numbers that have series, from the least recently loaded on.
_numbers_with_series: dict[str, dict[int, None]] = {}


class Drop(StrEnum):
    """Why an episode was not recorded."""

    PARTIAL = "partial"
    ABANDONED = "abandoned"
    MEMORY = "memory"
    BACKLOG = "backlog"
    DISK = "disk"


class VersionSeries:
    def __init__(self, policy: str, number: int) -> None:
        self.steps = STEPS.labels(policy, number)
        self.episodes = EPISODES.labels(policy, number)
        self.episode_returns = EPISODE_RETURNS.labels(policy, number)
        self.batch_size = BATCH_SIZE.labels(policy)
        self.model_seconds = MODEL_SECONDS.labels(policy)
        numbers = _numbers_with_series.setdefault(policy, {})
        numbers[number] = numbers.pop(number, None)


def forget_old_versions(policy: str, loaded: set[int]) -> None:
    freed = [number for number in _numbers_with_series[policy] if number not in loaded]
    for number in freed[:-_FREED_VERSIONS_KEPT]:
        del _numbers_with_series[policy][number]
        _forget_version(policy, number)


def forget_policy(policy: str) -> None:
    for number in _numbers_with_series.pop(policy):
        _forget_version(policy, number)
    for metric in (OPEN_GAMES, EXPIRED_GAMES, BATCH_SIZE, MODEL_SECONDS, LATENCY, LOAD_FAILURES, CURRENT_VERSION):
        metric.remove(policy)


def _forget_version(policy: str, number: int) -> None:
    for metric in (STEPS, EPISODES, EPISODE_RETURNS):
        metric.remove(policy, number)
