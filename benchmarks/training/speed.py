"""Training steps per second, with the same network and hyper-parameters on both sides."""

import os
import sys
from contextlib import ExitStack
from typing import Any

from benchmarks.training.cases import CASES
from benchmarks.workers import Worker, worker

ROUNDS = 5
OURS, THEIRS = "benchmarks.training.ours", "benchmarks.training.theirs"


def compare_speeds(name: str, device: str) -> dict[str, Any]:
    """After a round to warm up, Stable-Baselines3 keeps whichever number of threads is faster for it."""

    def rate(side: Worker) -> float:
        trained = side.ask(CASES[name].steps)
        return float(trained["steps"] / trained["seconds"])

    with ExitStack() as stack:
        ours = stack.enter_context(worker(OURS, name, device, "0"))
        by_threads = {
            count: stack.enter_context(worker(THEIRS, name, device, "0", str(count), peer=True))
            for count in {1, os.cpu_count() or 1}
        }
        sides = ours, *by_threads.values()
        if len(sizes := {side.receive()["weights"] for side in sides}) > 1:
            sys.exit(f"the networks for {name} differ: they have {sizes} weights")
        for side in sides:
            rate(side)
        threads = max(by_threads, key=lambda count: rate(by_threads[count]))
        rate(ours)
        our_rates, their_rates = zip(*((rate(ours), rate(by_threads[threads])) for _ in range(ROUNDS)), strict=True)
    return {"Playcall": our_rates, "Stable-Baselines3": their_rates, "threads": threads}
