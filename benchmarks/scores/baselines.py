"""What players that have learnt nothing score on Playcall's own games."""

from collections.abc import Callable
from contextlib import closing
from itertools import product
from typing import Any

import numpy as np

from benchmarks.scores.playing import episodes_of, play
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import GameSpec, Space
from playcall.games import make_games, make_one
from playcall.games.episodes import Episodes
from playcall.games.flappy import game as flappy
from playcall.games.starcraft import screen

_SCRIPTS: dict[str, Callable[[Any, Any], Any]] = {
    "playcall/Beacon-v0": lambda game, observation: screen.scripted_action(observation),
    "playcall/Flappy-v0": lambda game, observation: flappy.scripted_action(observation),
    "playcall/Trading-v0": lambda game, observation: game.oracle_action(),
}
_SCREENING_EPISODES = 800
"""Shared among the constant actions, to find the one that is worth a full score."""


def baselines(game: GameSpec, score: Callable[[Episodes], float], best: Callable[..., Any] = max) -> dict[str, float]:
    with closing(make_games(game, 1)) as games:
        spaces = games.actions
    random, episodes = np.random.default_rng(0), episodes_of(game)

    def at_random(observations: ArrayDict, rewards: Array, starts: Array) -> ArrayDict:
        return {space.name: _draw(space, len(starts), random) for space in spaces}

    def constantly(action: tuple[Array, ...], episodes: int) -> float:
        repeated = {space.name: np.stack([part] * episodes) for space, part in zip(spaces, action, strict=True)}
        return score(play(game, lambda *_: repeated, episodes))

    constants = list(product(*map(_constants, spaces)))
    each = min(max(_SCREENING_EPISODES // len(constants), 1), episodes)
    found = {
        "random": score(play(game, at_random, episodes)),
        "constant": constantly(best(constants, key=lambda action: constantly(action, each)), episodes),
    }
    return found | ({"scripted": score(_scripted(game, episodes))} if game.id in _SCRIPTS else {})


def _draw(space: Space, count: int, random: np.random.Generator) -> Array:
    (low, high), shape = space.bounds, (count, *space.shape)
    if space.discrete:
        return random.integers(low.astype(int), high.astype(int), shape, endpoint=True)
    return random.uniform(low, high, shape).astype(space.dtype)


def _constants(space: Space) -> list[Array]:
    """Every choice, or every corner of the bounds."""
    ends = zip(*(bound.ravel().tolist() for bound in space.bounds), strict=True)
    values = [range(int(low), int(high) + 1) if space.discrete else (low, high) for low, high in ends]
    return [np.array(each, space.dtype).reshape(space.shape) for each in product(*values)]


def _scripted(game: GameSpec, episodes: int) -> Episodes:
    returns, last_infos = [], []
    with make_one(game) as env:
        for seed in range(episodes):
            (observation, info), total, ended = env.reset(seed=seed), 0.0, False
            while not ended:
                observation, reward, over, out_of_time, info = env.step(_SCRIPTS[game.id](env.unwrapped, observation))
                total, ended = total + float(reward), over or out_of_time
            returns.append(total)
            last_infos.append(info)
    return Episodes(returns, [], last_infos)
