"""Usage: python -m benchmarks.training [speed|race] [CASE]..."""

import os
import sys
from contextlib import ExitStack
from typing import Any

from benchmarks import findings
from benchmarks.training.cases import CASES, Case
from benchmarks.workers import Worker, worker

ROUNDS = 5
_OURS, _THEIRS = "benchmarks.training.ours", "benchmarks.training.theirs"


def speed(name: str) -> None:
    """After a round to warm up, Stable-Baselines3 keeps whichever number of threads is faster for it."""
    case = CASES[name]

    def rate(side: Worker) -> float:
        trained = side.ask(case.steps)
        return float(trained["steps"] / trained["seconds"])

    with ExitStack() as stack:
        ours = stack.enter_context(worker(_OURS, name))
        by_threads = {
            n: stack.enter_context(worker(_THEIRS, name, str(n), peer=True)) for n in {1, os.cpu_count() or 1}
        }
        sides = ours, *by_threads.values()
        if len(sizes := {side.receive()["weights"] for side in sides}) > 1:
            sys.exit(f"the networks for {name} differ: they have {sizes} weights")
        for side in sides:
            rate(side)
        threads = max(by_threads, key=lambda count: rate(by_threads[count]))
        rate(ours)
        our_rates, their_rates = zip(*((rate(ours), rate(by_threads[threads])) for _ in range(ROUNDS)), strict=True)
    findings.keep("training", name, {"Playcall": our_rates, "Stable-Baselines3": their_rates, "threads": threads})


def race(name: str) -> None:
    """Each side with its own tuned recipe. They take turns, and the clock stops while they are evaluated."""
    case = CASES[name]
    if not case.tuned:
        return
    threads = str(findings.load().get("training", {}).get(name, {}).get("threads", 1))
    with worker(_OURS, name, "tuned") as ours, worker(_THEIRS, name, threads, peer=True) as theirs:
        sides = {"Playcall": ours, "Stable-Baselines3": theirs}
        runs = {title: {"steps": 0, "seconds": 0.0, "best": -1e9} | side.receive() for title, side in sides.items()}
        while racing := [title for title, run in runs.items() if _goes_on(run, case)]:
            for title in racing:
                run, trained = runs[title], sides[title].ask(case.evaluate_every)
                run |= {key: run[key] + trained[key] for key in trained}
                run["best"] = max(run["best"], sides[title].ask("evaluate"))
    findings.keep("race", name, runs)


def _goes_on(run: dict[str, Any], case: Case) -> bool:
    return bool(run["best"] < case.score and run["steps"] + case.evaluate_every < run["most_steps"])


def main(arguments: list[str]) -> None:
    parts = {"speed": speed, "race": race}
    if unknown := set(arguments) - parts.keys() - CASES.keys():
        sys.exit(f"{', '.join(unknown)}: choose among {', '.join(parts | CASES)}")
    for part in [each for each in parts if each in arguments] or parts:
        for name in [each for each in CASES if each in arguments] or CASES:
            parts[part](name)


if __name__ == "__main__":
    main(sys.argv[1:])
