"""Training steps per second, with the same network and hyper-parameters on every side."""

import os
import sys
from collections.abc import Collection
from contextlib import ExitStack
from typing import Any

from benchmarks.training.cases import CASES
from benchmarks.workers import RELEASE, WorkerProcess, first_release, worker

TRAINERS = {"playcall": "Playcall", "release": "First release", "sb3": "Stable-Baselines3"}
OURS, THEIRS = "benchmarks.training.ours", "benchmarks.training.theirs"


def compare_speeds(name: str, device: str, trainers: Collection[str], rounds: int) -> dict[str, Any]:
    """After a round to warm up, Stable-Baselines3 keeps whichever number of threads is faster for it."""

    def rate(side: WorkerProcess) -> float:
        trained = side.ask(CASES[name].steps)
        return float(trained["steps"] / trained["seconds"])

    with ExitStack() as stack:
        start, sides = stack.enter_context, {}
        if "playcall" in trainers:
            sides["playcall"] = start(worker(OURS, name, device, "0"))
        if "release" in trainers:
            # From its own folder, because this worker calls the trainer's internals.
            sides["release"] = start(worker(OURS, name, device, "0", env=first_release(), cwd=RELEASE))
        counts = {1, os.cpu_count() or 1} if "sb3" in trainers else ()
        by_threads = {count: start(worker(THEIRS, name, device, "0", str(count), peer=True)) for count in counts}
        everyone = *sides.values(), *by_threads.values()
        if len(sizes := {side.receive()["weights"] for side in everyone}) > 1:
            sys.exit(f"the networks for {name} differ: they have {sizes} weights")
        for side in everyone:
            rate(side)
        for side in sides.values():
            rate(side)
        found: dict[str, Any] = {}
        if by_threads:
            found["threads"] = max(by_threads, key=lambda count: rate(by_threads[count]))
            sides["sb3"] = by_threads[found["threads"]]
        for _ in range(rounds):
            for trainer, side in sides.items():
                found.setdefault(trainer, []).append(rate(side))
    return found
