"""What --record costs: two servers, one with it and one without, take turns under four clients of 64 games.

Run it as `python -m benchmarks.recording [POLICY.onnx]`, on Linux. Episodes last 50 steps.
"""

import itertools
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer

import playcall
from playcall.formats.members import Array
from playcall.formats.spec import Space
from playcall.terminal import run_command
from tests.support.servers import Server

CLIENTS, GAMES = 4, 64
_BUNDLED = Path(str(files("playcall_server") / "policies" / "cartpole-memory.onnx"))
_NAME = "measured"
_EPISODE_STEPS = 50
_SETTLE_SECONDS = 30

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    policy: Annotated[Path, typer.Argument(exists=True, dir_okay=False, show_default="cartpole-memory")] = _BUNDLED,
    rounds: Annotated[int, typer.Option(min=1, help="Rounds for each server.")] = 11,
    seconds: Annotated[float, typer.Option(min=0.05, help="The length of a round.")] = 2.0,
) -> None:
    """Compare a server's throughput, and its CPU time for each step, with and without --record."""
    # A forked child would inherit gRPC's threads in a broken state.
    processes = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        start, arguments = stack.enter_context, (f"{_NAME}={policy}", "--device", "cpu")
        folder = start(TemporaryDirectory())
        servers = {"bare": start(Server(*arguments)), "recording": start(Server(*arguments, "--record", folder))}
        pool, barrier = start(ProcessPoolExecutor(CLIENTS, processes)), start(processes.Manager()).Barrier(CLIENTS)
        rates: dict[str, list[float]] = {name: [] for name in servers}
        costs: dict[str, list[float]] = {name: [] for name in servers}
        for _, (name, server) in itertools.product(range(rounds), servers.items()):
            before = _cpu_seconds_and_steps(server)
            clients = [pool.submit(_play, server.address, seconds, barrier.wait) for _ in range(CLIENTS)]
            rates[name].append(sum(client.result() for client in clients))
            if name == "recording":
                # The recorder's last work belongs to this round, and must not slow the next.
                kept, dropped = _wait_until_written(server)
            cpu_seconds, steps = _cpu_seconds_and_steps(server) - before
            costs[name].append(1e6 * cpu_seconds / steps)

    print(f"{CLIENTS} clients of {GAMES} games on {os.cpu_count()} cores, {rounds} rounds of {seconds:g} s each")
    _print_table("steps/s", rates, decimals=0)
    _print_table("CPU µs/step", costs, decimals=2)
    ratio = statistics.median(rates["recording"]) / statistics.median(rates["bare"])
    print(f"ratio of median throughputs: {ratio:.2f}")
    print(f"finished episodes kept: {kept:,.0f}, dropped: {dropped:,.0f}")


def _play(address: str, seconds: float, wait_for_the_others: Callable[[float], int]) -> float:
    """One client's steps per second in one round."""
    with playcall.connect(address) as client, client.agents(_NAME, GAMES) as agents:
        space = agents.policy.spec.observations[0]
        if space.name:
            raise playcall.BadInput("this benchmark takes only a policy whose observation is one array")
        script, calls = itertools.cycle(_script(space)), 0
        wait_for_the_others(60)
        began = time.perf_counter()
        while (elapsed := time.perf_counter() - began) < seconds:
            observations, starts = next(script)
            agents.step(observations, episode_starts=starts)
            calls += 1
    return calls * GAMES / elapsed


def _script(space: Space) -> list[tuple[Array, Array]]:
    """Observations and episode starts, made beforehand so that no game's own cost is measured."""
    random = np.random.default_rng(0)
    shape = (_EPISODE_STEPS, GAMES, *space.shape)
    values = random.normal(0, 0.1, shape) if space.dtype.kind == "f" else random.integers(0, 256, shape)
    observations = np.clip(values, *space.bounds).astype(space.dtype)
    # The script repeats, and each game starts an episode at one step of it.
    starts = np.arange(_EPISODE_STEPS)[:, None] == random.integers(_EPISODE_STEPS, size=GAMES)
    return list(zip(observations, starts, strict=True))


def _cpu_seconds_and_steps(server: Server) -> Array:
    if not (cpu_seconds := server.metric("process_cpu_seconds_total")):
        raise playcall.PlaycallError("the server reports its CPU time only on Linux")
    return np.array([cpu_seconds, server.metric("playcall_steps_total")])


def _wait_until_written(server: Server) -> tuple[float, float]:
    """The finished episodes that were kept, and those that were dropped."""
    deadline = time.monotonic() + _SETTLE_SECONDS
    while time.monotonic() < deadline:
        # Seldom, because a scrape costs the server CPU time too.
        time.sleep(0.7)
        kept = server.metric("playcall_recorded_episodes_total")
        drops = server.samples("playcall_dropped_episodes_total")
        dropped = sum(sample.value for sample in drops if sample.labels["cause"] != "abandoned")
        if kept + dropped >= server.metric("playcall_episodes_total"):
            return kept, dropped
    raise playcall.PlaycallError(f"some finished episodes were neither written nor dropped within {_SETTLE_SECONDS} s")


def _print_table(unit: str, rounds: dict[str, list[float]], decimals: int) -> None:
    print(f"{unit:<12}{'median':>12}{'lowest':>12}{'highest':>12}")
    for name, measured in rounds.items():
        figures = (statistics.median(measured), min(measured), max(measured))
        print(f"{name:<12}" + "".join(f"{figure:>12,.{decimals}f}" for figure in figures))


if __name__ == "__main__":
    run_command("benchmarks.recording")
