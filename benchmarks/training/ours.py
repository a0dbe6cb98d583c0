"""Playcall's side. Usage: python -m benchmarks.training.ours CASE DEVICE SEED [tuned]"""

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


def main(name: str, device: str, seed: str, tuned: str = "") -> None:
    case = CASES[name]
    seeded = [f"seed={seed}"]
    recipe = load_recipe(case.tuned, seeded) if tuned else parse_recipe(case.recipe, name, seeded)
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
