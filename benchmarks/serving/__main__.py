"""Usage: python -m benchmarks.serving [PATTERN]...  The patterns choose among the workloads."""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from benchmarks import findings
from benchmarks.servers import Server, playcall_server
from benchmarks.serving.bare import Bare
from benchmarks.serving.load import Load, script
from benchmarks.serving.models import OBSERVATIONS, policy_files
from benchmarks.serving.peers import TRITON_SETTINGS, plain_server, triton_server
from benchmarks.serving.rounds import LOAD, Round, run_round
from benchmarks.serving.workloads import WORKLOADS, Workload
from benchmarks.workers import Worker, worker

ROUNDS, SECONDS, TRIAL_SECONDS = 7, 1.5, 0.7


@dataclass(frozen=True)
class Contender:
    server: Server
    workers: Sequence[Worker]
    clients: str
    """Its module in `clients`."""
    models: Sequence[str]

    def ways(self, work: Workload) -> list[Load]:
        styles = ["asynchronous"] + ["blocking"] * (work.clients == work.loops == 1)
        # Triton crashes under 64 streams.
        styles += ["streaming"] * (self.clients == "triton" and work.clients == 1)
        address = self.server.address
        return [work.load(f"{self.clients}.{s}", address, model, SECONDS) for s in styles for model in self.models]

    def run(self, work: Workload, load: Load, expected: list[Any]) -> Round:
        played = run_round(self.workers[: work.processes], load, self.server.pid)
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
            return contender.run(work, replace(load, seconds=TRIAL_SECONDS), expected).steps_per_second

        return max(contender.ways(work), key=trial)

    ways = {name: best_way(contender) for name, contender in contenders.items()}
    found: dict[str, Any] = {name: {"way": f"{load.client} {load.model}"} for name, load in ways.items()}
    for _ in range(ROUNDS):
        for name, contender in contenders.items():
            played = contender.run(work, ways[name], expected)
            for key in ("steps_per_second", "median_ms", "server_microseconds"):
                found[name].setdefault(key, []).append(getattr(played, key))
        if work.share_of_limit:
            found.setdefault("limit", []).append(limit.steps_per_second(batches, SECONDS))
    return found


def main(patterns: Sequence[str]) -> None:
    chosen = {name: work for name, work in WORKLOADS.items() if any(fnmatch(name, each) for each in patterns)}
    with ExitStack() as stack:
        ours, theirs = ([stack.enter_context(worker(LOAD, peer=peer)) for _ in range(4)] for peer in (False, True))
        for model, policy in policy_files().items():
            if not any(work.model == model for work in chosen.values()):
                continue
            with (
                playcall_server({model: policy}) as playcall,
                triton_server(policy, OBSERVATIONS[model]) as triton,
                plain_server(policy) as plain,
            ):
                contenders = {
                    "Playcall": Contender(playcall, ours, "ours", [model]),
                    "Triton": Contender(triton, theirs, "triton", list(TRITON_SETTINGS)),
                    "Plain grpcio": Contender(plain, ours, "plain", [model]),
                }
                for name, work in chosen.items():
                    if work.model == model:
                        findings.keep("serving", name, compare(work, contenders, policy))


if __name__ == "__main__":
    main(sys.argv[1:] or ["*"])
