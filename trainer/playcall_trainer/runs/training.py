"""The one training loop that every algorithm shares."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from statistics import fmean

import torch

from playcall.errors import PolicyFailed
from playcall.formats.spec import PolicySpec
from playcall_trainer import ranks
from playcall_trainer.console import say, warn
from playcall_trainer.evaluation.curves import draw_curves
from playcall_trainer.experience.processes import GameFailed
from playcall_trainer.experience.source import CollectionInterrupted
from playcall_trainer.export.writing import export_policy
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.runs.callbacks import Callback, RunHandle
from playcall_trainer.runs.curriculum import Curriculum
from playcall_trainer.runs.interrupts import Interrupted, deferred_interrupts
from playcall_trainer.runs.learner import Learner
from playcall_trainer.runs.patching.warm_start import load_start
from playcall_trainer.runs.progress import Report, show_progress
from playcall_trainer.runs.publishing import LivePublisher, Publisher
from playcall_trainer.runs.sources import SourceFactory, as_begun, open_source
from playcall_trainer.runs.statistics import GameStatistics
from playcall_trainer.runs.storage.checkpoints import Checkpoint
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.groups import group_by_recipe
from playcall_trainer.runs.storage.identity import naming_run, new_id, read_id, write_id
from playcall_trainer.runs.storage.logs import Row
from playcall_trainer.runs.storage.periods import fix_periods
from playcall_trainer.runs.writer import RunWriter, find_resumable
from playcall_trainer.stateful import Stateful

_LOG_ROWS = 200
_RECENT_EPISODES = 20


def train(
    recipe: Recipe,
    folder: RunFolder,
    device: torch.device,
    *,
    resume: bool = False,
    publisher: Publisher | None = None,
    callbacks: Sequence[Callback] = (),
    source_factory: SourceFactory = open_source,
) -> None:
    """Trains, then exports the best weights as the folder's policy file, and publishes it."""
    with ExitStack() as resources:
        run = TrainingRun(
            recipe, folder, device, resources, resume=resume, publisher=publisher, source_factory=source_factory
        )
        run.learn(callbacks)
        run.export()


class TrainingRun(Stateful):
    def __init__(
        self,
        recipe: Recipe,
        folder: RunFolder,
        device: torch.device,
        resources: ExitStack,
        *,
        resume: bool = False,
        publisher: Publisher | None = None,
        source_factory: SourceFactory = open_source,
        leader: "TrainingRun | None" = None,
    ) -> None:
        """Several policies in one game must be on one level of its curriculum, so only their `leader` moves it on."""
        recipe, periods = fix_periods(recipe, folder)
        self.recipe, self.folder, self._publisher = recipe, folder, publisher
        self.seconds = 0.0
        self.recent_returns: list[float] = []
        self.finished = self.gave_up = self.has_learnt = False
        self.curriculum: Curriculum = leader.curriculum if leader else Curriculum(recipe.curriculum)
        self._leads, self._level = leader is None, 0
        self._statistics = GameStatistics()
        self._callbacks: Sequence[Callback] = ()
        self._callbacks_metrics: Row = {}
        self._stop_requested = self.stopped = False
        self._live_publisher = (
            LivePublisher(publisher) if publisher and recipe.episodes and recipe.episodes.follow else None
        )
        first = ranks.rank() == 0

        def claim_folder() -> Checkpoint | None:
            resources.enter_context(folder.locked())
            return find_resumable(folder, recipe, resume)

        # A new folder is made only after the learner, so that a recipe which cannot run leaves nothing behind.
        existed = folder.path.exists()
        last = claim_folder() if first and existed else None
        start_from = None
        if first and recipe.start_from and not last:
            start_from = load_start(recipe)
        # A run that starts over beside an earlier policy file has none of its weights, and so is another run.
        self._id = (read_id(folder) if last or not folder.policy.exists() else None) or new_id()
        last_spec = ranks.from_first(last and last.spec.to_json())
        begun = as_begun(recipe, PolicySpec.from_json(last_spec) if last_spec else None)
        learner = Learner(
            begun, device, last or start_from, self._before_training, source_factory, resumes=bool(last_spec)
        )
        self.learner = resources.enter_context(closing(learner))
        self._resume(claim_folder() if first and not existed else last)
        writer = RunWriter(folder, recipe, self.learner, periods, last or start_from) if first else None
        self.writer = writer and resources.enter_context(closing(writer))
        if first:
            write_id(folder, self._id)
        self._handle = RunHandle(folder.path, recipe, learner.agent, self._request_stop, self._callbacks_metrics)

    def saved_names(self) -> Iterable[str]:
        own = "seconds", "recent_returns", "finished", "gave_up", "has_learnt"
        return (*own, "curriculum") if self.curriculum.levels and self._leads else own

    @property
    def ended(self) -> bool:
        return self.finished or self.stopped

    def learn(self, callbacks: Sequence[Callback] = ()) -> None:
        clock = self.learner.clock
        self.begin(callbacks)
        try:
            with deferred_interrupts() as interrupt, show_progress(clock.total, shown=bool(self.writer)) as report:
                while not self.ended:
                    self.round(interrupt, report)
        except GameFailed:
            # The other processes of a torchrun would never join in saving. An earlier checkpoint of this step is exact.
            if ranks.count() == 1 and not self.folder.checkpoint_at(clock.steps).exists():
                self.save()
                say(f"Saved at step {clock.steps:,}; go on with --resume")
            raise
        self.learner.source.finish()

    def begin(self, callbacks: Sequence[Callback]) -> None:
        recipe, clock = self.recipe, self.learner.clock
        if self.writer:
            doing = f"Resuming from step {clock.steps:,}:" if clock.steps else "Training"
            where = f"{self.learner.source.name} with the {self.learner.policy.device.type}, in {self.folder.path}"
            say(f"{doing} {recipe.agent.kind} on {where}")
            self.writer.say_periods()
        self._callbacks = callbacks
        for callback in callbacks:
            callback.on_start(self._handle)
        self._began = time.monotonic() - self.seconds

    def round(self, interrupt: Callable[[], int], report: Report) -> None:
        """Collects and updates once, and then evaluates, logs and saves if any is due."""
        recipe, clock, source = self.recipe, self.learner.clock, self.learner.source
        before, played, scalars = clock.steps, source.steps_played, {}
        source.interrupted = interrupt
        with suppress(CollectionInterrupted):
            scalars = self.learner.train_round()
        self.has_learnt |= bool(scalars)
        outcomes, source.outcomes = source.outcomes, []
        self._statistics.add(outcomes)
        # Stop if another round of this length would exceed the run's steps.
        self.finished = clock.steps + source.steps_played - played > clock.total
        signal = ranks.highest(interrupt())

        tenth = max(clock.total // 10, 1)
        evaluated = self._due(before, recipe.evaluation.every or tenth, recipe.evaluation.delay)
        if evaluated:
            scalars |= self._evaluate()
        if evaluated or self._due(before, min(max(clock.total // _LOG_ROWS, 1), 5000)):
            self._log(scalars, report)
        if self._leads and not self.finished:
            self.curriculum.judge(outcomes, source.episodes_in_progress, clock.steps)
        self._follow_curriculum()
        saved = signal or self._due(before, recipe.checkpoints.every or tenth)
        if saved:
            self.save()
        if signal and not self.finished:
            say(f"Stopped and saved at step {clock.steps:,}; go on with --resume")
            raise Interrupted(signal, clock.steps)

        self.stopped = bool(self._callbacks and ranks.highest(self._stop_requested))
        if self.stopped and not evaluated:
            self._log(scalars | self._evaluate(), report)
        if self.stopped and not saved:
            self.save()
        if self.finished and self._leads:
            self.curriculum.warn_if_unfinished()
        if self.ended and not self.has_learnt:
            warn('nothing was learnt: the run ended before "agent.start", or before any episode did')

    def export(self) -> None:
        if not self.writer:
            return
        recipe, folder = self.recipe, self.folder
        draw_curves(group_by_recipe([folder]), folder.curves)
        chosen = folder.load_best() if recipe.evaluates else folder.load_last()
        export_policy(chosen.policy(), naming_run(chosen.spec, self._id), folder.policy)
        score = chosen.spec.about.get("evaluation_return")
        scored = f", which scored {score}{self.writer.scored_on}," if score else ""
        say(f"Exported the weights of step {chosen.steps:,}{scored} to {folder.policy}")
        self.writer.report_test_period()
        if self.gave_up:
            raise PolicyFailed(f"the run gave up, as it scored below {recipe.evaluation.stop_below:g}")
        if self._publisher and self.has_learnt:
            self._publisher.publish(folder.policy)
        elif self._publisher:
            warn("nothing was published, since nothing was learnt; train for more --steps")

    def _before_training(self, policy: TorchPolicy, spec: PolicySpec) -> None:
        if not self._publisher:
            return
        self._publisher.require_same_spaces(spec)
        # Games need a version to play before they can record anything to learn from.
        if self._live_publisher and not self._publisher.has_versions:
            write_id(self.folder, self._id)
            self._publisher.export(policy, naming_run(spec, self._id))

    def _request_stop(self) -> None:
        self._stop_requested = True

    def _follow_curriculum(self) -> None:
        """Gives the games the parameters of the present level, unless they have them already."""
        if self.curriculum.levels and self._level != self.curriculum.level:
            first, self._level = not self._level, self.curriculum.level
            # The source began its first episodes before it had any parameters.
            if not self.learner.source.set_parameters(self.curriculum.parameters) or first:
                self.learner.agent.restart()

    def _due(self, before: int, every: int, delay: int = 0) -> bool:
        steps = self.learner.clock.steps
        return self.finished or (steps >= delay and steps // every > before // every)

    def _evaluate(self) -> Row:
        if not self.recipe.evaluates:
            return {}
        # A local game is evaluated on its last level, but remote games are scored on the level that they train on.
        level = self._level if self.recipe.listens else 0
        score: float | None = ranks.from_first(self.writer and self.writer.evaluate(level))
        if score is None:
            return {}
        settings = self.recipe.evaluation
        # A policy is expected to score badly until its last level, and a remote score before then is of an easier game.
        may_give_up = self.curriculum.on_last_level or self.finished
        self.gave_up = may_give_up and settings.stop_below is not None and score < settings.stop_below
        may_stop = self.curriculum.on_last_level or not self.recipe.listens
        reached = may_stop and settings.stop_at is not None and score >= settings.stop_at
        self.finished |= self.gave_up or reached
        for callback in self._callbacks:
            callback.on_evaluation(self._handle, score)
        return {"rating" if self.recipe.self_play else "evaluation_return": score}

    def _log(self, scalars: Row, report: Report) -> None:
        steps, self.seconds = self.learner.clock.steps, time.monotonic() - self._began
        returns = [each for own in ranks.gather(self.learner.source.episode_returns) for each in own]
        self.learner.source.episode_returns.clear()
        self.recent_returns = (self.recent_returns + returns)[-_RECENT_EPISODES:]
        row = {"seconds": self.seconds} | ({"return": fmean(returns)} if returns else {}) | scalars
        if recorded := self.learner.source.recorded_returns:
            row["recorded_return"] = fmean(recorded)
            recorded.clear()
        row |= ({"level": self._level} if self._level else {}) | self._statistics.take_row()
        try:
            for callback in self._callbacks:
                callback.on_report(self._handle, {"steps": steps} | row | self._callbacks_metrics)
        finally:
            if self.writer:
                self.writer.log(row | self._callbacks_metrics)
        self._callbacks_metrics.clear()
        report(steps, self.seconds, fmean(self.recent_returns or [math.nan]))

    def save(self) -> None:
        self.seconds = time.monotonic() - self._began
        states = ranks.gather(
            self.learner.state_dict() | {"run": self.state_dict(), "statistics": self._statistics.state_dict()}
        )
        if self.writer:
            checkpoint = self.writer.save(states)
            if self._live_publisher and self.has_learnt and not self.finished:
                spec = naming_run(checkpoint.spec, self._id)
                self._live_publisher.renew(self.learner.policy, spec, self.learner.source)
        for callback in self._callbacks:
            callback.on_checkpoint(self._handle, self.folder.checkpoint_at(self.learner.clock.steps))

    def _resume(self, checkpoint: Checkpoint | None) -> None:
        saved = checkpoint and (
            checkpoint.steps,
            checkpoint.weights,
            checkpoint.ranks,
            checkpoint.recipe == self.recipe,
        )
        if saved := ranks.from_first(saved):
            steps, weights, states, same_recipe = saved
            self.load_state_dict(states[0]["run"])
            self._follow_curriculum()
            self.learner.resume(steps, weights, states)
            if len(states) == ranks.count():
                self._statistics.load_state_dict(states[ranks.rank()].get("statistics", {}))
            # More steps, or a higher target, give a finished run more to do.
            self.finished = (self.finished and same_recipe) or steps >= self.recipe.steps
        self._follow_curriculum()
