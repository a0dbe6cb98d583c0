"""Usage: python -m benchmarks.scores [PATTERN]...  Results are kept in results.json until their recipe changes."""

import hashlib
import json
import re
import sys
from fnmatch import fnmatch
from pathlib import Path
from statistics import median
from typing import TypedDict

from benchmarks.scores.goals import GOALS, Goal
from benchmarks.scores.measure import Measured, baselines, measure
from playcall_trainer.files import written_atomically
from playcall_trainer.runs.folder import RunFolder
from playcall_trainer.runs.recipe_files import find_recipe, load_recipe, read_document

ROOT = Path(__file__).parents[2]
RESULTS = Path(__file__).with_name("results.json")
PAGE = ROOT / "docs" / "agents.md"
QUICK_SECONDS = 180
"""A recipe that trains faster than this gets three seeds."""


class Result(TypedDict):
    recipe_digest: str
    seeds: list[Measured]


def recipe_digest(goal: Goal) -> str:
    document = read_document(find_recipe(goal.recipe)) | {"description": goal.assignments}
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:12]


def kept_results() -> dict[str, Result]:
    """Those whose recipe is still the same."""
    kept: dict[str, Result] = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    return {g.name: kept[g.name] for g in GOALS if g.name in kept and kept[g.name]["recipe_digest"] == recipe_digest(g)}


def is_complete(seeds: list[Measured]) -> bool:
    return len(seeds) >= 3 or (bool(seeds) and seeds[0]["seconds"] >= QUICK_SECONDS)


def table(results: dict[str, Result]) -> str:
    lines = ["| Recipe | Target | Score | Each seed | Steps | Seconds | Reference |", "|---" * 7 + "|"]
    for goal in GOALS:
        game = load_recipe(goal.recipe).evaluation_game
        cells = ["not run", "", "", ""]
        if goal.name in results and is_complete(results[goal.name]["seeds"]):
            seeds = results[goal.name]["seeds"]
            score = median(seed["score"] for seed in seeds)
            cells = [
                f"**{score:g}**" if goal.is_met_by(score) else f"{score:g}, missed",
                ", ".join(f"{seed['score']:g}" for seed in seeds),
                f"{median(seed['steps'] for seed in seeds):,.0f}",
                f"{median(seed['seconds'] for seed in seeds):,.0f}",
            ]
        name = f"`{goal.recipe}`" + (" with no memory" if goal.without_memory else "")
        target = ("under " if goal.without_memory else "") + f"{goal.target:g}"
        reference = baselines(game) if game and game.id.startswith("playcall/") else goal.reference
        lines.append("| " + " | ".join([name, target, *cells, reference]) + " |")
    return "\n".join(lines)


def score(goal: Goal) -> bool:
    """Measures the seeds that the goal still lacks, saving after each, and says whether it is met."""
    result = kept_results().get(goal.name, Result(recipe_digest=recipe_digest(goal), seeds=[]))
    seeds = result["seeds"]
    while not is_complete(seeds):
        recipe = load_recipe(goal.recipe, [*goal.assignments, f"seed={len(seeds)}"])
        seeds.append(measure(recipe, RunFolder(ROOT / "runs" / "scores" / goal.name / str(recipe.seed))))
        print(goal.name, f"seed {recipe.seed}:", seeds[-1], flush=True)
        with written_atomically(RESULTS) as file:
            file.write(json.dumps(kept_results() | {goal.name: result}, indent=1, sort_keys=True).encode() + b"\n")
    return goal.is_met_by(median(seed["score"] for seed in seeds))


def main(patterns: list[str]) -> None:
    chosen: dict[str, Goal] = {}
    for pattern in patterns or ["*"]:
        matches = {goal.name: goal for goal in GOALS if fnmatch(goal.name, pattern)}
        if not matches:
            sys.exit(f'no recipe with a target matches "{pattern}"')
        chosen |= matches
    try:
        missed = [name for name, goal in chosen.items() if not score(goal)]
    finally:
        PAGE.write_text(re.sub(r"\| Recipe \| Target .*(\n\|.*)*", table(kept_results()), PAGE.read_text()))
    if missed:
        sys.exit(f"missed: {', '.join(missed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
