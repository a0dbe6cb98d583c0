"""The contenders take turns at one workload."""

import sys
from dataclasses import replace
from typing import Any

from benchmarks.options import BenchmarkOptions
from benchmarks.serving.bare import BareModel, fastest
from benchmarks.serving.contenders import Contender
from benchmarks.serving.load import Load, script
from benchmarks.serving.models import policy_files
from benchmarks.serving.rounds import Round
from benchmarks.serving.workloads import Workload

_TRIAL_SECONDS = 0.5
_FIGURES = "steps_per_second", "median_ms", "server_microseconds", "client_microseconds"


def compare(work: Workload, contenders: dict[str, Contender], options: BenchmarkOptions) -> dict[str, Any]:
    """Each contender first tries all its configurations, and then runs its rounds in the fastest."""
    policy, observations = policy_files()[work.model], script(work.load("", "", "", 0))
    expected = BareModel(policy, threads=1).actions(observations)
    trial_seconds = min(_TRIAL_SECONDS, options.seconds)

    def run(contender: Contender, load: Load) -> Round:
        played = contender.run(load)
        if played.actions != expected:
            sys.exit(f"{load.client} at {load.address} gave other actions than onnxruntime does by itself")
        return played

    def best_configuration(contender: Contender) -> Load:
        loads = contender.configurations(work, options.seconds)
        return max(loads, key=lambda load: run(contender, replace(load, seconds=trial_seconds)).steps_per_second)

    limit = fastest(policy, observations, trial_seconds) if work.games > 1 else None
    loads = {name: best_configuration(contender) for name, contender in contenders.items()}
    found: dict[str, Any] = {name: {"configuration": f"{load.client} {load.model}"} for name, load in loads.items()}
    for _ in range(options.rounds):
        for name, contender in contenders.items():
            played = run(contender, loads[name])
            for figure in _FIGURES:
                found[name].setdefault(figure, []).append(getattr(played, figure))
        if limit:
            rates = found.setdefault("limit", {"steps_per_second": []})["steps_per_second"]
            rates.append(limit.steps_per_second(observations, options.seconds))
    return found
