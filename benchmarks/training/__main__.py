"""Run it as `python -m benchmarks.training`."""

from benchmarks import findings
from benchmarks.options import parse_options
from benchmarks.training.cases import CASES
from benchmarks.training.gains import GAINS, measure_gain
from benchmarks.training.race import race
from benchmarks.training.speed import TRAINERS, compare_speeds


def main() -> None:
    races = [f"race-{name}" for name, case in CASES.items() if case.tuned]
    options = parse_options(
        [*(f"speed-{name}" for name in CASES), *(f"gain-{name}" for name in GAINS), *races], TRAINERS
    )
    for kind, name in (part.split("-") for part in options.parts):
        if kind == "speed":
            options.record("training", name, compare_speeds(name, "cpu", options.contenders, options.rounds))
        elif kind == "gain":
            options.record("gain", name, measure_gain(name, options.rounds))
        else:
            threads = findings.load().get("training", {}).get(name, {}).get("threads", 1)
            options.record("race", name, race(name, threads))


if __name__ == "__main__":
    main()
