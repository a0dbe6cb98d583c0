"""Usage: python -m benchmarks.training [speed|race] [CASE]..."""

import sys

from benchmarks import findings
from benchmarks.training.cases import CASES
from benchmarks.training.race import race
from benchmarks.training.speed import compare_speeds

_PARTS = "speed", "race"


def main(arguments: list[str]) -> None:
    if unknown := set(arguments) - {*_PARTS, *CASES}:
        sys.exit(f"{', '.join(unknown)}: choose among {', '.join([*_PARTS, *CASES])}")
    parts, names = ([each for each in choices if each in arguments] or choices for choices in (_PARTS, list(CASES)))
    if "speed" in parts:
        for name in names:
            findings.keep("training", name, compare_speeds(name, "cpu"))
    if "race" in parts:
        for name in (name for name in names if CASES[name].tuned):
            threads = findings.load().get("training", {}).get(name, {}).get("threads", 1)
            findings.keep("race", name, race(name, threads))


if __name__ == "__main__":
    main(sys.argv[1:])
