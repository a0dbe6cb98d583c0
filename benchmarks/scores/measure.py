"""Trains one seed of a recipe and scores its export."""

import math
import os
import shutil

from benchmarks.scores.baselines import baselines
from benchmarks.scores.goals import Goal
from benchmarks.scores.playing import play_file
from benchmarks.scores.remote import train_with_game
from benchmarks.scores.studies import Findings, adaptation, test_period, unseen_tasks
from playcall.formats.spec import GameSpec
from playcall_trainer.recipe.files import stored_recipe
from playcall_trainer.runs.devices import DeviceChoice, choose_device
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import read_metrics
from playcall_trainer.runs.training import train


def measure(goal: Goal, seed: int, folder: RunFolder) -> Findings:
    """A folder that already holds this very run, finished, is played without being trained again."""
    recipe = goal.recipe(seed)
    cpu_seconds = math.inf
    if not (folder.policy.exists() and stored_recipe(folder.config) == recipe):
        shutil.rmtree(folder.path, ignore_errors=True)
        began = sum(os.times()[:4])
        if goal.remote_game:
            train_with_game(recipe, folder, goal.remote_game)
        else:
            train(recipe, folder, choose_device(DeviceChoice.AUTO, recipe))
        cpu_seconds = sum(os.times()[:4]) - began
    found = goal.study(folder) if goal.study else {}
    if "score" not in found:
        found["score"] = goal.score(play_file(folder.policy))
    *_, last = read_metrics(folder.metrics)
    # On a busy machine the clock also counts other work, and the number of seeds depends on these seconds.
    return _rounded(found) | {"steps": int(last["steps"]), "seconds": round(min(last["seconds"], cpu_seconds))}


def measure_baselines(goal: Goal) -> Findings:
    """Only Playcall's own games have them, and only where the score is that of playing the game."""
    game = goal.recipe().evaluation_game
    if not (game and game.id.startswith("playcall/")) or goal.study in (adaptation, unseen_tasks):
        return {}
    if goal.study is test_period:
        game = GameSpec(game.id, game.options | {"period": "test"})
    return _rounded(baselines(game, goal.score, min if goal.counts == "steps_over_shortest" else max))


def _rounded(found: Findings) -> Findings:
    return {name: round(value, 3 if abs(value) < 1 else 2) for name, value in found.items()}
