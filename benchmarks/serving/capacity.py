"""What one Playcall server holds, and what it costs while idle. Run it as `python -m benchmarks.serving.capacity`."""

import subprocess
import sys
import time
from dataclasses import replace
from statistics import median

import psutil

from benchmarks import findings
from benchmarks.servers import Server, free_address, listens, playcall_server
from benchmarks.serving.models import policy_files
from benchmarks.serving.rounds import LOAD, cpu_seconds, run_round
from benchmarks.serving.workloads import Workload
from benchmarks.workers import Worker, worker

HERTZ, BUDGET_MS = 60, 16
_CLIENT = "ours.asynchronous"
_CALL = 250
_IDLE_SECONDS = 10


def most_games(server: Server, client: Worker, model: str, games: int) -> dict[str, float]:
    """Doubles the loops until they are late, then halves the gap. A count holds if two rounds of three are in time."""

    def p99(loops: int) -> float:
        load = replace(
            Workload(model, "", loops=loops, games=games).load(_CLIENT, server.address, model, 2), hertz=HERTZ
        )
        rounds = [run_round([client], load, server.pid).p99_ms for _ in range(2)]
        if min(rounds) < BUDGET_MS <= max(rounds):
            rounds.append(run_round([client], load, server.pid).p99_ms)
        return sorted(rounds)[1]

    held, latency, tried, late = 0, 0.0, max(16 // games, 1), 0
    while not late or late - held > max(1, held // 8):
        if (found := p99(tried)) < BUDGET_MS:
            held, latency = tried, found
        else:
            late = tried
        tried = (held + late) // 2 if late else 2 * tried
    return {"games": held * games, "p99_ms": latency}


def growth(client: Worker) -> None:
    """Steps all the open games in turn, each count on a fresh server."""
    costs: dict[int, list[tuple[float, float]]] = {1000: [], 10_000: [], 100_000: []}
    for _ in range(3):
        for games, rounds in costs.items():
            with playcall_server({"small": policy_files()["small"]}) as server:
                load = Workload("small", "", loops=games // _CALL, games=_CALL).load(
                    _CLIENT, server.address, "small", 2
                )
                played = run_round([client], replace(load, in_turn=True), server.pid)
                rounds.append((played.server_microseconds, played.server_megabytes))
    for games, rounds in costs.items():
        microseconds, megabytes = zip(*rounds, strict=True)
        findings.keep("growth", str(games), {"server_microseconds": microseconds, "megabytes": median(megabytes)})


def idle() -> None:
    """With the bundled policies, from launch until a connection is taken."""
    starts = []
    for last in (False,) * 4 + (True,):
        address, began = free_address(), time.perf_counter()
        command = [sys.executable, "-m", "playcall_server", "--listen", address, "--metrics-listen", free_address()]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            while server.poll() is None and not listens(address):
                time.sleep(0.005)
            starts.append(time.perf_counter() - began)
            if last:
                time.sleep(1)
                before = cpu_seconds(process := psutil.Process(server.pid))
                time.sleep(_IDLE_SECONDS)
                findings.keep("idle", "percent_of_a_core", 100 * (cpu_seconds(process) - before) / _IDLE_SECONDS)
                findings.keep("idle", "megabytes", process.memory_info().rss / 1e6)
            server.kill()
    findings.keep("idle", "start_seconds", starts)


def main() -> None:
    idle()
    with worker(LOAD) as client:
        growth(client)
        with playcall_server(policy_files()) as server:
            for model, games in ("small", 1), ("small", 64), ("atari", 1):
                findings.keep("capacity", f"{model} {games}", most_games(server, client, model, games))


if __name__ == "__main__":
    main()
