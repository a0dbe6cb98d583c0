"""Recipes that learn from a game in Node, over loopback, and their scores in that same game."""

import re
import subprocess
from collections.abc import Callable
from contextlib import ExitStack

import torch

from benchmarks.scores.studies import Findings
from playcall_trainer.recipe.files import stored_recipe
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.runs.endpoints import endpoint_for
from playcall_trainer.runs.sources import listening, remote_games
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.training import TrainingRun
from tests.languages import builds
from tests.support.servers import Server, free_address

Command = Callable[[Recipe], list[str]]
"""The game's command line, without the address. It asks for the policy `_NAME`."""

_NAME = "arena"
_ARENA = builds.ROOT / "examples/arena"


def cartpole(recipe: Recipe) -> list[str]:
    hidden = ["--hide-velocities"] if recipe.network.memory else []
    return [_node(), str(builds.ROOT / "clients/node/examples/poles.js"), "--policy", _NAME, *hidden]


def arena(recipe: Recipe) -> list[str]:
    return [_node(), str(_ARENA / "train.js"), "--seed", str(recipe.seed)]


def train_with_game(recipe: Recipe, folder: RunFolder, game: Command) -> None:
    command, websocket = game(recipe), free_address()
    source = listening(remote_games(recipe, endpoint_for(None, websocket_listen=websocket)), _NAME, folder.path)
    with ExitStack() as resources:
        run = TrainingRun(recipe, folder, torch.device("cpu"), resources, source_factory=source)
        process = resources.enter_context(subprocess.Popen([*command, f"ws://{websocket}"]))
        resources.callback(process.kill)
        run.learn()
        run.export()


def cartpole_return(run: RunFolder) -> Findings:
    printed = _played(run, [*cartpole(stored_recipe(run.config)), "--episodes", "100"])
    return {"score": float(printed.split()[2])}


def arena_lead(run: RunFolder) -> Findings:
    """The score is how much more a life returns than it does with the script in the policy's place."""
    printed = _played(run, [_node(), str(_ARENA / "score.js"), "random", "scripted", _NAME, "--server"])
    found = {name: float(mean) for name, mean in re.findall(r"^(\w+): mean return (\S+)", printed, re.MULTILINE)}
    own = found.pop(_NAME)
    return {"score": own - found["scripted"], "return": own} | found


def _played(run: RunFolder, command: list[str]) -> str:
    with Server(f"{_NAME}={run.policy}", "--device", "cpu") as server:
        return subprocess.check_output([*command, server.websocket_address], text=True)


def _node() -> str:
    """The program, with the client built."""
    return str(builds.programs("node").node())
