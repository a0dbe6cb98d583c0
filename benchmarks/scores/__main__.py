"""Usage: python -m benchmarks.scores [PATTERN]...  Results are kept in results.json until their recipe changes."""

import sys
from fnmatch import filter as matching
from pathlib import Path

from benchmarks.scores import results
from benchmarks.scores.goals import GOALS, Goal
from benchmarks.scores.measure import measure, measure_baselines
from playcall_trainer.runs.storage.folder import RunFolder

RUNS = Path(__file__).parents[2] / "runs" / "scores"


def complete(goal: Goal) -> None:
    """Measures what the goal still lacks, saving after each seed."""
    result = results.load()[goal.name]
    if result.baselines is None:
        result.baselines = measure_baselines(goal)
        results.keep(goal.name, result)
    while result.seeds_missing(goal):
        seed = len(result.seeds)
        result.seeds.append(measure(goal, seed, RunFolder(RUNS / goal.name / str(seed))))
        print(goal.name, f"seed {seed}:", result.seeds[-1], flush=True)
        results.keep(goal.name, result)
    if goal.sooner_than:
        complete(GOALS[goal.sooner_than])


def main(patterns: list[str]) -> None:
    chosen: dict[str, Goal] = {}
    for pattern in patterns or ["*"]:
        if not (names := matching(GOALS, pattern)):
            sys.exit(f'no recipe with a goal matches "{pattern}"')
        chosen |= {name: GOALS[name] for name in names}
    try:
        for goal in chosen.values():
            complete(goal)
    finally:
        results.write_tables()
    measured = results.load()
    shortfalls = {name: " and ".join(results.shortfalls(goal, measured)) for name, goal in chosen.items()}
    if missed := [f"{name} misses its goal on {parts}" for name, parts in shortfalls.items() if parts]:
        sys.exit("\n".join([*missed, "The goals are in benchmarks/scores/goals.py."]))


if __name__ == "__main__":
    main(sys.argv[1:])
