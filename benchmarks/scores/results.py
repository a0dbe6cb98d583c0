"""The scores measured so far, kept until their recipe changes, and the tables that they make."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median

from benchmarks.scores.goals import CORE, GOALS, MULTI_AGENT, REMOTE, RESEARCH, TUNED_ON, Goal, OfScripted, Under
from benchmarks.scores.studies import Findings
from benchmarks.tables import write_table
from playcall.formats.files import written_atomically
from playcall_trainer.recipe.files import find_recipe, read_document

_FILE = Path(__file__).with_name("results.json")
_MANY_SEEDS, _MAY_MISS = 10, 1
_COLUMNS = "Score", "Each seed", "Steps", "Seconds", "Tuned on", "For comparison"


@dataclass
class Result:
    recipe_digest: str
    seeds: list[Findings] = field(default_factory=list)
    baselines: Findings | None = None

    def seeds_needed(self, goal: Goal) -> int:
        """Depends on the seconds that the first three seeds took, so later seeds cannot change it."""
        seconds = median(seed["seconds"] for seed in self.seeds[:3]) if self.seeds else 0
        return _MANY_SEEDS if seconds < 30 and goal.target is not None else 3 if seconds < 180 else 1

    def seeds_missing(self, goal: Goal) -> int:
        return max(self.seeds_needed(goal) - len(self.seeds), 0)

    def median(self, name: str) -> float:
        return median(seed[name] for seed in self.seeds)


def load() -> dict[str, Result]:
    """Gives a result for every goal. It is empty if the recipe has changed since it was measured."""
    kept = json.loads(_FILE.read_text()) if _FILE.exists() else {}
    digests = {name: _digest(goal) for name, goal in GOALS.items()}
    return {
        name: Result(**kept[name]) if kept.get(name, {}).get("recipe_digest") == digest else Result(digest)
        for name, digest in digests.items()
    }


def keep(name: str, result: Result) -> None:
    begun = {name: asdict(each) for name, each in (load() | {name: result}).items() if each.seeds}
    with written_atomically(_FILE) as file:
        file.write(json.dumps(begun, indent=1, sort_keys=True).encode() + b"\n")


def shortfalls(goal: Goal, results: dict[str, Result]) -> list[str]:
    """Names each part of its goal that a recipe misses, judged on the seeds that have been run."""
    result = results[goal.name]
    targets = goal.also | ({} if goal.target is None else {"score": _target(goal, result)})
    missed = [name for name, target in targets.items() if _misses(result.median(name), target)]
    if "score" in targets and "score" not in missed and result.seeds_needed(goal) == _MANY_SEEDS:
        failures = sum(_misses(seed["score"], targets["score"]) for seed in result.seeds)
        missed += [f"{failures} seeds"] * (failures > _MAY_MISS)
    if goal.sooner_than:
        other = results[goal.sooner_than]
        if not (other.seeds and result.median("steps") < other.median("steps")):
            missed.append("steps")
    return missed


def _misses(value: float, target: float) -> bool:
    return (value < target) != isinstance(target, Under)


def write_tables() -> None:
    results = load()
    tables = {"Core": CORE, "Research": RESEARCH, "Remote": REMOTE, "Multi-agent": MULTI_AGENT}
    for kind, goals in tables.items():
        write_table("scores.md", (f"{kind} recipe", *_COLUMNS), (_row(goal, results[goal.name]) for goal in goals))


def _row(goal: Goal, result: Result) -> tuple[str, ...]:
    name = f"`{goal.source}`" + (f" {goal.variant.label}" if goal.variant else "")
    if not result.seeds:
        return name, "not run", "", "", "", "", goal.reference
    found = {key: result.median(key) for key in result.seeds[0] if key not in ("score", "steps", "seconds")}
    beside = ", ".join(f"{key} {value:g}" for key, value in (found | (result.baselines or {})).items())
    seeds = ", ".join(f"{seed['score']:g}" for seed in result.seeds)
    if not_run := result.seeds_missing(goal):
        seeds += f"; {not_run} more not run"
    cost = f"{result.median('steps'):,.0f}", f"{result.median('seconds'):,.0f}"
    return name, f"{result.median('score'):g}", seeds, *cost, TUNED_ON.get(goal.source, ""), goal.reference or beside


def _target(goal: Goal, result: Result) -> float:
    assert goal.target is not None
    return goal.target * (result.baselines or {})["scripted"] if isinstance(goal.target, OfScripted) else goal.target


def _digest(goal: Goal) -> str:
    document = read_document(find_recipe(goal.source)) | {"description": goal.assignments}
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:12]
