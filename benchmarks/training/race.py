"""The time that each trainer takes to reach a score, with its own tuned recipe."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

from benchmarks.training.cases import CASES
from benchmarks.training.speed import CORES, OURS, THEIRS
from benchmarks.workers import PEER_TRAINERS, worker

Run = dict[str, Any]


def race(name: str, trainers: Collection[str], seeds: int) -> dict[str, list[Run]]:
    """Each run has one core to itself, and two go on at a time."""
    trainers = [each for each in CASES[name].trainers if each in trainers]
    free: SimpleQueue[int] = SimpleQueue()
    for core in CORES[:2]:
        free.put(core)

    def on_a_free_core(trainer: str, seed: int) -> Run:
        core = free.get()
        try:
            return train_to_score(name, trainer, seed, core)
        finally:
            free.put(core)

    with ThreadPoolExecutor(free.qsize()) as pool:
        runs = [{each: pool.submit(on_a_free_core, each, seed) for each in trainers} for seed in range(seeds)]
    return {trainer: [each[trainer].result() for each in runs] for trainer in trainers}


def train_to_score(name: str, trainer: str, seed: int, core: int) -> Run:
    """The clock counts compiling, and stops during evaluation. A run that uses up its steps has not reached it."""
    case = CASES[name]
    if trainer == "playcall":
        started = worker(OURS, "cpu", case.tuned, f"seed={seed}", cores=[core])
    else:
        started = worker(THEIRS, trainer, "race", name, "cpu", str(seed), venv=PEER_TRAINERS, cores=[core])
    steps, seconds, reached = 0, 0.0, False
    with started as side:
        most_steps = side.receive()["most_steps"]
        while not reached and steps + case.evaluate_every < most_steps:
            trained = side.ask(case.evaluate_every)
            steps, seconds = steps + trained["steps"], seconds + trained["seconds"]
            reached = side.ask("evaluate") >= case.score
    return {"steps": steps, "seconds": seconds, "reached": reached}
