"""Puts a load on a server for one round."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

import psutil

from benchmarks.serving.load import Load
from benchmarks.workers import WorkerProcess
from playcall.errors import PlaycallError

LOAD = "benchmarks.serving.load"


@dataclass(frozen=True)
class Round:
    actions: list[Any]
    """Of each loop's first steps."""
    steps_per_second: float
    median_ms: float
    p99_ms: float
    server_microseconds: float
    """Of CPU time, for each step."""
    client_microseconds: float


def run_round(workers: Sequence[WorkerProcess], load: Load, server_pid: int) -> Round:
    def ask_all(message: Any) -> list[Any]:
        for worker in workers:
            worker.send(message)
        return [worker.receive() for worker in workers]

    server = psutil.Process(server_pid)
    warm_ups = ask_all(asdict(load))
    if not all(each["identical"] and each["actions"] == warm_ups[0]["actions"] for each in warm_ups):
        raise PlaycallError(f"loops with the same observations got different actions from {load.client}")
    before = cpu_seconds(server)
    results = ask_all("go")
    spent = cpu_seconds(server) - before
    ask_all("close")
    steps = sum(each["steps"] for each in results)
    return Round(
        actions=warm_ups[0]["actions"],
        steps_per_second=sum(each["steps"] / each["seconds"] for each in results),
        median_ms=median(each["median_ms"] for each in results),
        p99_ms=max(each["p99_ms"] for each in results),
        server_microseconds=1e6 * spent / steps,
        client_microseconds=1e6 * sum(each["cpu_seconds"] for each in results) / steps,
    )


def cpu_seconds(process: psutil.Process) -> float:
    return float(sum(sum(each.cpu_times()[:2]) for each in (process, *process.children(recursive=True))))
