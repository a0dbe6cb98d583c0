"""Training as a library call. `trainer train` is a thin caller of it."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv

from playcall.errors import BadInput
from playcall.formats.spec import CALLABLE_GAME
from playcall.formats.stores import local_path
from playcall.games.adapters.user_code import GODOT, is_godot, require_named
from playcall.games.programs import Command
from playcall_server.host import Limits, Security
from playcall_trainer import ranks
from playcall_trainer.console import printing
from playcall_trainer.experience.actors.launcher import LaunchSettings
from playcall_trainer.experience.actors.remote_games import GRACE_SECONDS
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
from playcall_trainer.runs.arguments import naming_arguments
from playcall_trainer.runs.callbacks import Callback
from playcall_trainer.runs.devices import choose_device, preserved_torch_state
from playcall_trainer.runs.endpoints import endpoint_for
from playcall_trainer.runs.publishing import Publisher
from playcall_trainer.runs.result import TrainingResult as TrainingResult
from playcall_trainer.runs.several_policies import train_policies, train_remote_policies
from playcall_trainer.runs.sources import listening, open_source, remote_games
from playcall_trainer.runs.storage import own_runs
from playcall_trainer.runs.storage.folder import RunFolder

PathLike = str | os.PathLike[str]


@naming_arguments
def train(
    recipe: PathLike | Mapping[str, Any] | None = None,
    *,
    game: str | Callable[..., gymnasium.Env[Any, Any] | VectorEnv[Any, Any, Any]] | None = None,
    episodes: PathLike | None = None,
    follow: bool = False,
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
    launch: Command | None = None,
    copies: int | None = None,
    launch_timeout: float | None = None,
    listen: str | None = None,
    websocket_listen: str | None = None,
    grace_period: float = GRACE_SECONDS,
    tls_cert: PathLike | None = None,
    tls_key: PathLike | None = None,
    tls_client_ca: PathLike | None = None,
    token_file: PathLike | None = None,
    allow_anonymous: bool = False,
    allow_origin: str | Sequence[str] = (),
    max_games: int = Limits.games,
    max_state_bytes: int = Limits.state_bytes,
    max_message_bytes: int = Limits.message_bytes,
    max_queued_steps: int = Limits.queued_steps,
    max_calls_per_stream: int = Limits.calls_per_stream,
    max_buffer_bytes: int = Limits.buffer_bytes,
    max_connections: int = Limits.connections,
    callbacks: Sequence[Callback] = (),
    verbose: bool = False,
) -> TrainingResult:
    """Trains a policy and exports it.

    `recipe` is a bundled recipe's name, a path or a dictionary. `game` is a Gymnasium id, or a callable that makes
    one copy or a vector of them. `launch` is a command line, or a list of a program and its arguments. `episodes` is
    the command's --from, and the other arguments are its flags. Ctrl-C and SIGTERM save the run, and then raise
    KeyboardInterrupt.
    """
    if not (game is None or isinstance(game, str) or callable(game)):
        raise BadInput(f"game is a Gymnasium id or a callable that makes one, such as `lambda: MyEnv()`, not {game!r}")
    if not (isinstance(callbacks, Sequence) and all(isinstance(each, Callback) for each in callbacks)):
        raise BadInput(f"callbacks is a list of instances of playcall_trainer.Callback, not {callbacks!r}")
    if agent and (recipe or not (game or episodes)):
        raise BadInput("a recipe names its own agent; --agent goes with --game or --from alone")
    listens = bool(listen) or launch is not None
    if name and not (publish or listens):
        raise BadInput("--name is the name to publish or to play under, so it needs --publish, --launch or --listen")
    if live and not publish:
        raise BadInput("--live makes the published versions stable, so it needs --publish")
    launching = LaunchSettings.parse(launch, copies, launch_timeout)
    cert, key, client_ca, tokens = (
        Path(each) if each else None for each in (tls_cert, tls_key, tls_client_ca, token_file)
    )
    origins = [allow_origin] if isinstance(allow_origin, str) else allow_origin
    limits = Limits(
        max_games,
        max_state_bytes,
        max_message_bytes,
        max_queued_steps,
        max_calls_per_stream,
        max_buffer_bytes,
        max_connections,
    )
    endpoint = None
    if listens:
        security = Security(cert, key, client_ca, tokens, origins, allow_anonymous=allow_anonymous)
        endpoint = endpoint_for(launching, listen, websocket_listen, security, limits, grace_period)
    elif allow_anonymous:
        raise BadInput("--allow-anonymous needs --listen")
    elif websocket_listen or origins or cert or key or client_ca or tokens or limits != Limits():
        raise BadInput("--websocket-listen, and the settings for access and limits, need --listen or --launch")
    for flag, path in (("--out", out), ("--from", episodes)):
        local_path(flag, path or "")
    factory = game if callable(game) else None
    if resume and out and not (recipe or episodes or agent or isinstance(game, str)):
        recipe = _saved_recipe(RunFolder(Path(out)), required=not factory)
        if recipe and not factory and (stored := stored_recipe(recipe).game):
            require_named(stored.id, RunFolder(Path(out)).named_code(), str(recipe))
        if recipe and (publish or listens) and not (name or stored_recipe(recipe).policies):
            flag = "--publish" if publish else "--listen" if listen else "--launch"
            raise BadInput(f"with no recipe named, {flag} needs a --name")

    recipe, set = with_tables_saved((recipe, set), out)
    flags = {"game.id": CALLABLE_GAME if factory else game, "episodes.path": episodes, "seed": seed, "steps": steps}
    flags["episodes.follow"] = True if follow else None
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
            begun = stored_recipe(folder.config)
            if begun.game and not _names_a_game(document):
                require_named(begun.game.id, folder.named_code(), str(folder.config))
            document = with_keys_of_run(document, source, begun)
        settings = resolve_recipe(document, source, name or title if publish else None)
        if settings.game and is_godot(settings.game.id):
            own_runs.remember(folder.path, settings.game.id)
        chosen_device = choose_device(device, settings)
        title, policies = name or title, policies_of(settings)
        games = remote_games(settings, endpoint) if endpoint else None
        with ranks.joined(chosen_device), _removed_if_refused(folder) if games else nullcontext():
            if games and settings.policies:
                # A game asks for the same names when its policies are served.
                played_as = {each: f"{name}-{each}" if name else each for each in settings.policies}
                publishers = {each: Publisher(publish, played_as[each], live=live) for each in played_as if publish}
                train_remote_policies(
                    settings,
                    games,
                    played_as,
                    folder,
                    chosen_device,
                    resume=resume,
                    publishers=publishers,
                    callbacks=callbacks,
                )
            elif len(policies) > 1:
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
                    source_factory=listening(games, title, folder.path) if games else open_source,
                )
        names = tuple(policies if len(policies) > 1 else settings.policies)
        return TrainingResult(folder.path.absolute(), settings.evaluation_game, settings.sample, names, launching)


@contextmanager
def _removed_if_refused(folder: RunFolder) -> Iterator[None]:
    """A listening run can be refused after its folder was made, which would then be in the way of the next try."""
    is_new = not folder.path.exists()
    try:
        yield
    except BadInput:
        if is_new and not any(file.suffix in (".pt", ".npz", ".onnx") for file in folder.path.rglob("*")):
            # Another process may have begun a run here meanwhile, and then holds a lock.
            with suppress(BadInput), ExitStack() as locks:
                for lock in list(folder.path.rglob(".lock")):
                    locks.enter_context(RunFolder(lock.parent).locked())
                shutil.rmtree(folder.path, ignore_errors=True)
        raise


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


def _names_a_game(document: Document) -> bool:
    game = document.get("game")
    return bool(game.get("id") if isinstance(game, dict) else game)


def _title(algorithm: str, changes: Document) -> str:
    subject = changes.get("game.id") or Path(changes["episodes.path"]).resolve().stem
    if is_godot(subject):
        subject = Path(subject.removeprefix(GODOT).removesuffix("project.godot")).resolve().stem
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
