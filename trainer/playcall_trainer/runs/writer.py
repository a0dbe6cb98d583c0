"""Writes a run's config, metrics and checkpoints. Under torchrun only the first process does."""

import math
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from playcall.errors import BadInput
from playcall.formats.files import written_atomically
from playcall.games import Games, capped
from playcall.games.periods import CHOSEN_ON, LEARNT_ON, UNKNOWN, Period, Periods, period_of, select_period
from playcall.games.reports import report_lines
from playcall_trainer.console import say, warn
from playcall_trainer.evaluation.episodes import evaluate
from playcall_trainer.evaluation.scoring import score_policy
from playcall_trainer.experience.observed import ObservingGraph
from playcall_trainer.experience.processes import open_games
from playcall_trainer.export.graphs import StepGraph, TorchGraph, open_policy_file
from playcall_trainer.recipe.files import differences, recipe_text, stored_recipe
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.runs.learner import Learner
from playcall_trainer.runs.storage.checkpoints import Checkpoint, DamagedCheckpoint, about
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import MetricsLog, Row
from playcall_trainer.runs.storage.periods import ranges_learnt_on, require_same_training_bars

_MAX_COPIES = 64
_LEVEL = "curriculum_level"
_MAY_CHANGE_ON_RESUMING: dict[str, Any] = dict.fromkeys(
    ("description", "steps", "compile", "evaluation", "checkpoints", "sweep"), True
) | {"game": {"timeout"}, "remote": {"max_lag", "wait"}}


def find_resumable(folder: RunFolder, recipe: Recipe, resume: bool) -> Checkpoint | None:
    """The checkpoint to resume from, if there is one. Refuses to mix two runs in one folder."""
    if not (folder.config.exists() or folder.checkpoints() or folder.policy.exists()):
        return None
    if not resume:
        raise BadInput(f"{folder.path} already holds a run; pass --resume to go on with it, or choose another --out")
    saved, given = (each.model_dump(exclude=_MAY_CHANGE_ON_RESUMING) for each in (stored_recipe(folder.config), recipe))
    for key, was, now in differences(saved, given):
        raise BadInput(f'{folder.path} was begun with "{key}" as {was!r}, so it cannot be resumed with {now!r}')
    return folder.load_last() if folder.checkpoints() else None


class RunWriter:
    def __init__(
        self,
        folder: RunFolder,
        recipe: Recipe,
        learner: Learner,
        periods: Periods | None,
        earlier: Checkpoint | None,
    ) -> None:
        """`periods` are those of a game of recorded data. `earlier` is what the run resumes or starts from."""
        self._folder, self._recipe, self._learner, self._periods = folder, recipe, learner, periods
        self._chosen_on: Period | None = None
        self._ranges: dict[str, str] = {}
        if recipe.episodes and (periods or (learner.spaces.game and not recipe.game)):
            # Recordings may come from any period of their game.
            self._ranges[LEARNT_ON] = UNKNOWN
        elif periods:
            require_same_training_bars(periods, earlier if learner.clock.steps else None)
            self._ranges[LEARNT_ON] = ranges_learnt_on(recipe, periods, earlier)
        if periods and recipe.evaluates:
            with closing(self._open_games(1)) as games:
                self._chosen_on = period_of(games)
        if self._chosen_on:
            self._ranges[CHOSEN_ON] = self._chosen_on.dates
        self._graph = TorchGraph(learner.policy, learner.policy.spec())
        self._best = 0, -math.inf
        """The level on which the best checkpoint was scored, and its score."""
        if folder.best.exists():
            try:
                best = folder.load(folder.best)
                # Scores from different evaluation settings cannot be compared.
                if _evaluation_settings(best.recipe) == _evaluation_settings(recipe):
                    about_best = best.spec.about
                    self._best = int(about_best.get(_LEVEL, 0)), float(about_best["evaluation_return"])
            except DamagedCheckpoint as error:
                warn(f"{error}; the next evaluation replaces it")
        with written_atomically(folder.config) as file:
            file.write(recipe_text(recipe).encode())
        self._log = MetricsLog(folder, learner.clock.steps)

    @property
    def scored_on(self) -> str:
        """Words to follow a checkpoint's score."""
        return f" on {self._chosen_on}" if self._chosen_on else ""

    def say_periods(self) -> None:
        if self._periods and self._periods.current and not self._recipe.episodes:
            choosing = f", and choosing checkpoints on {self._chosen_on}" if self._chosen_on else ""
            say(f"Learning on {self._periods.current}{choosing}")

    def report_test_period(self) -> None:
        """Plays the exported policy on the data that it has not seen, if its game holds any back."""
        recipe, game = self._recipe, self._learner.spaces.game
        if self._periods and game:
            graph, episodes = open_policy_file(self._folder.policy), self._episodes or 1
            found = score_policy(graph, game, {}, episodes, 0, recipe.sample)
            for line in report_lines(found):
                say(line)

    def log(self, scalars: Row) -> None:
        self._log.write(self._learner.clock.steps, scalars)

    def evaluate(self, level: int) -> float | None:
        """Scores the current weights, and saves them if they are the best so far.

        `level` is that of the curriculum on which the score is earned, or 0. A later level beats any earlier score.
        """
        learner, graph = self._learner, ObservingGraph(self._graph)
        play = partial(self._play, graph)
        score = learner.source.evaluate(self._episodes, learner.evaluation_seed, self._recipe.sample, play)
        if score is None:
            return None
        score = float(f"{score:.6g}")
        # A tie goes to the later weights, which have trained for longer.
        if (level, score) >= self._best:
            self._best, scored_on = (level, score), {_LEVEL: str(level)} if level else {}
            self._checkpoint([], graph, evaluation_return=f"{score:.6g}", **scored_on).save(self._folder.best)
        return score

    def save(self, states: list[dict[str, Any]]) -> Checkpoint:
        path = self._folder.checkpoint_at(self._learner.clock.steps)
        checkpoint = self._checkpoint(states, None)
        checkpoint.save(path)
        # Delete only after saving. Any later checkpoints are damaged, or the run would have resumed from them.
        kept = [each for each in self._folder.checkpoints() if each <= path][-self._recipe.checkpoints.keep :]
        for each in set(self._folder.checkpoints()) - set(kept):
            each.unlink()
        return checkpoint

    def close(self) -> None:
        self._log.close()

    @property
    def _episodes(self) -> int:
        """Greedy play of a whole period gives the same episode every time."""
        settings = self._recipe.evaluation
        repeats = self._periods and "validation" in self._periods.named and not self._recipe.sample
        return 1 if repeats and "length" not in settings.game_options else settings.episodes

    def _play(self, graph: StepGraph) -> list[float]:
        episodes, seed = self._episodes, self._learner.evaluation_seed
        with closing(self._open_games(min(episodes, _MAX_COPIES))) as games:
            return evaluate(graph, games, episodes, seed, self._recipe.sample).returns

    def _open_games(self, count: int) -> Games:
        recipe, game = self._recipe, self._learner.spaces.game
        assert recipe.game and game, "recordings alone are not evaluated"
        games = open_games(capped(game, recipe.evaluation.max_steps), count, recipe.game.processes, recipe.game.timeout)
        select_period(games, "validation", recipe.evaluation.game_options)
        return games

    def _checkpoint(self, states: list[dict[str, Any]], evaluated: ObservingGraph | None, **more: str) -> Checkpoint:
        recipe, learner = self._recipe, self._learner
        own = learner.spaces.about if recipe.multi_agent else self._ranges
        spec = learner.policy.spec(
            learner.spaces.game, own | learner.source.about | about(recipe, learner.clock.steps) | more
        )
        spec = replace(spec, distributions=learner.observed.distributions(evaluated, self._episodes))
        return Checkpoint(recipe, spec, learner.weights(), learner.source.reward_shaper.state_dict(), states)


def _evaluation_settings(recipe: Recipe) -> dict[str, Any]:
    return recipe.evaluation.model_dump(include={"episodes", "max_steps", "game_options"})
