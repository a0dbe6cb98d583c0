"""The time that each side takes to reach a score, with its own tuned recipe."""

from typing import Any

from benchmarks.training.cases import CASES, Case
from benchmarks.training.speed import OURS, THEIRS
from benchmarks.workers import worker

SEEDS = 3


def race(name: str, threads: int) -> dict[str, list[dict[str, Any]]]:
    """`threads` are those of Stable-Baselines3."""
    runs = [_race_once(name, threads, seed) for seed in range(SEEDS)]
    return {side: [run[side] for run in runs] for side in runs[0]}


def _race_once(name: str, threads: int, seed: int) -> dict[str, dict[str, Any]]:
    """The sides take turns, and the clock stops while they are evaluated."""
    case = CASES[name]
    with (
        worker(OURS, "cpu", case.tuned, f"seed={seed}") as ours,
        worker(THEIRS, name, "cpu", str(seed), str(threads), peer=True) as theirs,
    ):
        sides = {"playcall": ours, "sb3": theirs}
        runs = {title: {"steps": 0, "seconds": 0.0, "best": -1e9} | side.receive() for title, side in sides.items()}
        while racing := [title for title, run in runs.items() if _unfinished(run, case)]:
            for title in racing:
                run, trained = runs[title], sides[title].ask(case.evaluate_every)
                run |= {key: run[key] + trained[key] for key in trained}
                run["best"] = max(run["best"], sides[title].ask("evaluate"))
    return runs


def _unfinished(run: dict[str, Any], case: Case) -> bool:
    return bool(run["best"] < case.score and run["steps"] + case.evaluate_every < run["most_steps"])
