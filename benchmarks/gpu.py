"""Serving on CUDA beside the CPU, and training on CUDA. Run it as `python -m benchmarks.gpu`."""

from benchmarks.options import parse_options
from benchmarks.serving.contenders import start_contenders
from benchmarks.serving.contest import compare
from benchmarks.serving.workloads import WORKLOADS
from benchmarks.training.cases import CASES
from benchmarks.training.speed import compare_speeds

_WORKLOADS = "small-lone", "small-vectors", "atari-loops", "atari-vectors"


def main() -> None:
    options = parse_options([*_WORKLOADS, *CASES], ["playcall", "sb3"], seconds=1)
    for name in options.parts:
        if name in CASES:
            options.record("gpu training", name, compare_speeds(name, "cuda", options.contenders, options.rounds))
            continue
        work = WORKLOADS[name]
        with start_contenders(["grpc"], work, device="cuda") as cuda, start_contenders(["grpc"], work) as cpu:
            options.record("gpu serving", name, compare(work, {"cuda": cuda["grpc"], "cpu": cpu["grpc"]}, options))


if __name__ == "__main__":
    main()
