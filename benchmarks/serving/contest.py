"""Servers take turns at one kind of work."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.servers import Server
from benchmarks.serving.bare import Bare
from benchmarks.serving.load import Load, script
from benchmarks.serving.rounds import Round, run_round
from benchmarks.serving.workloads import Workload
from benchmarks.workers import Worker

ROUNDS, SECONDS, TRIAL_SECONDS = 5, 1.5, 0.5


@dataclass(frozen=True)
class Contender:
    server: Server
    workers: Sequence[Worker]
    clients: str
    """Its module in `clients`."""
    models: Sequence[str]
    can_stream: bool = False

    def ways(self, work: Workload) -> list[Load]:
        styles = ["asynchronous"] + ["blocking"] * (work.clients == work.loops == 1)
        styles += ["streaming"] * self.can_stream
        address = self.server.address
        return [work.load(f"{self.clients}.{s}", address, model, SECONDS) for s in styles for model in self.models]

    def run(self, load: Load, expected: list[Any]) -> Round:
        played = run_round(self.workers, load, self.server.pid)
        if played.actions != expected:
            sys.exit(f"{load.client} gave other actions than onnxruntime does by itself")
        return played


def compare(work: Workload, contenders: dict[str, Contender], policy: Path) -> dict[str, Any]:
    """Each contender first tries all its ways, and then takes turns with the others in the best of them."""
    limits = [Bare(policy, threads, spin=True) for threads in {1, os.cpu_count() or 1}]
    load = work.load("", "", "", 0)
    expected, batches = limits[0].actions(script(load)), script(replace(load, games=64))
    limit = max(limits, key=lambda bare: bare.steps_per_second(batches, TRIAL_SECONDS))

    def best_way(contender: Contender) -> Load:
        def trial(load: Load) -> float:
            return contender.run(replace(load, seconds=TRIAL_SECONDS), expected).steps_per_second

        return max(contender.ways(work), key=trial)

    ways = {name: best_way(contender) for name, contender in contenders.items()}
    found: dict[str, Any] = {name: {"way": f"{load.client} {load.model}"} for name, load in ways.items()}
    for _ in range(ROUNDS):
        for name, contender in contenders.items():
            played = contender.run(ways[name], expected)
            for key in ("steps_per_second", "median_ms", "server_microseconds"):
                found[name].setdefault(key, []).append(getattr(played, key))
        if work.share_of_limit:
            found.setdefault("limit", []).append(limit.steps_per_second(batches, SECONDS))
    return found
