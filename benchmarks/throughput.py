"""Steps per second of Playcall and of the usual home-made server, each under four clients of 64 games.

Run it as `python -m benchmarks.throughput [POLICY.onnx]`.
"""

import itertools
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import playcall
from benchmarks import plain, servers
from benchmarks.serving.peers import plain_server
from playcall.formats.members import Array
from playcall.formats.spec import Space
from playcall.terminal import run_command

CLIENTS = 4
GAMES = 64
TARGET = 30
_NAME = "measured"
_SCRIPT_STEPS = 50
# A forked child would inherit gRPC's threads in a broken state.
_PROCESSES = multiprocessing.get_context("spawn")
BUNDLED = Path(str(files("playcall_server") / "policies" / "cartpole-memory.onnx"))

Step = Callable[[Array, Array], Array]
"""From a vector of observations and episode starts, to actions."""

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@dataclass(frozen=True)
class Contender:
    name: str
    address: str
    metrics_address: str | None = None
    """The home-made server has none."""

    @contextmanager
    def games(self) -> Iterator[Step]:
        if self.metrics_address:
            with playcall.connect(self.address) as client, client.agents(_NAME, GAMES) as agents:
                yield lambda observations, starts: agents.step(observations, episode_starts=starts).action
        else:
            with plain.plain_games(self.address, GAMES) as games:
                yield games.step


@app.command()
def main(
    policy: Annotated[Path, typer.Argument(exists=True, dir_okay=False, show_default="cartpole-memory")] = BUNDLED,
    rounds: Annotated[int, typer.Option(min=1, help="Rounds for each server.")] = 9,
    seconds: Annotated[float, typer.Option(min=0.05, help="The length of a round.")] = 2.0,
) -> None:
    """Compare Playcall with a thread-pool grpcio servicer that takes one game per unary call."""
    with ExitStack() as stack:
        ours = stack.enter_context(playcall_server("playcall", policy))
        theirs = Contender("home-made", stack.enter_context(plain_server(policy, CLIENTS)).address)
        space = observation_space(ours)
        _check_same_actions(ours, theirs, space)
        print(f"{policy.stem}: both servers give the same actions for {GAMES} games over {_SCRIPT_STEPS} steps")

        run_round = stack.enter_context(clients(space, seconds))
        rates: dict[Contender, list[float]] = {ours: [], theirs: []}
        for _, contender in itertools.product(range(rounds), rates):
            rates[contender].append(run_round(contender))

    print(f"{CLIENTS} clients of {GAMES} games on {os.cpu_count()} cores, {rounds} rounds of {seconds:g} s each")
    print_table("steps/s", rates)
    ratio = statistics.median(rates[ours]) / statistics.median(rates[theirs])
    print(f"ratio of medians: {ratio:.1f} (the target is {TARGET} or more)")


@contextmanager
def playcall_server(name: str, policy: Path, *flags: str) -> Iterator[Contender]:
    with servers.playcall_server({_NAME: policy}, *flags) as server:
        yield Contender(name, server.address, server.metrics_address)


@contextmanager
def clients(space: Space, seconds: float) -> Iterator[Callable[[Contender], float]]:
    """Gives a function that runs one round against a server, and returns its steps per second."""
    with ProcessPoolExecutor(CLIENTS, _PROCESSES) as pool, _PROCESSES.Manager() as manager:
        barrier = manager.Barrier(CLIENTS, timeout=60)

        def run_round(contender: Contender) -> float:
            running = [pool.submit(_drive, contender, space, seconds, barrier.wait) for _ in range(CLIENTS)]
            return sum(client.result() for client in running)

        yield run_round


def print_table(unit: str, rounds: dict[Contender, list[float]], decimals: int = 0) -> None:
    print(f"{unit:<12}{'median':>12}{'lowest':>12}{'highest':>12}")
    for contender, measured in rounds.items():
        figures = (statistics.median(measured), min(measured), max(measured))
        print(f"{contender.name:<12}" + "".join(f"{figure:>12,.{decimals}f}" for figure in figures))


def observation_space(server: Contender) -> Space:
    with playcall.connect(server.address) as client:
        spec = client.describe(_NAME).spec
    if spec.observations[0].name or spec.actions[0].name:
        raise playcall.BadInput("this benchmark takes only a policy with one observation and one action")
    return spec.observations[0]


def _drive(contender: Contender, space: Space, seconds: float, wait_for_the_others: Callable[[], int]) -> float:
    """One client's steps per second in one round."""
    script = itertools.cycle(_script(space))
    with contender.games() as step:
        step(*next(script))
        wait_for_the_others()
        calls, began = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - began) < seconds:
            step(*next(script))
            calls += 1
    return calls * GAMES / elapsed


def _check_same_actions(ours: Contender, theirs: Contender, space: Space) -> None:
    with ours.games() as our_step, theirs.games() as their_step:
        for number, inputs in enumerate(_script(space), 1):
            if not np.allclose(our_step(*inputs), their_step(*inputs), rtol=1e-5, atol=1e-6):
                raise playcall.PlaycallError(f"the two servers give different actions at step {number}")


def _script(space: Space) -> list[tuple[Array, Array]]:
    """Observations and episode starts, made beforehand so that no game's own cost is measured."""
    random = np.random.default_rng(0)
    shape = (_SCRIPT_STEPS, GAMES, *space.shape)
    values = random.normal(0, 0.1, shape) if space.dtype.kind == "f" else random.integers(0, 256, shape)
    observations = np.clip(values, *space.bounds).astype(space.dtype)
    # The script repeats, so each game starts an episode at one step of it, or some would play one for ever.
    starts = np.arange(_SCRIPT_STEPS)[:, None] == random.integers(_SCRIPT_STEPS, size=GAMES)
    return list(zip(observations, starts, strict=True))


if __name__ == "__main__":
    run_command("benchmarks.throughput")
