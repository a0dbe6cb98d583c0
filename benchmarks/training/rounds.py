"""Trains a recipe for the steps that it is asked for, on today's code or the release's.

Usage: python -m benchmarks.training.rounds RECIPE [KEY=VALUE]...
"""

import sys
import time

import torch

from benchmarks.workers import answer, messages
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs.learner import Learner


def main(recipe: str, *assignments: str) -> None:
    learner = Learner(load_recipe(recipe, assignments), torch.device("cpu"))
    train_round = getattr(learner, "play_and_learn", None) or learner.train_round  # The first is the release's name.
    for steps in messages():
        before, began = learner.clock.steps, time.perf_counter()
        while learner.clock.steps < before + steps:
            train_round()
        answer((learner.clock.steps - before) / (time.perf_counter() - began))


if __name__ == "__main__":
    main(*sys.argv[1:])
