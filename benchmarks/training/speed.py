"""Training steps per second, with the same network and hyper-parameters on every side."""

import os
import sys
from collections.abc import Collection
from contextlib import ExitStack
from typing import Any

from benchmarks.training.cases import CASES
from benchmarks.workers import WorkerProcess, worker

TRAINERS = {"playcall": "Playcall", "sb3": "Stable-Baselines3"}
OURS, THEIRS = "benchmarks.training.ours", "benchmarks.training.theirs"


def steps_per_second(side: WorkerProcess, steps: int) -> float:
    trained = side.ask(steps)
    return float(trained["steps"] / trained["seconds"])


def compare_speeds(name: str, device: str, trainers: Collection[str], rounds: int) -> dict[str, Any]:
    """After a round to warm up, Stable-Baselines3 keeps whichever number of threads is faster for it."""
    steps = CASES[name].steps
    with ExitStack() as stack:
        start, sides = stack.enter_context, {}
        if "playcall" in trainers:
            sides["playcall"] = start(worker(OURS, device, name))
        counts = {1, os.cpu_count() or 1} if "sb3" in trainers else ()
        by_threads = {count: start(worker(THEIRS, name, device, "0", str(count), peer=True)) for count in counts}
        everyone = *sides.values(), *by_threads.values()
        if len(sizes := {side.receive()["weights"] for side in everyone}) > 1:
            sys.exit(f"the networks for {name} differ: they have {sizes} weights")
        for side in everyone:
            steps_per_second(side, steps)
        for side in sides.values():
            steps_per_second(side, steps)
        found: dict[str, Any] = {}
        if by_threads:
            found["threads"] = max(by_threads, key=lambda count: steps_per_second(by_threads[count], steps))
            sides["sb3"] = by_threads[found["threads"]]
        for _ in range(rounds):
            for trainer, side in sides.items():
                found.setdefault(trainer, []).append(steps_per_second(side, steps))
    return found
