"""The contenders take turns at one workload."""

import sys
from dataclasses import replace
from typing import Any

from benchmarks.options import BenchmarkOptions
from benchmarks.serving.bare import BareModel, fastest
from benchmarks.serving.contenders import Contender
from benchmarks.serving.load import Load
from benchmarks.serving.models import policy_files
from benchmarks.serving.rounds import Round
from benchmarks.serving.workloads import Workload

_TRIAL_SECONDS = 0.3
_FIGURES = "steps_per_second", "median_ms", "server_microseconds", "client_microseconds"


def compare(work: Workload, contenders: dict[str, Contender], options: BenchmarkOptions) -> dict[str, Any]:
    """Each contender first tries all its configurations, and then runs its rounds in the fastest."""
    policy, script = policy_files()[work.model], work.script()
    expected = BareModel(policy, threads=1).actions(script)
    trial_seconds = min(_TRIAL_SECONDS, options.seconds)

    def run(contender: Contender, load: Load) -> Round:
        played = contender.run(load)
        if played.actions != expected:
            sys.exit(f"{load.client} at {load.address} gave other actions than onnxruntime does by itself")
        return played

    def trial(contender: Contender, load: Load) -> float:
        played = run(contender, replace(load, seconds=trial_seconds))
        return 1000 / played.median_ms if work.by_latency else played.steps_per_second

    def best_configuration(contender: Contender) -> Load:
        """Each gets two trials, some time apart, so that one stall of the machine does not rule it out."""
        loads = contender.configurations(work, options.seconds)
        return loads[0] if len(loads) == 1 else max(loads * 2, key=lambda load: trial(contender, load))

    limit = fastest(policy, script, trial_seconds) if work.games > 1 else None
    loads = {name: best_configuration(contender) for name, contender in contenders.items()}
    found: dict[str, Any] = {name: {"configuration": f"{load.client} {load.model}"} for name, load in loads.items()}
    for _ in range(options.rounds):
        for name, contender in contenders.items():
            played = run(contender, loads[name])
            for figure in _FIGURES:
                found[name].setdefault(figure, []).append(getattr(played, figure))
        if limit:
            rates = found.setdefault("limit", {"steps_per_second": []})["steps_per_second"]
            rates.append(limit.steps_per_second(script, options.seconds))
    return found
