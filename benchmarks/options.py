"""The command line that the benchmarks share."""

import argparse
from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatch
from typing import Any

from benchmarks import findings


@dataclass(frozen=True)
class BenchmarkOptions:
    parts: list[str]
    contenders: list[str]
    rounds: int
    seconds: float
    keep: bool

    def record(self, section: str, name: str, found: Any) -> None:
        findings.record(section, name, found, keep=self.keep)


def parse_options(parts: Collection[str], contenders: Collection[str], seconds: float = 0) -> BenchmarkOptions:
    """`seconds` is the default length of a round. Without it, a round is a number of steps."""
    parser = argparse.ArgumentParser()
    parser.add_argument("patterns", nargs="*", metavar="PART", help=f"names or patterns among {', '.join(parts)}")
    parser.add_argument("--only", nargs="+", choices=contenders, default=contenders, help="the contenders to measure")
    parser.add_argument("--rounds", type=int, default=5)
    if seconds:
        parser.add_argument("--seconds", type=float, default=seconds, help="the length of a round")
    parser.add_argument("--keep", action="store_true", help="write the results to findings.json, for the report")
    given = parser.parse_args(namespace=argparse.Namespace(seconds=seconds))
    for pattern in given.patterns:
        if not any(fnmatch(part, pattern) for part in parts):
            parser.error(f'"{pattern}" matches none of {", ".join(parts)}')
    if given.rounds < 1 or (seconds and not given.seconds > 0):
        parser.error("--rounds and --seconds must be above zero")
    chosen = [part for part in parts if any(fnmatch(part, pattern) for pattern in given.patterns or ["*"])]
    return BenchmarkOptions(chosen, list(given.only), given.rounds, given.seconds, given.keep)
