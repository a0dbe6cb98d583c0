"""The comparisons' kept measurements, and the tables that they make. Several processes may keep results at once."""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.scores.comparisons.harness import Comparison, Measurement, Seeds, Verdict
from benchmarks.tables import write_table
from playcall.formats.files import written_atomically

SCORED_SEEDS = (0, 1, 2)
_FILE = Path(__file__).with_name("results.json")


def kept(comparison: Comparison, arm: str) -> dict[int, Measurement]:
    """By seed. Empty if the arm has changed since it was measured."""
    entry = _read().get(f"{comparison.name}/{arm}", {})
    seeds = entry["seeds"] if entry.get("digest") == comparison.digest(arm) else {}
    return {int(seed): Measurement(**found) for seed, found in sorted(seeds.items())}


def keep(comparison: Comparison, arm: str, seeds: dict[int, Measurement], *, replace: bool = False) -> None:
    with _locked():
        seeds = seeds if replace else kept(comparison, arm) | seeds
        entry = {"digest": comparison.digest(arm), "seeds": {str(seed): asdict(each) for seed, each in seeds.items()}}
        entries = _read() | {f"{comparison.name}/{arm}": entry}
        lines = [f"{json.dumps(name)}: {json.dumps(entries[name], sort_keys=True)}" for name in sorted(entries)]
        with written_atomically(_FILE) as file:
            file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def verdict(comparison: Comparison) -> Verdict | None:
    """None until every arm has all of its seeds."""
    arms = {arm: Seeds(list(kept(comparison, arm).values())) for arm in comparison.arms}
    return comparison.judge(arms) if all(len(seeds.each) == len(SCORED_SEEDS) for seeds in arms.values()) else None


def write_tables(comparisons: Iterable[Comparison]) -> None:
    with _locked():
        goals, arms = [], []
        for each in comparisons:
            judged = verdict(each)
            found = (judged.found, "Yes" if judged.met else "No") if judged else ("not run", "")
            goals.append((f"`{each.name}`", each.game, each.goal, *found))
            arms += [_row(each, arm) for arm in each.arms]
        write_table("scores.md", ("Comparison", "Game", "Goal", "Measured", "Met"), goals)
        write_table("scores.md", ("Comparison", "Arm", "Score", "Each seed", "Steps", "Also"), arms)


def _row(comparison: Comparison, arm: str) -> tuple[str, ...]:
    seeds = Seeds(list(kept(comparison, arm).values()))
    if not seeds.each:
        return f"`{comparison.name}`", arm, "not run", "", "", ""
    scores = ", ".join(f"{seed.score:.4g}" for seed in seeds.each)
    if not_run := len(SCORED_SEEDS) - len(seeds.each):
        scores += f"; {not_run} more not run"
    steps = f"{median(seed.steps for seed in seeds.each):,.0f}"
    also = ", ".join(f"{name} {seeds.also(name):.4g}" for name in seeds.each[0].also)
    return f"`{comparison.name}`", arm, f"{seeds.score:.4g}", scores, steps, also


def _read() -> dict[str, Any]:
    return json.loads(_FILE.read_text()) if _FILE.exists() else {}


@contextmanager
def _locked() -> Iterator[None]:
    """The lock is on the folder, because the file is replaced whenever it is written."""
    folder = os.open(_FILE.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
