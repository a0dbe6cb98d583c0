"""Breaks each input of trained policies in turn, and counts how often the server's check names it.

Run it as `python -m benchmarks.drift.faults RUN...`, on the folders of finished runs.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import combinations
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer

from playcall.drift.detection import Drift
from playcall.formats.members import Array
from playcall.formats.spec import PolicySpec
from playcall.games import make_games
from playcall.terminal import run_command
from playcall_server.engine.live_sample import LiveSample
from playcall_server.engine.stats import VersionStats
from playcall_trainer.evaluation.episodes import LocalPlayer
from playcall_trainer.export.graphs import OnnxGraph, open_policy_file

FAULTY_STEPS, SOUND_STEPS, STEPS_BETWEEN_LOOKS = 2000, 100_000, 500
# Two inputs are unlike if one's spread is this many times the other's, or their medians are that many spreads apart.
_UNLIKE = 3

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


class Fault(NamedTuple):
    kind: str
    elements: list[int]
    apply: Callable[[Array], Array]


class _Session:
    step_number = 0


@app.command()
def main(
    runs: list[Path],
    games: Annotated[int, typer.Option(min=1, help="How many games play at once.")] = 8,
    seed: int = 0,
    verbose: Annotated[bool, typer.Option(help="Print each miss and each false alarm.")] = False,
) -> None:
    """For each policy, count the faults that are named first within 2,000 steps, and the alarms in its own game."""
    print("| Policy | Scaled by 10 | Stuck at 0 | Swapped | False alarms |\n|---|---|---|---|---|")
    for run in runs:
        graph = open_policy_file(run / "policy.onnx")
        named, tried = Counter[str](), Counter[str]()
        for fault in _faults(graph.spec):
            looks = list(_play(graph, games, seed, FAULTY_STEPS, fault.apply))
            hit = any(found and found[0].element in fault.elements for found in looks)
            tried[fault.kind] += 1
            named[fault.kind] += hit
            if verbose and not hit:
                print("  missed", fault.kind, fault.elements, *looks[-1])
        alarms = [found[0] for found in _play(graph, games, seed, SOUND_STEPS, lambda rows: rows) if found]
        if verbose and alarms:
            print("  false alarm:", alarms[0].kind, alarms[0])
        cells = [f"{named[kind]} of {tried[kind]}" for kind in ("scaled", "stuck", "swapped")]
        print(f"| `{run.name}` | {' | '.join(cells)} | {len(alarms)} |", flush=True)


def _faults(spec: PolicySpec) -> Iterator[Fault]:
    """Of each input that varied, and of each pair that is unlike."""
    (trained,) = spec.distributions
    varied, unit = np.flatnonzero(trained.mode_share < 1).tolist(), np.eye(trained.width)

    def through(matrix: Array) -> Callable[[Array], Array]:
        return lambda rows: (rows @ matrix).astype(rows.dtype)

    for element in varied:
        for kind, factor in (("scaled", 10), ("stuck", 0)):
            yield Fault(kind, [element], through(unit + (factor - 1) * np.diag(unit[element])))
    medians, spreads = trained.percentiles[3], trained.percentiles[-2] - trained.percentiles[1]
    for pair in map(list, combinations(varied, 2)):
        narrow, wide = np.sort(spreads[pair])
        if wide > _UNLIKE * narrow or np.ptp(medians[pair]) > _UNLIKE * narrow:
            swap = unit.copy()
            swap[pair] = unit[pair[::-1]]
            yield Fault("swapped", pair, through(swap))


def _play(
    graph: OnnxGraph, count: int, seed: int, steps: int, fault: Callable[[Array], Array]
) -> Iterator[list[Drift]]:
    """The policy acts on the faulty inputs, as it would in a game. Yields what the check finds at each look."""
    spec, stats = graph.spec, VersionStats()
    assert spec.game
    sample, player = LiveSample(spec, stats), LocalPlayer(graph, count, seed, spec.scored_by_sampling)
    sessions = [_Session() for _ in range(count)]
    with closing(make_games(spec.game, count)) as games:
        observations, rewards, starts = games.reset(seed), np.zeros(count), np.ones(count, bool)
        for played in range(count, steps + 1, count):
            stats.steps += count
            for session in sessions:
                session.step_number += 1
            sample.add(sent := {name: fault(rows) for name, rows in observations.items()}, count, sessions)
            step = games.step(player(sent, rewards, starts))
            observations, rewards, starts = step.observations, step.rewards, step.ended
            stats.episodes += int(starts.sum())
            if played % STEPS_BETWEEN_LOOKS < count:
                yield sample.drift(count)


if __name__ == "__main__":
    run_command("benchmarks.drift.faults")
