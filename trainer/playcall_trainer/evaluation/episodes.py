"""Scores a policy on whole episodes, stepping it just as a server would."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playcall.formats.members import Array, ArrayDict
from playcall.formats.noise import noise
from playcall.games import Games
from playcall.games.episodes import Episodes, Viewer, play_episodes
from playcall.games.starcraft.screen import beside_q_values
from playcall_trainer.export.graphs import StepGraph, step_graph

MAX_COPIES = 16
_RESAMPLES = 2000
_PLAYED_BY_PIXEL = ("playcall/Beacon-v0", "playcall/StarCraft-v0")


class LocalPlayer:
    """Game r samples with the seed `seed + r`, as it does in `playcall play`."""

    def __init__(self, graph: StepGraph, count: int, seed: int, sample: bool) -> None:
        self._graph = graph
        self._seeds = np.arange(seed, seed + count)
        self._sample = sample
        self._step_numbers = np.zeros(count, np.uint64)
        self._state = {space.name: space.zeros(count) for space in graph.spec.state}

    def __call__(self, observations: ArrayDict, rewards: Array, starts: Array) -> ArrayDict:
        self._step_numbers += 1
        for array in self._state.values():
            array[starts] = 0
        drawn = noise(self._seeds, self._step_numbers, self._graph.spec.noise_size)
        actions, self._state, self.results = step_graph(
            self._graph, observations, np.where(starts, 0, rewards), self._state, self._sample, drawn
        )
        return actions


def evaluate(
    graph: StepGraph, games: Games, episodes: int, seed: int, sample: bool, viewers: Sequence[Viewer] = ()
) -> Episodes:
    player = LocalPlayer(graph, games.count, seed, sample)
    if games.spec.id in _PLAYED_BY_PIXEL and any(space.name == "q_values" for space in graph.spec.outputs):
        viewers = [_with_q_values(viewer, player) for viewer in viewers]
    return play_episodes(games, player, episodes, seed, viewers)


def _with_q_values(viewer: Viewer, player: LocalPlayer) -> Viewer:
    return lambda frame: viewer(beside_q_values(frame, player.results["output.q_values"][0]))


def summarise(played: Episodes) -> dict[str, Any]:
    """The interval is a 95% percentile bootstrap of the mean, since returns are seldom normal.

    A period of recorded data has none: it is one path, however often it is played.
    """
    returns = np.array(played.returns)
    means = [np.random.default_rng(draw).choice(returns, len(returns)).mean() for draw in range(_RESAMPLES)]
    several = len(returns) > 1
    return {
        "mean_return": played.mean_return,
        "deviation": float(returns.std(ddof=1)) if several else 0.0,
        "minimum": float(returns.min()),
        "maximum": float(returns.max()),
        "interval": np.percentile(means, [2.5, 97.5]).tolist() if several and not played.period else None,
        "returns": played.returns,
        "lengths": played.lengths,
    }
