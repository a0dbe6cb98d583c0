"""Everything that Prometheus is told. No label comes from a caller's text."""

from prometheus_client import Counter, Gauge, Histogram

# A step takes a fraction of a millisecond, and the default buckets start at five.
_SECONDS = (0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.033, 0.1, 0.25, 1, 5)
_GAMES = tuple(2**power for power in range(13))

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
