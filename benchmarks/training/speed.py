"""Training steps per second, with the same network and hyper-parameters on every side."""

import os
import sys
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import TypeVar

from benchmarks.training.cases import CASES
from benchmarks.workers import PEER_TRAINERS, WorkerProcess, worker

OURS, THEIRS = "benchmarks.training.ours", "benchmarks.training.theirs"
CORES = sorted(os.sched_getaffinity(0))
# A replay buffer fills in the first round, so its updates are not compiled until the second.
_ROUNDS_TO_WARM_UP = 2

Key = TypeVar("Key")


def compare_speeds(
    name: str, device: str, trainers: Collection[str], rounds: int, core_counts: Collection[int] = (1, 2)
) -> dict[str, dict[str, list[float]]]:
    """Returns each round's steps per second, by the number of cores and then by trainer."""
    trainers = [each for each in CASES[name].trainers if each in trainers]
    with ExitStack() as stack:
        sides = {
            (count, trainer): stack.enter_context(_start(trainer, name, device, count))
            for count in core_counts
            for trainer in trainers
        }
        if len(sizes := {side.receive()["weights"] for side in sides.values()}) > 1:
            sys.exit(f"the networks for {name} differ: they have {sizes} weights")
        rates = take_turns(sides, CASES[name].steps, rounds)
    return {str(count): {trainer: rates[count, trainer] for trainer in trainers} for count in core_counts}


def take_turns(sides: Mapping[Key, WorkerProcess], steps: int, rounds: int) -> dict[Key, list[float]]:
    """Returns each side's steps per second, round by round, once all have warmed up."""
    for side in sides.values():
        side.send(_ROUNDS_TO_WARM_UP * steps)
    for side in sides.values():
        side.receive()
    rates: dict[Key, list[float]] = {key: [] for key in sides}
    for _ in range(rounds):
        for key, side in sides.items():
            trained = side.ask(steps)
            rates[key].append(trained["steps"] / trained["seconds"])
    return rates


def _start(trainer: str, name: str, device: str, core_count: int) -> AbstractContextManager[WorkerProcess]:
    """JAX has no setting for its number of threads, so every trainer is limited by the cores that it may run on."""
    cores = CORES[:core_count]
    if trainer == "playcall":
        return worker(OURS, device, name, cores=cores)
    return worker(THEIRS, trainer, "speed", name, device, "0", venv=PEER_TRAINERS, cores=cores)
