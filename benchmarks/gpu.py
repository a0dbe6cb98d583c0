"""Serving on CUDA beside the CPU, and training on CUDA. Run it as `python -m benchmarks.gpu`."""

from benchmarks.options import parse_options
from benchmarks.serving.contenders import start_contenders
from benchmarks.serving.contest import compare
from benchmarks.serving.workloads import WORKLOADS
from benchmarks.training.cases import CASES
from benchmarks.training.recipes import TimedRecipe, time_recipe
from benchmarks.training.speed import CORES, compare_speeds

_WORKLOADS = "small-lone", "small-vectors", "atari-loops", "atari-vectors"
# LeanRL's README gives this speed for PPO on Breakout, with the same network and batches as the Zoo's for Pong.
_LEANRL = {"LeanRL, as published for an H100": 6809}
_BREAKOUT = "pong", "game.id=ALE/Breakout-v5"
_ATARI_PPO = TimedRecipe(8192, {"Playcall": _BREAKOUT, "Playcall, eager": (*_BREAKOUT, "compile=false")})


def main() -> None:
    options = parse_options([*_WORKLOADS, *CASES, "atari-ppo"], ["playcall", "sb3"], seconds=1)
    for name in options.parts:
        if name == "atari-ppo":
            options.record("gpu training", name, time_recipe(_ATARI_PPO, "cuda", options.rounds) | _LEANRL)
        elif name in CASES:
            speeds = compare_speeds(name, "cuda", options.contenders, options.rounds, core_counts=[len(CORES)])
            options.record("gpu training", name, speeds)
        else:
            work = WORKLOADS[name]
            with start_contenders(["grpc"], work, device="cuda") as cuda, start_contenders(["grpc"], work) as cpu:
                options.record("gpu serving", name, compare(work, {"cuda": cuda["grpc"], "cpu": cpu["grpc"]}, options))


if __name__ == "__main__":
    main()
