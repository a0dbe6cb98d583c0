"""Playcall's side. Usage: python -m benchmarks.training.ours DEVICE CASE-OR-RECIPE [KEY=VALUE]..."""

import sys
import time
from contextlib import closing

import torch

from benchmarks.training.cases import CASES, EVALUATION_EPISODES
from benchmarks.workers import answer, messages
from playcall.games import make_games
from playcall_trainer.evaluation.episodes import evaluate
from playcall_trainer.export.graphs import TorchGraph
from playcall_trainer.recipe.files import load_recipe, parse_recipe
from playcall_trainer.runs.learner import Learner


def main(device: str, name: str, *assignments: str) -> None:
    recipe = parse_recipe(CASES[name].recipe, name, assignments) if name in CASES else load_recipe(name, assignments)
    learner = Learner(recipe, torch.device(device))
    assert recipe.evaluation_game
    answer({"weights": sum(each.numel() for each in learner.policy.parameters()), "most_steps": recipe.steps})
    for message in messages():
        if message == "evaluate":
            with closing(make_games(recipe.evaluation_game, EVALUATION_EPISODES)) as games:
                graph = TorchGraph(learner.policy, learner.policy.spec())
                answer(evaluate(graph, games, EVALUATION_EPISODES, seed=0, sample=False).mean_return)
            continue
        before, began = learner.clock.steps, time.perf_counter()
        while learner.clock.steps < before + message:
            learner.train_round()
        answer({"steps": learner.clock.steps - before, "seconds": time.perf_counter() - began})


if __name__ == "__main__":
    main(*sys.argv[1:])
