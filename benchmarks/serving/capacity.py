"""What one server holds, and what it costs while idle. Run it as `python -m benchmarks.serving.capacity`."""

import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from benchmarks.options import BenchmarkOptions, parse_options
from benchmarks.serving.contenders import Contender, start_contenders
from benchmarks.serving.rounds import cpu_seconds
from benchmarks.serving.workloads import Workload
from tests.support.servers import Server

HERTZ, BUDGET_MS = 60, 16
# Each search begins at the number of loops given here.
REAL_TIME = {
    "60hz-small-1": Workload("small", "1 session per call", loops=256),
    "60hz-small-64": Workload("small", "64 sessions per call", loops=32, games=64),
    "60hz-atari-1": Workload("atari", "1 session per call", loops=48),
}
_CALL = 250
_IDLE_SECONDS = 5


@dataclass
class CapacitySearch:
    """Doubles the loops until they are late, and then bisects to within a tenth."""

    trying: int
    held: int = 0
    late: int = 0
    p99_ms: float = 0

    @property
    def finished(self) -> bool:
        return bool(self.late) and self.late - self.held <= max(1, self.held // 10)

    def advance(self, p99_ms: float) -> None:
        if p99_ms < BUDGET_MS:
            self.held, self.p99_ms = self.trying, p99_ms
        else:
            self.late = self.trying
        self.trying = (self.held + self.late) // 2 if self.late else 2 * self.trying


def games_held(work: Workload, options: BenchmarkOptions) -> dict[str, Any]:
    """The contenders' searches take turns. A count holds if two rounds of three are in time."""

    def p99_ms(contender: Contender, loops: int) -> float:
        load = replace(contender.configurations(work, options.seconds)[0], loops=loops, hertz=HERTZ)
        rounds = [contender.run(load).p99_ms for _ in range(2)]
        if min(rounds) < BUDGET_MS <= max(rounds):
            rounds.append(contender.run(load).p99_ms)
        return sorted(rounds)[1]

    with start_contenders(options.contenders, work) as contenders:
        searches = {name: CapacitySearch(work.loops) for name in contenders}
        while unfinished := [name for name, search in searches.items() if not search.finished]:
            for name in unfinished:
                searches[name].advance(p99_ms(contenders[name], searches[name].trying))
    return {name: {"games": each.held * work.games, "p99_ms": each.p99_ms} for name, each in searches.items()}


def cost_by_open_games(options: BenchmarkOptions) -> dict[str, Any]:
    """The server's CPU time for each step, and its peak memory, with all its open games stepped in turn."""
    costs = {}
    for games in 1000, 10_000, 100_000:
        work = Workload("small", "", loops=games // _CALL, games=_CALL)
        with start_contenders(["grpc"], work) as contenders:
            load = replace(contenders["grpc"].configurations(work, options.seconds)[0], in_turn=True)
            microseconds = [contenders["grpc"].run(load).server_microseconds for _ in range(3)]
            costs[str(games)] = {
                "microseconds": microseconds,
                "megabytes": _peak_megabytes(contenders["grpc"].server_pid),
            }
    return costs


def _peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def idle(options: BenchmarkOptions) -> dict[str, Any]:
    """Measures a server of the bundled policies. It has started once every port takes a connection."""
    found: dict[str, Any] = {name: {"start_seconds": []} for name in options.contenders}
    for _ in range(options.rounds):
        for name in found:
            server, began = Server(websocket=name == "websocket"), time.perf_counter()
            with server:
                found[name]["start_seconds"].append(time.perf_counter() - began)
    with ExitStack() as stack:
        processes = {
            name: psutil.Process(stack.enter_context(Server(websocket=name == "websocket")).process.pid)
            for name in found
        }
        time.sleep(1)
        before = {name: cpu_seconds(process) for name, process in processes.items()}
        time.sleep(_IDLE_SECONDS)
        for name, process in processes.items():
            found[name]["percent_of_a_core"] = 100 * (cpu_seconds(process) - before[name]) / _IDLE_SECONDS
            found[name]["megabytes"] = process.memory_info().rss / 1e6
    return found


def main() -> None:
    options = parse_options(["idle", "growth", *REAL_TIME], ["grpc", "websocket"], seconds=1.5)
    for name in options.parts:
        if name in REAL_TIME:
            options.record("60 Hz", name, games_held(REAL_TIME[name], options))
        else:
            options.record("capacity", name, idle(options) if name == "idle" else cost_by_open_games(options))


if __name__ == "__main__":
    main()
