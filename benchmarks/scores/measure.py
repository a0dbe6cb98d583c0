"""Trains one seed of a recipe and scores its export."""

import json
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import TypedDict

import numpy as np

from playcall.formats.members import Array, Members
from playcall.formats.spec import GameSpec
from playcall.games import make_games
from playcall.games.atari import is_atari
from playcall.games.episodes import play_episodes
from playcall_trainer.runs.devices import Device, choose_device
from playcall_trainer.runs.folder import RunFolder
from playcall_trainer.runs.logs import read_metrics
from playcall_trainer.runs.recipe import Recipe
from playcall_trainer.runs.recipe_files import load_recipe
from playcall_trainer.runs.training import train


class Measured(TypedDict):
    score: float
    steps: int
    seconds: int


def measure(recipe: Recipe, folder: RunFolder) -> Measured:
    """A folder that already holds this very run, finished, is played without being trained again."""
    if not (folder.policy.exists() and load_recipe(str(folder.config)) == recipe):
        shutil.rmtree(folder.path, ignore_errors=True)
        train(recipe, folder, choose_device(Device.AUTO))
    *_, last = read_metrics(folder.metrics)
    score = _play_through_server(folder.policy, _episodes(recipe.evaluation_game))
    return Measured(score=round(score, 2), steps=int(last["steps"]), seconds=round(last["seconds"]))


def baselines(game: GameSpec) -> str:
    """What a random player and the best constant action score, on a game with one discrete action."""
    random = np.random.default_rng(0)
    with closing(make_games(game, 20)) as games:
        (space,) = games.actions

        def score(choices: list[tuple[int, ...]]) -> float:
            def player(observations: Members, rewards: Array, starts: Array) -> Members:
                return {space.name: random.choice(choices, games.count).reshape(-1, *space.shape)}

            return play_episodes(games, player, _episodes(game), seed=0).mean_return

        every = list(product(*map(range, space.choices)))
        return f"random {score(every):.2f}, constant {max(score([choice]) for choice in every):.2f}"


def _episodes(game: GameSpec | None) -> int:
    return 20 if game and is_atari(game.id) else 100


def _play_through_server(policy: Path, episodes: int) -> float:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    serve = ["-m", "playcall_server", f"scored={policy}", "--listen", address, "--metrics-listen", "127.0.0.1:0"]
    play = ["-m", "playcall", "play", "scored", "--server", address, "--json"]
    with subprocess.Popen([sys.executable, *serve], stderr=subprocess.DEVNULL) as server:
        try:
            played = subprocess.check_output([sys.executable, *play, f"--episodes={episodes}", f"--games={episodes}"])
        finally:
            server.terminate()
    return float(json.loads(played)["mean_return"])
