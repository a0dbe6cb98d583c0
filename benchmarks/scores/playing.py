"""Plays policy files through a real server."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import playcall
from playcall.formats.spec import GameSpec
from playcall.games import is_atari, make_games
from playcall.games.episodes import Episodes, Player, play_episodes
from playcall.games.served import VectorPlayer
from tests.support.servers import Server


def mean_info(played: Episodes, key: str) -> float:
    return fmean(info[key] for info in played.last_infos)


def episodes_of(game: GameSpec) -> int:
    return 20 if is_atari(game.id) else 100


def play(game: GameSpec, player: Player, episodes: int, seed: int = 0) -> Episodes:
    """Each episode is the first of its own copy."""
    with closing(make_games(game, episodes)) as games:
        return play_episodes(games, player, episodes, seed)


def play_served(
    client: playcall.Client, name: str, episodes: int | None = None, seed: int = 0, **options: Any
) -> Episodes:
    """The policy's own game, with `options` laid over its own."""
    spec = client.describe(name).spec
    assert spec.game, "a trained policy names its game"
    game = replace(spec.game, options=spec.game.options | options)
    episodes = episodes or episodes_of(game)
    with client.agents(name, episodes, seed=seed) as agents:
        return play(game, VectorPlayer(agents, episodes), episodes, seed)


def play_file(policy: Path, **options: Any) -> Episodes:
    with Server(f"scored={policy}", "--device", "cpu") as server, playcall.connect(server.address) as client:
        return play_served(client, "scored", **options)
