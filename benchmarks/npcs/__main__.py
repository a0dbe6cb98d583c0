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
from tests.languages import builds
from tests.support.servers import Server

POLL_MS = 1
WARM_UP_SECONDS, STEADY_SECONDS, START_SECONDS, BALANCE_SECONDS, FAILOVER_SECONDS = 1, 10, 2, 10, 1
TURNS = NPCS // FRAMES_PER_TURN
LANGUAGES = {"python": "Python", "node": "Node", "cpp": "C++", "csharp": "C#"}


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
    # This starts a few frames early, since the game's clock began before this one.
    failover = slice(killed - FRAMES_PER_TURN, killed + _frame(FAILOVER_SECONDS))
    return {
        "missed": _missed(found["on_time"][steady]),
        "client_ms": float(np.median(found["client_ms"][steady])),
        "client_ms_99": float(np.percentile(found["client_ms"][steady], 99)),
        "second_share": games[1] / sum(games),
        "failover_missed": _missed(found["on_time"][failover]),
        "failover_overrun_ms": max(0.0, float(found["poll_ms"][failover].max()) - POLL_MS),
    }


def _frame(seconds: float) -> int:
    return math.floor(seconds * FRAMES_PER_SECOND)


def _missed(on_time: np.ndarray) -> float:
    """A decision may come in the frame after its turn, so at a phase's edge the count can be a frame too high."""
    return max(0.0, 1 - float(on_time.mean()) / TURNS)


def main() -> None:
    remote = [(name, transport) for name, transport in builds.clients() if name in LANGUAGES and transport != "local"]
    clients = {f"{name}-{transport}": (name, transport) for name, transport in remote}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=clients, default=clients, help="the clients to measure")
    parser.add_argument("--keep", action="store_true", help="write the results to findings.json, for the report")
    options = parser.parse_args()
    for name in options.only:
        findings.record("npcs", name, measure(*clients[name]), keep=options.keep)


if __name__ == "__main__":
    main()
