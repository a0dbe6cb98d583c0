"""`playcall_server.load` beside bare onnxruntime, taking turns in this process."""

import sys
import time
from typing import Any

import numpy as np

import playcall_server
from benchmarks.options import BenchmarkOptions
from benchmarks.serving.bare import fastest
from benchmarks.serving.load import script
from benchmarks.serving.models import policy_files
from benchmarks.serving.workloads import Workload

GAMES = {"in-process-lone": 1, "in-process-vector": 64}


def compare_with_bare(games: int, options: BenchmarkOptions) -> dict[str, list[float]]:
    """Steps per second."""
    policy, batches = policy_files()["small"], script(Workload("small", "", games=games).load("", "", "", 0))
    bare, observations = fastest(policy, batches, options.seconds / 2), list(batches[:, 0] if games == 1 else batches)
    found: dict[str, list[float]] = {"playcall": [], "limit": []}
    with playcall_server.load(policy) as client:
        agent: Any = client.agent("small") if games == 1 else client.agents("small", games)
        if [np.ravel(agent.step(each).action).tolist() for each in observations] != bare.actions(batches):
            sys.exit("playcall_server.load gave other actions than onnxruntime does by itself")
        for _ in range(options.rounds):
            calls, began = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - began) < options.seconds:
                agent.step(observations[calls % len(observations)])
                calls += 1
            found["playcall"].append(calls * games / elapsed)
            found["limit"].append(bare.steps_per_second(batches, options.seconds))
    return found
