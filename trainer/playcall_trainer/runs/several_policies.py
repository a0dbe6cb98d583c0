"""Trains several policies in one multi-agent or remote game. Each is an ordinary run, in a folder of its own."""

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch

from playcall.errors import BadInput, PolicyFailed
from playcall.formats.files import written_atomically
from playcall.games.adapters.multi_agent import AgentId
from playcall_trainer.console import say, warn
from playcall_trainer.experience.actors.multi_agent import SharedGames
from playcall_trainer.experience.actors.opponent import opponent_of
from playcall_trainer.experience.actors.remote_games import RemoteGames
from playcall_trainer.experience.actors.sequence_source import SequenceSource
from playcall_trainer.experience.processes import GameFailed
from playcall_trainer.recipe.files import recipe_text
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.runs.callbacks import Callback
from playcall_trainer.runs.interrupts import Interrupted, deferred_interrupts
from playcall_trainer.runs.progress import show_progress
from playcall_trainer.runs.publishing import Publisher
from playcall_trainer.runs.sources import SourceFactory, as_begun, listening, playing_in, shared_games
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.training import TrainingRun
from playcall_trainer.runs.writer import find_resumable

Games = SharedGames | RemoteGames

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
    assert recipe.game
    parts = {}
    for number, (name, own) in enumerate(policies.items()):
        # Its steps are its agents' share, so that all end together.
        changes = {
            "game": recipe.game.model_copy(update={"policy": name}),
            "steps": max(round(recipe.steps * len(own) / agents), 1),
        }
        parts[name] = _recipe_of(recipe, name, number, changes), playing_in(games)
    _train(recipe, parts, games, folder, device, resume, publishers, callbacks)


def train_remote_policies(
    recipe: Recipe,
    games: RemoteGames,
    played_as: Mapping[str, str],
    folder: RunFolder,
    device: torch.device,
    *,
    resume: bool,
    publishers: Mapping[str, Publisher],
    callbacks: Sequence[Callback],
) -> None:
    """`played_as` has the name by which games ask for each of the recipe's `policies`."""
    if recipe.self_play and (taken := set(played_as) & set(map(opponent_of, played_as))):
        raise BadInput(f'"self_play" answers as "{taken.pop()}" itself, so no key of "policies" can have that name')
    find_resumable(folder, recipe, resume)
    parts = {
        name: (
            _recipe_of(recipe, name, number, {"spaces": policy.spaces, "policies": {}}),
            listening(games, played_as[name], folder.path / name),
        )
        for number, (name, policy) in enumerate(recipe.policies.items())
    }
    _train(recipe, parts, games, folder, device, resume, publishers, callbacks)


def _train(
    recipe: Recipe,
    parts: Mapping[str, tuple[Recipe, SourceFactory]],
    games: Games,
    folder: RunFolder,
    device: torch.device,
    resume: bool,
    publishers: Mapping[str, Publisher],
    callbacks: Sequence[Callback],
) -> None:
    with ExitStack() as resources:
        runs: list[TrainingRun] = []
        for name, (own, source_factory) in parts.items():
            run = TrainingRun(
                own,
                RunFolder(folder.path / name),
                device,
                resources,
                resume=resume,
                publisher=publishers.get(name),
                source_factory=source_factory,
                leader=runs[0] if runs else None,
            )
            runs.append(run)
        with written_atomically(folder.config) as file:
            file.write(recipe_text(recipe).encode())
        _export(runs, _Schedule(runs, games, recipe).learn(callbacks), games)


def _recipe_of(recipe: Recipe, name: str, number: int, changes: dict[str, Any]) -> Recipe:
    """It gets no score, and so its last weights are exported: a return depends on the other policies of its moment."""
    changes = changes | {"seed": recipe.seed + number * 2**32}
    if not recipe.self_play:  # There, an evaluation only adds to the pool.
        changes["evaluation"] = recipe.evaluation.model_copy(update={"episodes": 0})
    if recipe.start_from:
        changes["start_from"] = _own_start(recipe.start_from, name)
    if recipe.imitate:
        changes["imitate"] = recipe.imitate.of_policy(name)
    return recipe.model_copy(update=changes)


def _own_start(path: str, name: str) -> str | None:
    """A folder with a folder for each policy gives each its own, and gives a new policy nothing."""
    if Path(path, name).is_dir():
        return str(Path(path, name))
    if any(Path(path).glob("*/config.yaml")):
        say(f'{path} has no policy "{name}", so that one starts from new weights')
        return None
    return path


class _Schedule:
    """Gives the runs their rounds.

    A round of one policy plays the games, and so also gathers steps for the others. It gives way to any other that
    has work to do, so that a rare role holds nobody up.
    """

    def __init__(self, runs: list[TrainingRun], games: Games, whole: Recipe) -> None:
        self._runs, self._games, self._whole = runs, games, whole
        self._total = whole.steps if whole.listens else sum(run.recipe.steps for run in runs)
        self._current, self._round_began_at = runs[0], 0
        self._warned: set[TrainingRun] = set()
        games.should_pause = self._should_pause

    def learn(self, callbacks: Sequence[Callback]) -> list[TrainingRun]:
        """Returns the runs that were left unfinished because their agents play too seldom."""
        runs = self._runs
        for run in runs:
            run.begin(callbacks)
            if run.finished:
                _source(run).retire()
        with deferred_interrupts() as interrupt, show_progress(self._total, shown=True) as report:

            def report_all(steps: int, seconds: float, _: float) -> None:
                report(sum(run.learner.clock.steps for run in runs), seconds, math.nan)

            self._share_steps()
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
                except GameFailed:
                    for run in self._going:
                        run.save()
                    say("Saved every policy; go on with --resume")
                    raise
                if self._current.finished:
                    _source(self._current).retire()
                self._share_steps()
            for run in self._going:
                run.save()
        for run in runs:
            _source(run).finish()
        return [] if any(run.stopped for run in runs) else self._going

    @property
    def _going(self) -> list[TrainingRun]:
        return [run for run in self._runs if not run.ended]

    def _share_steps(self) -> None:
        """Only play shows how many agents each role of a remote game has, so that divides the remaining steps."""
        if not self._whole.listens:
            return
        if self._whole.agent.only_imitates and not (self._whole.imitate and self._whole.imitate.path):
            # Its steps are demonstrations, and not the policies' own play.
            for run in self._runs:
                run.learner.clock.total = max(self._total // len(self._runs), 1)
            return
        left = max(self._total - sum(run.learner.clock.steps for run in self._runs), 0)
        played = {run: _source(run).queue.added_steps for run in self._going}
        for run, own in played.items():
            share = own / sum(played.values()) if any(played.values()) else 1 / len(played)
            run.learner.clock.total = run.learner.clock.steps + max(round(left * share), 1)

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
                if not (_source(run).queue.added_steps or run.has_learnt or run in self._warned):
                    self._warned.add(run)
                    warn(f"{_how_seldom(run, self._games)}, so that policy is learning nothing yet")


def _export(runs: list[TrainingRun], starved: list[TrainingRun], games: Games) -> None:
    untrained = [run for run in starved if not run.has_learnt]
    for run in runs:
        if run in untrained:
            continue
        if run in starved:
            warn(f"{_how_seldom(run, games)}, so that policy stops early, at step {run.learner.clock.steps:,}")
        run.export()
    if untrained:
        listed_in = '"policies"' if isinstance(games, RemoteGames) else "`possible_agents`"
        raise PolicyFailed(
            f"{', and '.join(_how_seldom(run, games) for run in untrained)}, which is too few to learn from, so only "
            "the other policies were exported; let those agents play more often, go on with --resume and more "
            f"--steps, or leave them out of {listed_in}"
        )


def _source(run: TrainingRun) -> SequenceSource:
    source = run.learner.source
    assert isinstance(source, SequenceSource)
    return source


def _has_work(run: TrainingRun) -> bool:
    """It can learn, or its actor needs new weights before any more play."""
    return _source(run).ready or not _source(run).waiting


def _urgency(run: TrainingRun) -> tuple[bool, float]:
    return _has_work(run), -run.learner.clock.steps / run.learner.clock.total


def _how_seldom(run: TrainingRun, games: Games) -> str:
    own = _source(run).queue.added_steps
    return f'the agents of "{run.folder.path.name}" took {own:,} of the {games.steps_played:,} steps played'
