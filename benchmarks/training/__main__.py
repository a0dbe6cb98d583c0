"""Run it as `python -m benchmarks.training`."""

from benchmarks.options import parse_options
from benchmarks.training.cases import CASES, TRAINERS
from benchmarks.training.race import race
from benchmarks.training.recipes import RECIPES, time_recipe
from benchmarks.training.speed import compare_speeds


def main() -> None:
    races = [f"race-{name}" for name, case in CASES.items() if case.tuned]
    options = parse_options(
        [*(f"speed-{name}" for name in CASES), *(f"recipe-{name}" for name in RECIPES), *races], TRAINERS
    )
    for kind, name in (part.split("-") for part in options.parts):
        if kind == "speed":
            options.record("training", name, compare_speeds(name, "cpu", options.contenders, options.rounds))
        elif kind == "recipe":
            options.record("recipes", name, time_recipe(RECIPES[name], "cpu", options.rounds))
        else:
            options.record("race", name, race(name, options.contenders, options.rounds))


if __name__ == "__main__":
    main()
