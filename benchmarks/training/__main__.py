"""Usage: python -m benchmarks.training [speed|race] [CASE]..."""

import sys
from typing import Any

from benchmarks import findings
from benchmarks.training.cases import CASES, Case
from benchmarks.training.speed import OURS, THEIRS, compare_speeds
from benchmarks.workers import worker


def speed(name: str) -> None:
    findings.keep("training", name, compare_speeds(name, "cpu"))


def race(name: str) -> None:
    """Each side with its own tuned recipe. They take turns, and the clock stops while they are evaluated."""
    case = CASES[name]
    if not case.tuned:
        return
    threads = str(findings.load().get("training", {}).get(name, {}).get("threads", 1))
    with worker(OURS, name, "cpu", "tuned") as ours, worker(THEIRS, name, "cpu", threads, peer=True) as theirs:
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
