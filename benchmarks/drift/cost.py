"""What the drift check costs a server. Run it as `python -m benchmarks.drift.cost`, on Linux.

One server holds a policy twice, once with its distributions and once without, and the two take short turns.
"""

import shutil
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import playcall
from benchmarks.workers import ROOT
from tests.support.distributions import trained_on
from tests.support.servers import Server

ROUNDS, CALLS, SCRAPES = 150, 100, 50
SCRAPE_SECONDS = 15


def main() -> None:
    random = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        bare, checked = (Path(folder, f"{name}.onnx") for name in ("bare", "checked"))
        for path in (bare, checked):
            shutil.copy(ROOT / "server/playcall_server/policies/cartpole-memory.onnx", path)
        trained_on(checked, {"": random.normal(0, 0.1, (4096, 4))})
        with Server(folder) as server, playcall.connect(server.websocket_address) as client:
            idle_scrape = _cpu_seconds(server, lambda: server.probe("/metrics"), SCRAPES)
            for games in (1, 64):
                observations = random.normal(0, 0.1, (games, 4)).astype(np.float32)
                with client.agents("bare", games) as without, client.agents("checked", games) as with_check:
                    steps = [partial(agents.step, observations) for agents in (without, with_check)]
                    rounds = [[_cpu_seconds(server, step, CALLS) for step in steps] for _ in range(ROUNDS)]
                added = sorted(second / first - 1 for first, second in rounds)
                base, (low, middle, high) = statistics.median(first for first, _ in rounds), statistics.quantiles(added)
                print(f"{games} at once: {base * 1e6:.0f} µs a call, and {middle:+.1%} with the check", end=" ")
                print(f"(quartiles {low:+.1%} and {high:+.1%})")
            added_to_scrape = _cpu_seconds(server, lambda: server.probe("/metrics"), SCRAPES) - idle_scrape
            share = added_to_scrape / SCRAPE_SECONDS
            print(f"a scrape: {added_to_scrape * 1000:.1f} ms more, or {share:.3%} of a core every {SCRAPE_SECONDS} s")


def _cpu_seconds(server: Server, call: Callable[[], object], times: int) -> float:
    """The server's, for one call. This clock counts nanoseconds, where the process's own figures count ticks."""
    clock = (~server.process.pid << 3) | 2  # What clock_getcpuclockid gives on Linux.
    began = time.clock_gettime(clock)
    for _ in range(times):
        call()
    return (time.clock_gettime(clock) - began) / times


if __name__ == "__main__":
    main()
