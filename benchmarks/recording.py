"""What --record costs: two servers, one with it and one without, take turns under the throughput benchmark's load.

Run it as `python -m benchmarks.recording [POLICY.onnx]`, on Linux. Episodes last 50 steps.
"""

import itertools
import os
import statistics
import time
import urllib.request
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import throughput
from benchmarks.throughput import BUNDLED, CLIENTS, GAMES, Contender
from playcall.errors import PlaycallError
from playcall.terminal import run_command

TARGET = 0.75
_CPU = "process_cpu_seconds_total"
_STEPS = "playcall_steps_total"
_KEPT = "playcall_recorded_episodes_total"
_DROPPED = "playcall_dropped_episodes_total"
_ENDED = "playcall_episodes_total"
_SETTLE_SECONDS = 30

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    policy: Annotated[Path, typer.Argument(exists=True, dir_okay=False, show_default="cartpole-memory")] = BUNDLED,
    rounds: Annotated[int, typer.Option(min=1, help="Rounds for each server.")] = 11,
    seconds: Annotated[float, typer.Option(min=0.05, help="The length of a round.")] = 2.0,
) -> None:
    """Compare a server's throughput, and its CPU time for each step, with and without --record."""
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        bare = stack.enter_context(throughput.playcall_server("bare", policy))
        recording = stack.enter_context(throughput.playcall_server("recording", policy, "--record", folder))
        run_round = stack.enter_context(throughput.clients(throughput.observation_space(bare), seconds))
        rates: dict[Contender, list[float]] = {bare: [], recording: []}
        costs: dict[Contender, list[float]] = {bare: [], recording: []}
        for _, server in itertools.product(range(rounds), rates):
            before = _counts(server)
            rates[server].append(run_round(server))
            # The recorder's last work belongs to this round, and must not slow the next.
            after = _counts_once_written(server) if server is recording else _counts(server)
            costs[server].append(1e6 * (after[_CPU] - before[_CPU]) / (after[_STEPS] - before[_STEPS]))

    print(f"{CLIENTS} clients of {GAMES} games on {os.cpu_count()} cores, {rounds} rounds of {seconds:g} s each")
    throughput.print_table("steps/s", rates)
    throughput.print_table("CPU µs/step", costs, decimals=2)
    ratio = statistics.median(rates[recording]) / statistics.median(rates[bare])
    print(f"ratio of median throughputs: {ratio:.2f} (the target is above {TARGET})")
    print(f"episodes finished: {after[_ENDED]:,.0f}, kept: {after[_KEPT]:,.0f}, dropped: {_lost(after):,.0f}")
    print(f"episodes left unfinished at the ends of rounds: {after['abandoned']:,.0f}")


def _counts(server: Contender) -> dict[str, float]:
    """The sum of each metric, and of the dropped episodes of each cause."""
    with urllib.request.urlopen(f"http://{server.metrics_address}/metrics", timeout=_SETTLE_SECONDS) as reply:
        families = text_string_to_metric_families(reply.read().decode())
    counts: dict[str, float] = defaultdict(float)
    for sample in (sample for family in families for sample in family.samples):
        counts[sample.name] += sample.value
        if sample.name == _DROPPED:
            counts[sample.labels["cause"]] += sample.value
    if _CPU not in counts:
        raise PlaycallError("the server reports its CPU time only on Linux")
    return counts


def _lost(counts: dict[str, float]) -> float:
    return counts[_DROPPED] - counts["abandoned"]


def _counts_once_written(server: Contender) -> dict[str, float]:
    deadline = time.monotonic() + _SETTLE_SECONDS
    while time.monotonic() < deadline:
        # Seldom, because a scrape costs the server CPU time too.
        time.sleep(0.7)
        counts = _counts(server)
        if counts[_KEPT] + _lost(counts) >= counts[_ENDED]:
            return counts
    raise PlaycallError(f"some finished episodes were neither written nor dropped within {_SETTLE_SECONDS} s")


if __name__ == "__main__":
    run_command("benchmarks.recording")
