"""Searches a recipe's `sweep.space` with Optuna. All progress is in the study, so any worker may die or join."""

import hashlib
import json
import multiprocessing
import warnings
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import optuna
import torch
from optuna.trial import TrialState
from pydantic import BaseModel
from sqlalchemy import URL

from playcall.errors import BadInput, PlaycallError
from playcall.formats.files import written_atomically
from playcall_trainer.console import say
from playcall_trainer.experience.actors.launcher import LaunchFailed, LaunchSettings
from playcall_trainer.recipe.files import assigned, recipe_text, resolve_recipe
from playcall_trainer.recipe.schema import FORMAT_VERSION, Document, Recipe, SweepRange
from playcall_trainer.recipe.spaces import game_spaces
from playcall_trainer.runs.callbacks import Callback, RunHandle
from playcall_trainer.runs.endpoints import endpoint_for
from playcall_trainer.runs.interrupts import exit_when_interrupted
from playcall_trainer.runs.sources import SourceFactory, listening, open_source, remote_games
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.periods import fix_periods
from playcall_trainer.runs.training import TrainingRun

_DONE = (TrialState.COMPLETE, TrialState.PRUNED)
_HEARTBEAT_SECONDS = 10
_LATER_KEYS = {
    "compile",
    "critic_only",
    "curiosity",
    "curriculum",
    "image_layout",
    "imitate",
    "policies",
    "policy",
    "processes",
    "remote",
    "self_play",
    "target_kl",
    "timeout",
    "training_only",
    "up_to",
    "wrappers",
}
"""At their defaults these are left out of a study's name, so a study that was stored without them can go on."""


@dataclass(frozen=True)
class Sweep:
    name: str
    document: Document
    """The recipe as typed, so that a swept key replaces what its author wrote and nothing more."""
    folder: Path
    storage: str | None
    device: torch.device
    launch: LaunchSettings | None = None
    played_as: str = ""
    """The name by which launched games ask for the policy."""

    def run(self, trials: int | None, jobs: int) -> optuna.trial.FrozenTrial:
        """Runs until the study has that many finished trials. Writes best.yaml, and returns its trial."""
        recipe = self._recipe({})
        if not (recipe.sweep.space and recipe.evaluates):
            raise BadInput(f'{self.name}: a sweep needs keys in "sweep.space", and a game to evaluate on')
        if recipe.policies:
            raise BadInput(f'{self.name}: a sweep needs one score, which a recipe with "policies" does not have')
        if recipe.listens and not self.launch:
            raise BadInput(f"{self.name}: each trial must start the remote game itself; give its command with --launch")
        self._source(recipe, RunFolder(self.folder))  # Fail now on a recipe that does not go with --launch.
        for key, options in recipe.sweep.space.items():
            for value in (options.low, options.high) if isinstance(options, SweepRange) else options:
                self._recipe({key: value})
        if jobs > 1 and (recipe.agent.starts_processes or (recipe.game and recipe.game.processes > 1)):
            raise BadInput("each trial starts processes of its own, so they run one at a time; drop --jobs")
        game_spaces(recipe)  # Fail now on a game that cannot be built, rather than prune every trial.
        self.folder.mkdir(parents=True, exist_ok=True)
        study, trials = self._study(), trials or recipe.sweep.trials

        context = multiprocessing.get_context("spawn")
        others = [context.Process(target=self.work, args=(trials,), daemon=True) for _ in range(jobs - 1)]
        for process in others:
            process.start()
        self.work(trials)
        for process in others:
            process.join()
        if not study.get_trials(states=[TrialState.COMPLETE]):
            raise BadInput("no trial ran to its end; every one was refused, or diverged")
        self._write_best(study)
        return study.best_trial

    def work(self, trials: int) -> None:
        study, parent = self._study(), multiprocessing.parent_process()
        while len(study.get_trials(deepcopy=False, states=_DONE)) < trials and (not parent or parent.is_alive()):
            with exit_when_interrupted():
                study.optimize(self._run_trial, n_trials=1)
            if study.get_trials(deepcopy=False, states=[TrialState.COMPLETE]):
                self._write_best(study)

    def _run_trial(self, trial: optuna.Trial) -> float:
        values = {key: _suggest(trial, key, options) for key, options in self._recipe({}).sweep.space.items()}
        trial.set_user_attr("values", values)
        folder = RunFolder.unused(f"trial-{trial.number}", within=self.folder / trial.study.study_name)
        try:
            with ExitStack() as resources:
                recipe = self._recipe(values)
                run = TrainingRun(recipe, folder, self.device, resources, source_factory=self._source(recipe, folder))
                run.learn([pruner := _Pruner(trial, run)])
            if not pruner.scores:
                raise optuna.TrialPruned('too few of its episodes ended for "evaluation.episodes"')
        except LaunchFailed:
            raise
        except (optuna.TrialPruned, PlaycallError) as cause:
            say(f"Trial {trial.number} was pruned, as {cause}: {json.dumps(values)}")
            raise optuna.TrialPruned from None
        assert run.writer, "a sweep's trial runs in one process"
        say(f"Trial {trial.number} scored {max(pruner.scores):g}{run.writer.scored_on}: {json.dumps(values)}")
        return max(pruner.scores)

    def _source(self, recipe: Recipe, folder: RunFolder) -> SourceFactory:
        if not self.launch:
            return open_source
        return listening(remote_games(recipe, endpoint_for(self.launch)), self.played_as, folder.path)

    def _recipe(self, values: dict[str, Any]) -> Recipe:
        document = assigned(self.document, [f"{key}={json.dumps(value)}" for key, value in values.items()])
        return resolve_recipe(document, self.name)

    def _study(self) -> optuna.Study:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
        url = self.storage or URL.create("sqlite", database=str(self.folder.resolve() / "study.db")).render_as_string()
        try:
            storage = optuna.storages.RDBStorage(url, heartbeat_interval=_HEARTBEAT_SECONDS)
        except Exception as error:  # Each database driver has errors of its own.
            cause = error.__cause__ or error
            raise BadInput(f"the sweep's storage cannot be opened: {str(cause).splitlines()[0]}") from error
        # Trials of different recipes cannot be compared, so each recipe has a study of its own.
        recipe, _ = fix_periods(self._recipe({"sweep.trials": 1}))
        names = [study_name(recipe, version) for version in range(FORMAT_VERSION, 0, -1)]
        stored = optuna.get_all_study_names(storage)
        name = next((each for each in names if each in stored), names[0])
        pruner = optuna.pruners.MedianPruner(n_startup_trials=4, n_warmup_steps=1)
        study = optuna.create_study(
            storage=storage, pruner=pruner, study_name=name, direction="maximize", load_if_exists=True
        )
        # Every worker, and every restart, must draw different values.
        study.sampler = optuna.samplers.TPESampler(seed=self._seed(study), n_startup_trials=6, constant_liar=True)
        return study

    def _seed(self, study: optuna.Study) -> int | None:
        alone = self.storage is None and not multiprocessing.parent_process()
        return self._recipe({}).seed + len(study.get_trials(deepcopy=False)) if alone else None

    def _write_best(self, study: optuna.Study) -> None:
        best = self._recipe(study.best_trial.user_attrs["values"] | {"sweep": {}})
        with written_atomically(self.folder / "best.yaml") as file:
            file.write(recipe_text(best).encode())


class _Pruner(Callback):
    def __init__(self, trial: optuna.Trial, run: TrainingRun) -> None:
        self._trial, self._run = trial, run
        self.scores: list[float] = []

    def on_evaluation(self, run: RunHandle, mean_return: float) -> None:
        self._trial.report(mean_return, len(self.scores))
        self.scores.append(mean_return)
        if not self._run.finished and self._trial.should_prune():
            raise optuna.TrialPruned(f"it scored {mean_return:g} at step {run.steps:,}")


def study_name(recipe: Recipe, version: int) -> str:
    """The name depends on the recipe's format `version` at the time when the study was begun."""
    identity = recipe.model_copy(update={"format_version": version}).model_dump_json(exclude=_unused_later_keys(recipe))
    return f"study-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"


def _unused_later_keys(settings: BaseModel) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, field in type(settings).model_fields.items():
        value = getattr(settings, key)
        if key in _LATER_KEYS and value == field.default:
            found[key] = True
        elif isinstance(value, BaseModel):
            found[key] = _unused_later_keys(value)
        elif isinstance(value, tuple | dict):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            found[key] = {at: _unused_later_keys(each) for at, each in items if isinstance(each, BaseModel)}
    return found


def _suggest(trial: optuna.Trial, key: str, options: SweepRange | tuple[Any, ...]) -> Any:
    if not isinstance(options, SweepRange):
        # As JSON, since a choice may be a list or a mapping, which Optuna cannot store.
        return json.loads(trial.suggest_categorical(key, [json.dumps(choice) for choice in options]))
    if isinstance(options.low, int) and isinstance(options.high, int):
        return trial.suggest_int(key, options.low, options.high, log=options.log)
    return trial.suggest_float(key, options.low, options.high, log=options.log)
