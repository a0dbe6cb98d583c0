"""Runs each client's NPC program through three phases: one replica, a second that appears, and a kill."""

import argparse
import json
import math
import subprocess
import time

import numpy as np

from benchmarks import findings
from benchmarks.npcs.game import FRAMES_PER_SECOND, FRAMES_PER_TURN, NPCS
from benchmarks.serving.models import policy_files
from benchmarks.tables import write_table
from tests.languages import builds
from tests.support.servers import Server

POLL_MS = 1
WARM_UP_SECONDS, STEADY_SECONDS, START_SECONDS, BALANCE_SECONDS, FAILOVER_SECONDS = 1, 10, 2, 10, 1
TURNS = NPCS // FRAMES_PER_TURN
NAMES = {"python": "Python", "node": "Node", "cpp": "C++", "csharp": "C#", "grpc": "gRPC", "websocket": "WebSocket"}


def measure(language: str, transport: str) -> dict[str, float]:
    program, policy = builds.programs(language).npcs(), f"small={policy_files()['small']}"
    frames = _frame(WARM_UP_SECONDS + STEADY_SECONDS + START_SECONDS + BALANCE_SECONDS + FAILOVER_SECONDS)
    first, second = Server(policy, "--device", "cpu"), Server(policy, "--device", "cpu")
    addresses = [each.address if transport == "grpc" else each.websocket_address for each in (first, second)]
    command = [*program, "small", str(frames), str(POLL_MS), *addresses]
    with first, subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=builds.ROOT) as game:
        assert game.stdout
        if game.stdout.readline() != "ready\n":
            raise ChildProcessError(f"{command} ended with status {game.wait()}")
        start = time.monotonic()
        time.sleep(WARM_UP_SECONDS + STEADY_SECONDS)
        with second:
            time.sleep(BALANCE_SECONDS)
            games = [each.metric("playcall_open_games") for each in (first, second)]
            killed = _frame(time.monotonic() - start)
            first.kill()
            found = {name: np.array(values) for name, values in json.loads(game.communicate()[0]).items()}
    if killed + _frame(FAILOVER_SECONDS) > frames:
        raise TimeoutError(f"the second replica took over {START_SECONDS} s to start")
    if found["errors"].any():
        raise ChildProcessError(f"{command} met {found['errors'].sum()} errors")

    steady = slice(_frame(WARM_UP_SECONDS), _frame(WARM_UP_SECONDS + STEADY_SECONDS))
    # From a few frames early, since the game's clock began before this one.
    failover = slice(killed - FRAMES_PER_TURN, killed + _frame(FAILOVER_SECONDS))
    return {
        "missed": _missed(found["on_time"][steady]),
        "client_ms": float(np.median(found["client_ms"][steady])),
        "client_ms_99": float(np.percentile(found["client_ms"][steady], 99)),
        "second_share": games[1] / sum(games),
        "failover_missed": _missed(found["on_time"][failover]),
        "failover_overstay_ms": max(0.0, float(found["poll_ms"][failover].max()) - POLL_MS),
    }


def write_figures() -> None:
    columns = ["Client", "Missed", "Client's time, ms", "99th percentile", "Second replica's share"]
    columns += ["Missed after the kill", "Longest overstay, ms"]
    rows = [
        [
            ", ".join(NAMES[part] for part in name.split("-")),
            _judged(f"{found['missed']:.2%}", found["missed"] < 0.02),
            _judged(f"{found['client_ms']:.2f}", found["client_ms"] < 2),
            f"{found['client_ms_99']:.2f}",
            _judged(f"{found['second_share']:.0%}", 0.4 <= found["second_share"] <= 0.6),
            f"{found['failover_missed']:.1%}",
            f"{found['failover_overstay_ms']:.2f}",
        ]
        for name, found in sorted(findings.load()["npcs"].items())
    ]
    write_table("groups.md", columns, rows)


def _frame(seconds: float) -> int:
    return math.floor(seconds * FRAMES_PER_SECOND)


def _missed(on_time: np.ndarray) -> float:
    """A decision may come in the frame after its turn, so at a phase's edge the count can be a frame too high."""
    return max(0.0, 1 - float(on_time.mean()) / TURNS)


def _judged(figure: str, met: bool) -> str:
    return figure if met else f"{figure}, target missed"


def main() -> None:
    clients = {f"{language}-{transport}": (language, transport) for language, transport in builds.clients()}
    parser = argparse.ArgumentParser(description=__doc__)
    names = [name for name, (language, _) in clients.items() if language in NAMES]
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="the clients to measure")
    parser.add_argument("--keep", action="store_true", help="write the results to findings.json and docs/groups.md")
    options = parser.parse_args()
    for name in options.only:
        found = measure(*clients[name])
        print(f"{name}:{findings.summary(found)}", flush=True)
        if options.keep:
            findings.keep("npcs", name, found)
            write_figures()


if __name__ == "__main__":
    main()
