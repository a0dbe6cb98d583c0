"""Trains several policies in one multi-agent game. Each is an ordinary run, in a folder of its own."""

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

import torch

from playcall.errors import BadInput, PolicyFailed
from playcall.formats.files import written_atomically
from playcall.games.adapters.multi_agent import AgentId
from playcall_trainer.console import warn
from playcall_trainer.experience.actors.multi_agent import MultiAgentSource, SharedGames
from playcall_trainer.recipe.files import recipe_text
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.runs.callbacks import Callback
from playcall_trainer.runs.interrupts import Interrupted, deferred_interrupts
from playcall_trainer.runs.progress import show_progress
from playcall_trainer.runs.publishing import Publisher
from playcall_trainer.runs.sources import as_begun, playing_in, shared_games
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.training import TrainingRun
from playcall_trainer.runs.writer import find_resumable

# A role may come late in an episode, so fewer steps than this say nothing about how often it plays.
_FEWEST_STEPS_TO_JUDGE = 10_000
# The games go on for the last policies only if one would finish within this many times the run's steps.
_MOST_OVERTIME = 10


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
    first = RunFolder(folder.path / next(iter(policies)))
    recipe_as_begun = as_begun(recipe, first.load_last().spec if resume and first.checkpoints() else None)
    games, agents = shared_games(recipe_as_begun), sum(map(len, policies.values()))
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
        _export(runs, _Schedule(runs, games).learn(callbacks), games)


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


class _Schedule:
    """Gives the runs their rounds.

    A round of one policy plays the games, and so also gathers steps for the others. It gives way to any other that
    has work to do, so that a rare role holds nobody up.
    """

    def __init__(self, runs: list[TrainingRun], games: SharedGames) -> None:
        self._runs, self._games, self._total = runs, games, sum(run.recipe.steps for run in runs)
        self._current, self._round_began_at = runs[0], 0
        self._warned: set[TrainingRun] = set()
        games.should_pause = self._should_pause

    def learn(self, callbacks: Sequence[Callback]) -> list[TrainingRun]:
        """Returns the runs that were left unfinished because their agents play too seldom."""
        runs = self._runs
        for run in runs:
            run.begin(callbacks)
        with deferred_interrupts() as interrupt, show_progress(self._total, shown=True) as report:

            def report_all(steps: int, seconds: float, _: float) -> None:
                report(sum(run.learner.clock.steps for run in runs), seconds, math.nan)

            while not any(run.stopped for run in runs) and not self._nothing_left():
                self._warn_of_absent_roles()
                self._current = max(self._going, key=_urgency)
                self._round_began_at = _source(self._current).steps_played
                try:
                    self._current.round(interrupt, report_all)
                except Interrupted:
                    for run in self._going:
                        if run is not self._current:
                            run.save()
                    raise
            for run in self._going:
                run.save()
        for run in runs:
            _source(run).finish()
        return [] if any(run.stopped for run in runs) else self._going

    @property
    def _going(self) -> list[TrainingRun]:
        return [run for run in self._runs if not run.ended]

    def _should_pause(self) -> bool:
        if _source(self._current).steps_played > self._round_began_at:
            # Part of the round is stored already, and abandoning it skips its update.
            return self._starved(self._current)
        return any(map(_has_work, self._going)) or self._nothing_left()

    def _nothing_left(self) -> bool:
        return all(self._starved(run) and not _has_work(run) for run in self._going)

    def _starved(self, run: TrainingRun) -> bool:
        source, played, enough = _source(run), self._games.steps_played, max(self._total, _FEWEST_STEPS_TO_JUDGE)
        left = source.clock.total - source.clock.steps
        return played >= enough and left * played > _MOST_OVERTIME * enough * source.queue.added_steps

    def _warn_of_absent_roles(self) -> None:
        if self._games.steps_played >= _FEWEST_STEPS_TO_JUDGE:
            for run in self._going:
                if not (_source(run).queue.added_steps or run in self._warned):
                    self._warned.add(run)
                    warn(f"{_how_seldom(run, self._games)}, so that policy is learning nothing yet")


def _export(runs: list[TrainingRun], starved: list[TrainingRun], games: SharedGames) -> None:
    untrained = [run for run in starved if not run.has_learnt]
    for run in runs:
        if run in untrained:
            continue
        if run in starved:
            warn(f"{_how_seldom(run, games)}, so that policy stops early, at step {run.learner.clock.steps:,}")
        run.export()
    if untrained:
        raise PolicyFailed(
            f"{', and '.join(_how_seldom(run, games) for run in untrained)}, which is too few to learn from, so only "
            "the other policies were exported; let those agents play more often, go on with --resume and more "
            "--steps, or leave them out of `possible_agents`"
        )


def _source(run: TrainingRun) -> MultiAgentSource:
    source = run.learner.source
    assert isinstance(source, MultiAgentSource)
    return source


def _has_work(run: TrainingRun) -> bool:
    """It can learn, or its actor needs new weights before any more play."""
    return _source(run).ready or not _source(run).waiting


def _urgency(run: TrainingRun) -> tuple[bool, float]:
    return _has_work(run), -run.learner.clock.steps / run.learner.clock.total


def _how_seldom(run: TrainingRun, games: SharedGames) -> str:
    own = _source(run).queue.added_steps
    return f'the agents of "{run.folder.path.name}" took {own:,} of the {games.steps_played:,} steps played'
