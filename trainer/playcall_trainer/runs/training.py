"""The one training loop that every agent shares."""

import math
import time
from collections import deque
from contextlib import ExitStack, closing
from importlib.metadata import version
from statistics import fmean
from typing import Any

import numpy as np
import torch
from rich.console import Console

from playcall.errors import PolicyFailed
from playcall.formats.spec import PolicySpec
from playcall.games import make_games
from playcall_trainer.agents.base import Agent
from playcall_trainer.experience.actor import Actor, private_seed
from playcall_trainer.export.graphs import TorchGraph
from playcall_trainer.export.writing import export_policy
from playcall_trainer.runs.checkpoints import Checkpoint
from playcall_trainer.runs.devices import choose_threads
from playcall_trainer.runs.evaluation import MOST_COPIES, evaluate
from playcall_trainer.runs.folder import RunFolder
from playcall_trainer.runs.logs import Log
from playcall_trainer.runs.progress import Report, show_progress
from playcall_trainer.runs.recipe import Recipe
from playcall_trainer.runs.recipe_files import recipe_text
from playcall_trainer.schedules import Clock

_LOG_ROWS = 200
_RECENT_EPISODES = 20


def train(recipe: Recipe, folder: RunFolder, device: torch.device, console: Console) -> PolicySpec:
    """Trains, then exports the best weights to the folder's policy file, whose spec it returns."""
    with ExitStack() as resources:
        run = Run(recipe, folder, device, resources)
        console.print(f"Training {recipe.agent.kind} on {recipe.game.id} with the {device.type}, in {folder.path}")
        try:
            with show_progress(recipe.steps, console) as report:
                run.learn(report)
        finally:
            run.save("last")
    chosen = Checkpoint.load(folder.checkpoint("best" if recipe.evaluation.episodes else "last"))
    export_policy(chosen.policy(), chosen.spec, folder.policy)
    return chosen.spec


class Run:
    def __init__(self, recipe: Recipe, folder: RunFolder, device: torch.device, resources: ExitStack) -> None:
        self.recipe = recipe
        self.folder = folder
        self.clock = Clock(recipe.steps)
        random = np.random.default_rng(recipe.seed)
        torch_seed, training_seed, self._evaluation_seed = (private_seed(random) for _ in range(3))
        torch.manual_seed(torch_seed)

        games = resources.enter_context(closing(make_games(recipe.game.spec, recipe.game.copies)))
        policy = recipe.build_policy(games.observations, games.actions).to(device)
        choose_threads(policy)
        self.actor = Actor(games, policy, self.clock, training_seed, recipe.agent.discount, recipe.agent.rewards)
        self.agent: Agent[Any, Any] = recipe.agent.build(self.actor)
        self._graph = TorchGraph(policy, policy.spec())
        self._best = -math.inf

        # Only now, so that a recipe which cannot run leaves nothing behind.
        folder.begin(recipe_text(recipe))
        self._log = resources.enter_context(closing(Log(folder)))

    def learn(self, report: Report) -> None:
        clock, evaluation = self.clock, self.recipe.evaluation
        evaluate_every = evaluation.every or max(clock.total // 10, 1)
        log_every = min(max(clock.total // _LOG_ROWS, 1), 5000)
        recent: deque[float] = deque(maxlen=_RECENT_EPISODES)
        began, finished = time.monotonic(), False
        while not finished:
            before = clock.steps
            with self.agent.policy.perturbed():
                learnt = self.agent.update(self.agent.collect())
            finished = 2 * clock.steps - before > clock.total  # Another round like this one would overrun.
            due = clock.steps >= evaluation.delay and clock.steps // evaluate_every > before // evaluate_every
            if not (finished or due or clock.steps // log_every > before // log_every):
                continue

            scalars = {name: float(value) for name, value in learnt.items()}
            for name, value in scalars.items():
                if not math.isfinite(value):
                    raise PolicyFailed(f"{name} became {value} by step {clock.steps:,}; try a lower learning rate")
            if self.actor.finished:
                recent.extend(self.actor.finished)
                scalars["return"] = fmean(self.actor.finished)
                self.actor.finished.clear()
            if evaluation.episodes and (finished or due):
                score = scalars["evaluation_return"] = self._evaluate()
                finished |= evaluation.stop_at is not None and score >= evaluation.stop_at
            seconds = time.monotonic() - began
            self._log.write(clock.steps, scalars | {"seconds": seconds})
            report(clock.steps, seconds, fmean(recent or [math.nan]))

    def save(self, name: str, score: float | None = None) -> None:
        about = {
            "agent": self.recipe.agent.kind,
            "steps": str(self.clock.steps),
            "seed": str(self.recipe.seed),
            "sample": str(self.recipe.sample).lower(),
            "trainer": f"playcall {version('playcall')}",
        } | ({} if score is None else {"evaluation_return": f"{score:.6g}"})
        spec = self.agent.policy.spec(self.recipe.game.spec, about)
        Checkpoint(self.recipe, spec, self.agent.state_dict()).save(self.folder.checkpoint(name))

    def _evaluate(self) -> float:
        episodes = self.recipe.evaluation.episodes
        with closing(make_games(self.recipe.game.spec, min(episodes, MOST_COPIES))) as games:
            score = evaluate(self._graph, games, episodes, self._evaluation_seed, self.recipe.sample).mean_return
        # Of equal scores the later has had more practice.
        if score >= self._best:
            self._best = score
            self.save("best", score)
        return score
