"""Trains several policies in one multi-agent game. Each is an ordinary run, in a folder of its own."""

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

import torch

from playcall.errors import BadInput
from playcall.games.adapters.multi_agent import AgentId
from playcall_trainer.files import written_atomically
from playcall_trainer.runs.callbacks import Callback
from playcall_trainer.runs.folder import RunFolder
from playcall_trainer.runs.interrupts import Interrupted, deferred_interrupts
from playcall_trainer.runs.progress import show_progress
from playcall_trainer.runs.publishing import Publisher
from playcall_trainer.runs.recipe import Recipe
from playcall_trainer.runs.recipe_files import recipe_text
from playcall_trainer.runs.sources import playing_in, shared_games
from playcall_trainer.runs.training import TrainingRun
from playcall_trainer.runs.writer import find_resumable


def train_policies(
    recipe: Recipe,
    policies: Mapping[str, Sequence[AgentId]],
    folder: RunFolder,
    device: torch.device,
    *,
    resume: bool,
    publishers: Mapping[str, Publisher],
    callbacks: Sequence[Callback],
) -> None:
    if recipe.game and recipe.game.policy:
        raise BadInput(f'"{recipe.game.policy}" is trained beside other policies; use the folder that holds them all')
    if recipe.self_play:
        raise BadInput(f'"self_play" needs one policy for all agents, but here there are {" and ".join(policies)}')
    find_resumable(folder, recipe, resume)
    games, agents = shared_games(recipe), sum(map(len, policies.values()))
    with ExitStack() as resources:
        runs = [
            TrainingRun(
                _recipe_of(recipe, name, len(own) / agents, number),
                RunFolder(folder.path / name),
                device,
                resources,
                resume=resume,
                publisher=publishers.get(name),
                source_factory=playing_in(games),
            )
            for number, (name, own) in enumerate(policies.items())
        ]
        with written_atomically(folder.config) as file:
            file.write(recipe_text(recipe).encode())
        _learn(runs, callbacks)
        for run in runs:
            run.export()


def _recipe_of(recipe: Recipe, name: str, share: float, number: int) -> Recipe:
    """Its steps are its agents' share, so that all end together.

    It is not evaluated, and so its last weights are exported: a return depends on the other policies of its moment.
    """
    assert recipe.game
    return recipe.model_copy(
        update={
            "game": recipe.game.model_copy(update={"policy": name}),
            "steps": max(round(recipe.steps * share), 1),
            "seed": recipe.seed + number * 2**32,
            "evaluation": recipe.evaluation.model_copy(update={"episodes": 0}),
        }
    )


def _learn(runs: list[TrainingRun], callbacks: Sequence[Callback]) -> None:
    """A round of one policy plays the games, and so also gathers steps for the others."""

    def urgency(run: TrainingRun) -> tuple[bool, float]:
        source = run.learner.source
        return source.ready, -source.clock.steps / source.clock.total

    for run in runs:
        run.begin(callbacks)
    total = sum(run.recipe.steps for run in runs)
    with deferred_interrupts() as interrupt, show_progress(total, shown=True) as report:

        def report_all(steps: int, seconds: float, _: float) -> None:
            report(sum(run.learner.clock.steps for run in runs), seconds, math.nan)

        while (going := [run for run in runs if not run.ended]) and not any(run.stopped for run in runs):
            try:
                (latest := max(going, key=urgency)).round(interrupt, report_all)
            except Interrupted:
                for run in going:
                    if run is not latest:
                        run.save()
                raise
        for run in going:
            run.save()
