"""Measures the comparisons that have no current result, all in this process, and rewrites their tables."""

import argparse
import importlib
import pkgutil
import shutil
import sys
import time
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from benchmarks.scores.comparisons import cases, results
from benchmarks.scores.comparisons.harness import Comparison, Measurement, Trial
from playcall_trainer.recipe.files import parse_assignments

RUNS = Path(__file__).parents[3] / "runs" / "comparisons"


def all_comparisons() -> list[Comparison]:
    modules = [
        importlib.import_module(each.name) for each in pkgutil.iter_modules(cases.__path__, f"{cases.__name__}.")
    ]
    return [comparison for module in modules for comparison in module.COMPARISONS]


def measure(comparison: Comparison, arm: str, seed: int, changes: dict[str, Any]) -> Measurement:
    folder, began = RUNS / comparison.name / arm / str(seed), time.monotonic()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    trial = Trial(comparison.arms[arm].recipe, seed, changes.get("steps", comparison.steps), folder, changes)
    found = comparison.arms[arm].run(trial)
    curve = " ".join(f"{score:.3g}" for _, score in found.curve)
    took = f"{found.steps:,} steps and {time.monotonic() - began:.0f} s"
    print(f"{comparison.name}/{arm}, seed {seed}: {found.score:.4g} in {took}; {curve}", found.also or "", flush=True)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scores.comparisons", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="COMPARISON[/ARM]", help="* stands for any text")
    parser.add_argument("--again", action="store_true", help="forget the kept results of these arms first")
    parser.add_argument("--tune", type=int, nargs="+", metavar="SEED", help="run these seeds, and keep nothing")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="with --tune, change a key")
    options, comparisons = parser.parse_args(), all_comparisons()
    if options.set and not options.tune:
        parser.error("--set goes with --tune")
    chosen = []
    for pattern in options.patterns:
        full = pattern if "/" in pattern else f"{pattern}/*"
        if not (
            arms := [(each, arm) for each in comparisons for arm in each.arms if fnmatch(f"{each.name}/{arm}", full)]
        ):
            parser.error(f'no comparison matches "{pattern}"')
        chosen += arms

    for comparison, arm in chosen:
        for seed in options.tune or ():
            measure(comparison, arm, seed, parse_assignments(options.set))
    if options.tune:
        return
    try:
        for comparison, arm in chosen:
            if options.again:
                results.keep(comparison, arm, {}, replace=True)
            for seed in results.SCORED_SEEDS:
                if seed not in results.kept(comparison, arm):
                    results.keep(comparison, arm, {seed: measure(comparison, arm, seed, {})})
    finally:
        results.write_tables(comparisons)
    verdicts = {comparison.name: results.verdict(comparison) for comparison, _ in chosen}
    if missed := [f"{name} misses its goal: {each.found}" for name, each in verdicts.items() if each and not each.met]:
        sys.exit("\n".join(missed))


if __name__ == "__main__":
    main()
