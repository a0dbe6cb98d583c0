"""What the drift check costs a server. Run it as `python -m benchmarks.drift.cost`, on Linux.

One server holds copies of a policy with its distributions and without, which take short turns.
"""

import shutil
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

ROUNDS, CALLS, SCRAPES = 100, 100, 50
SCRAPE_SECONDS = 15
_POLICY = ROOT / "server/playcall_server/policies/cartpole-memory.onnx"
# A server looks through its policies in order, so each kind has both an earlier place and a later one.
_NAMES = "a-bare", "b-checked", "c-checked", "d-bare"


def main() -> None:
    observations = np.random.default_rng(0).normal(0, 0.1, (4096, 4)).astype(np.float32)
    with TemporaryDirectory() as folder:
        for name in _NAMES:
            path = Path(shutil.copy(_POLICY, Path(folder, f"{name}.onnx")))
            if "checked" in name:
                trained_on(path, {"": observations}, {"": np.diff(observations, axis=0)})
        with Server(folder) as server, playcall.connect(server.websocket_address) as client:
            idle_scrape = _cpu_seconds(server, lambda: server.probe("/metrics"), SCRAPES)
            for games in (1, 64):
                steps = [partial(client.agents(name, games).step, observations[:games]) for name in _NAMES]
                rounds = np.array([[_cpu_seconds(server, step, CALLS) for step in steps] for _ in range(ROUNDS)])
                bare, checked = rounds[:, [0, 3]].mean(1), rounds[:, [1, 2]].mean(1)
                low, middle, high = np.percentile(checked / bare - 1, [25, 50, 75])
                print(
                    f"{games} at once: {np.median(bare) * 1e6:.0f} µs a call, and {middle:+.1%} with the check", end=" "
                )
                print(f"(quartiles {low:+.1%} and {high:+.1%})")
            added = (_cpu_seconds(server, lambda: server.probe("/metrics"), SCRAPES) - idle_scrape) / 2
            share = added / SCRAPE_SECONDS
            print(f"a scrape: {added * 1000:.1f} ms more, or {share:.3%} of a core every {SCRAPE_SECONDS} s")


def _cpu_seconds(server: Server, call: Callable[[], object], times: int) -> float:
    """The server's, for one call. This clock counts nanoseconds, where the process's own figures count ticks."""
    clock = (~server.process.pid << 3) | 2  # What clock_getcpuclockid gives on Linux.
    began = time.clock_gettime(clock)
    for _ in range(times):
        call()
    return (time.clock_gettime(clock) - began) / times


if __name__ == "__main__":
    main()
