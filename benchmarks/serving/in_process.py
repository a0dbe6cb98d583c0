"""`playcall_server.load` beside bare onnxruntime, taking turns in this process."""

import sys
import time

import numpy as np

import playcall_server
from benchmarks.options import BenchmarkOptions
from benchmarks.serving.bare import fastest
from benchmarks.serving.clients.ours import open_agent, step_arguments
from benchmarks.serving.models import policy_files
from benchmarks.serving.workloads import Workload

GAMES = {"in-process-lone": 1, "in-process-vector": 64}


def compare_with_bare(games: int, options: BenchmarkOptions) -> dict[str, list[float]]:
    """Steps per second."""
    policy, script = policy_files()["small"], Workload("small", "", games=games).script()
    bare, steps = fastest(policy, script, options.seconds / 2), list(map(step_arguments, script))
    found: dict[str, list[float]] = {"playcall": [], "limit": []}
    with playcall_server.load(policy) as client:
        agent = open_agent(client, "small", games)
        if [np.ravel(agent.step(*each).action).tolist() for each in steps] != bare.actions(script):
            sys.exit("playcall_server.load gave other actions than onnxruntime does by itself")
        for _ in range(options.rounds):
            calls, began = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - began) < options.seconds:
                agent.step(*steps[calls % len(steps)])
                calls += 1
            found["playcall"].append(calls * games / elapsed)
            found["limit"].append(bare.steps_per_second(script, options.seconds))
    return found
