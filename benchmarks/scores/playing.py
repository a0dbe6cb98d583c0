"""Plays policy files through a real server."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

import playcall
from playcall.formats.members import Array, ArrayDict, pick
from playcall.formats.spec import GameSpec
from playcall.games import TimeStep, is_atari, make_games
from playcall.games.episodes import Player, play_episodes
from tests.support.servers import Server


@dataclass(frozen=True)
class Played:
    mean_return: float
    last_infos: list[dict[str, Any]]

    def mean(self, key: str) -> float:
        return fmean(info[key] for info in self.last_infos)


def episodes_of(game: GameSpec) -> int:
    return 20 if is_atari(game.id) else 100


def play(game: GameSpec, player: Player, episodes: int, seed: int = 0) -> Played:
    """Each episode is the first of its own copy."""
    last_infos: dict[int, dict[str, Any]] = {}

    def note_endings(time_step: TimeStep) -> None:
        for row in np.flatnonzero(time_step.ended).tolist() if time_step.infos else ():
            last_infos.setdefault(row, time_step.infos[row])

    with closing(make_games(game, episodes)) as games:
        played = play_episodes(games, player, episodes, seed, on_step=note_endings)
    return Played(played.mean_return, list(last_infos.values()))


def play_served(
    client: playcall.Client, name: str, episodes: int | None = None, seed: int = 0, **options: Any
) -> Played:
    """The policy's own game, with `options` laid over its own."""
    spec = client.describe(name).spec
    assert spec.game, "a trained policy names its game"
    game = replace(spec.game, options=spec.game.options | options)
    episodes = episodes or episodes_of(game)
    with client.agents(name, episodes, seed=seed) as agents:

        def player(observations: ArrayDict, rewards: Array, starts: Array) -> ArrayDict:
            action = agents.step(observations, rewards, starts).action
            return {space.name: pick(action, space.name) for space in spec.actions}

        return play(game, player, episodes, seed)


def play_file(policy: Path, **options: Any) -> Played:
    with Server(f"scored={policy}", "--device", "cpu") as server, playcall.connect(server.address) as client:
        return play_served(client, "scored", **options)
