"""Run it as `python -m benchmarks.serving`."""

import sys
from typing import Any

from benchmarks.options import BenchmarkOptions, parse_options
from benchmarks.serving.contenders import CONTENDERS, start_contenders
from benchmarks.serving.contest import compare
from benchmarks.serving.in_process import GAMES, compare_with_bare
from benchmarks.serving.workloads import WORKLOADS, Workload


def measure(work: Workload, options: BenchmarkOptions) -> dict[str, Any]:
    def attempt(triton_streams: bool) -> dict[str, Any]:
        with start_contenders(options.contenders, work, triton_streams=triton_streams) as contenders:
            return compare(work, contenders, options)

    # Triton crashes under 64 streams, and now and then under 64 loops on one stream.
    try:
        return attempt(triton_streams=work.clients == 1)
    except ChildProcessError as error:
        if "triton" not in options.contenders:
            raise
        print(f"{error}; trying once more", file=sys.stderr)
        return attempt(triton_streams=work.clients == work.loops == 1)


def main() -> None:
    options = parse_options([*WORKLOADS, *GAMES], CONTENDERS, seconds=1)
    for name in options.parts:
        if name in WORKLOADS:
            options.record("serving", name, measure(WORKLOADS[name], options))
        else:
            options.record("in-process", name, compare_with_bare(GAMES[name], options))


if __name__ == "__main__":
    main()
