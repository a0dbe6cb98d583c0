"""Run it as `python -m benchmarks.serving`."""

from typing import Any

from benchmarks.options import BenchmarkOptions, parse_options
from benchmarks.serving.contenders import CONTENDERS, start_contenders
from benchmarks.serving.contest import compare
from benchmarks.serving.in_process import GAMES, compare_with_bare
from benchmarks.serving.triton import native_backends
from benchmarks.serving.workloads import WORKLOADS, Workload


def measure(work: Workload, options: BenchmarkOptions) -> dict[str, Any]:
    with start_contenders(options.contenders, work) as contenders:
        found = compare(work, contenders, options)
    if "triton" in found:
        found["triton"]["back_end"] = "ONNX Runtime" if native_backends() else "Python"
    return found


def main() -> None:
    options = parse_options([*WORKLOADS, *GAMES], CONTENDERS, seconds=0.5)
    for name in options.parts:
        if name in WORKLOADS:
            options.record("serving", name, measure(WORKLOADS[name], options))
        else:
            options.record("in-process", name, compare_with_bare(GAMES[name], options))


if __name__ == "__main__":
    main()
