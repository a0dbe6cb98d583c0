"""Training as a library call. `trainer train` is a thin caller of it."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv

from playcall.errors import BadInput
from playcall.formats.spec import CALLABLE_GAME, GameSpec
from playcall.formats.stores import local_path
from playcall_server.host import ListenSettings, Security
from playcall_trainer import ranks
from playcall_trainer.console import printing
from playcall_trainer.evaluation.scoring import score_policy
from playcall_trainer.experience.actors.endpoint import EndpointSettings
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.recipe.files import (
    find_recipe,
    overridden,
    read_document,
    resolve_recipe,
    stored_recipe,
    with_keys_of_run,
)
from playcall_trainer.recipe.limits import check_size
from playcall_trainer.recipe.schema import Document, game_factory
from playcall_trainer.recipe.spaces import policies_of
from playcall_trainer.recipe.tables import with_tables_saved
from playcall_trainer.runs import training
from playcall_trainer.runs.callbacks import Callback
from playcall_trainer.runs.devices import choose_device, preserved_torch_state
from playcall_trainer.runs.publishing import Publisher
from playcall_trainer.runs.several_policies import train_policies
from playcall_trainer.runs.sources import listening, open_source
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import Row, read_metrics

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class TrainingResult:
    """What `train` returns:

    result.policy                   # the path of the policy file
    result.metrics                  # what the run logged
    result.evaluate(episodes=100)   # play the policy file, and score it
    """

    folder: Path
    _game: GameSpec | None = field(repr=False)
    _sample: bool = field(repr=False)
    _policies: tuple[str, ...] = field(default=(), repr=False)

    @property
    def policies(self) -> dict[str, "TrainingResult"]:
        """The result of each policy, if a multi-agent game has several."""
        return {name: TrainingResult(self.folder / name, self._game, self._sample) for name in self._policies}

    @property
    def _run(self) -> RunFolder:
        if self._policies:
            raise BadInput(f"this run has several policies; choose one, as in `.policies[{self._policies[0]!r}]`")
        return RunFolder(self.folder)

    @property
    def policy(self) -> Path:
        return self._run.policy

    @property
    def metrics(self) -> list[Row]:
        """The rows of metrics.csv, without their empty cells."""
        return read_metrics(self._run.metrics)

    @property
    def steps(self) -> int:
        return int(self.metrics[-1]["steps"])

    def evaluate(
        self,
        episodes: int = 100,
        *,
        seed: int = 0,
        sample: bool | None = None,
        game_options: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Plays the policy file, and returns what `trainer eval --json` prints."""
        if self._game is None:
            raise BadInput("the run has no game to evaluate on")
        if episodes < 1:
            raise BadInput(f"episodes must be at least 1, not {episodes}")
        graph, sample = open_policy_file(self.policy), self._sample if sample is None else sample
        game = replace(graph.spec.game or self._game, factory=self._game.factory)
        return score_policy(graph, game, game_options or {}, episodes, seed, sample)


def train(
    recipe: PathLike | Mapping[str, Any] | None = None,
    *,
    game: str | Callable[..., gymnasium.Env[Any, Any] | VectorEnv[Any, Any, Any]] | None = None,
    episodes: PathLike | None = None,
    agent: str | type | None = None,
    out: PathLike | None = None,
    steps: int | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    device: str = "auto",
    resume: bool = False,
    publish: PathLike | None = None,
    live: bool = False,
    name: str | None = None,
    listen: str | EndpointSettings | None = None,
    allow_anonymous: bool = False,
    callbacks: Sequence[Callback] = (),
    verbose: bool = False,
) -> TrainingResult:
    """Trains a policy and exports it.

    `recipe` is a bundled recipe's name, a path or a dictionary. `game` is a Gymnasium id, or a callable that makes
    one copy or a vector of them. `episodes` is the command's --from, and the other arguments are its flags. Ctrl-C and
    SIGTERM save the run, and then raise KeyboardInterrupt.
    """
    if not (game is None or isinstance(game, str) or callable(game)):
        raise BadInput(f"game is a Gymnasium id or a callable that makes one, such as `lambda: MyEnv()`, not {game!r}")
    if not (isinstance(callbacks, Sequence) and all(isinstance(each, Callback) for each in callbacks)):
        raise BadInput(f"callbacks is a list of instances of playcall_trainer.Callback, not {callbacks!r}")
    if agent and (recipe or not (game or episodes)):
        raise BadInput("a recipe names its own agent; --agent goes with --game or --from alone")
    if name and not (publish or listen):
        raise BadInput("--name is the name to publish or to play under, so it needs --publish or --listen")
    if live and not publish:
        raise BadInput("--live makes the published versions stable, so it needs --publish")
    if allow_anonymous and not listen:
        raise BadInput("--allow-anonymous needs --listen")
    endpoint = _endpoint(listen, allow_anonymous) if listen else None
    for flag, path in (("--out", out), ("--from", episodes)):
        local_path(flag, path or "")
    factory = game if callable(game) else None
    if resume and out and not (recipe or episodes or agent or isinstance(game, str)):
        recipe = _saved_recipe(RunFolder(Path(out)), required=not factory)
        if recipe and (publish or listen) and not name:
            raise BadInput(f"with no recipe named, {'--publish' if publish else '--listen'} needs a --name")

    recipe, set = with_tables_saved((recipe, set), out)
    flags = {"game.id": CALLABLE_GAME if factory else game, "episodes.path": episodes, "seed": seed, "steps": steps}
    changes = _as_document({**(set or {}), **{key: value for key, value in flags.items() if value is not None}})
    with printing(verbose), game_factory(factory), preserved_torch_state(device):
        if recipe:
            title, source, document = _read(recipe)
        elif game or episodes:
            algorithm = _as_document(agent or ("bc" if episodes else "ppo"))
            title, source, document = _title(algorithm, changes), "the recipe", {"agent": {"kind": algorithm}}
        else:
            raise BadInput(
                "name a recipe, a game with --game, or episodes with --from; `trainer recipes` lists the recipes"
            )
        folder = RunFolder(Path(out)) if out else RunFolder.latest(title) if resume else RunFolder.unused(title)
        document = overridden(document, changes)
        if resume and folder.config.exists():
            document = with_keys_of_run(document, source, stored_recipe(folder.config))
        settings = resolve_recipe(document, source, name or title if publish else None)
        chosen_device = choose_device(device, settings)
        title, policies = name or title, policies_of(settings)
        with ranks.joined(chosen_device):
            if len(policies) > 1 and not listen:
                publishers = {each: Publisher(publish, f"{title}-{each}", live=live) for each in policies if publish}
                train_policies(
                    settings, policies, folder, chosen_device, resume=resume, publishers=publishers, callbacks=callbacks
                )
            else:
                training.train(
                    settings,
                    folder,
                    chosen_device,
                    resume=resume,
                    publisher=Publisher(publish, title, live=live) if publish and ranks.rank() == 0 else None,
                    callbacks=callbacks,
                    source_factory=listening(_named(endpoint, title)) if endpoint else open_source,
                )
        names = tuple(policies) if len(policies) > 1 else ()
        return TrainingResult(folder.path.absolute(), settings.evaluation_game, settings.sample, names)


def _endpoint(listen: str | EndpointSettings, allow_anonymous: bool) -> EndpointSettings:
    if isinstance(listen, EndpointSettings):
        return listen
    return EndpointSettings(ListenSettings.parse(str(listen), None, Security(allow_anonymous=allow_anonymous)))


def _named(endpoint: EndpointSettings, name: str) -> EndpointSettings:
    if "@" in name:
        raise BadInput(f'games cannot ask for "{name}", since "@" marks a version; pass another --name')
    return replace(endpoint, name=name)


def _saved_recipe(folder: RunFolder, *, required: bool) -> Path | None:
    if required and not folder.config.exists():
        raise BadInput(f"{folder.path} holds no run to resume")
    return folder.config if folder.config.exists() else None


def _read(given: PathLike | Mapping[str, Any]) -> tuple[str, str, Document]:
    """A name for the run, a name for the recipe in errors, and the recipe's document."""
    if isinstance(given, Mapping):
        return "run", "the recipe", _as_document(dict(given))
    path = find_recipe(str(given))
    return path.resolve().parent.name if path.name == "config.yaml" else path.stem, path.name, read_document(path)


def _title(algorithm: str, changes: Document) -> str:
    subject = changes.get("game.id") or Path(changes["episodes.path"]).resolve().stem
    return re.sub(r"\W+", "-", f"{subject}-{algorithm}".lower()).lstrip("-")


def _as_document(value: Any) -> Any:
    """Python values as a recipe file would hold them. A class becomes its `module:Class`."""

    def convert(each: Any) -> Any:
        if isinstance(each, os.PathLike):
            return os.fspath(each)
        if isinstance(each, np.generic | np.ndarray):
            return each.tolist()
        if callable(each) and getattr(each, "__qualname__", "").isidentifier():
            return f"{each.__module__}:{each.__qualname__}"
        raise BadInput(f"a recipe holds numbers, text, lists, mappings and top-level classes, but not {each!r}")

    check_size(value, "the recipe")
    return json.loads(json.dumps(value, default=convert))
