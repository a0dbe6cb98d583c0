"""Builds one copy of a Gymnasium environment, inside its wrappers."""

import json
import traceback
from typing import Any

import gymnasium
from gymnasium.wrappers import TimeLimit

from playcall.errors import BadInput, PlaycallError
from playcall.formats.spec import CALLABLE_GAME, GameSpec
from playcall.games.adapters.masks import READ_MASKS
from playcall.games.adapters.statistics import refuse_running_statistics
from playcall.games.adapters.user_code import construct, import_named, is_multi_agent
from playcall.games.adapters.wrappers import HideElements

Env = gymnasium.Env[Any, Any]

_LIBRARIES = {"gymnasium", "importlib", "numpy", "playcall"}


def make_one(game: GameSpec, *, render: bool = False) -> Env:
    """Playcall handles the options `hide` and `read_masks` itself, and passes the others to the environment."""
    if is_multi_agent(game.id):
        raise BadInput(f'game "{game.id}" has several agents, and this needs a Gymnasium game')
    options = dict(game.options)
    hidden = options.pop("hide", None)
    options.pop(READ_MASKS, None)
    if render:
        options["render_mode"] = "rgb_array"
    try:
        env = _from_callable(game, options) if game.id == CALLABLE_GAME else _from_registry(game.id, options)
    except Exception as error:  # A game may refuse an option with any error.
        raise BadInput(f"game {json.dumps(game.id, ensure_ascii=False)} {explain(error)}") from error
    if render and "rgb_array" not in env.metadata.get("render_modes", ()):
        raise BadInput(f'game "{game.id}" cannot be drawn: it has no "rgb_array" render mode')

    env = env if hidden is None else HideElements(env, hidden)
    for wrapper in game.wrappers:
        env = construct(wrapper.id, "game.wrappers", gymnasium.Wrapper, {"env": env}, wrapper.options)
    refuse_running_statistics(env, game.id)
    return env


def _from_registry(game_id: str, options: dict[str, Any]) -> Env:
    if ":" in game_id:
        import_named(game_id.partition(":")[0])
    return gymnasium.make(game_id, disable_env_checker=True, **options)


def _from_callable(game: GameSpec, options: dict[str, Any]) -> Env:
    if game.factory is None:
        raise BadInput(
            "it was made by a Python callable, which no file can hold; "
            "pass that to playcall_trainer.train as `game` again, or play a registered game with --game"
        )
    limit = options.pop("max_episode_steps", None)
    env = game.factory(**options)
    if not isinstance(env, gymnasium.Env):
        raise BadInput(f"the callable returned a {type(env).__name__}, which is not a gymnasium.Env")
    return env if limit is None else TimeLimit(env, limit)


def explain(error: BaseException) -> str:
    """Gives one line for a bad id or option, and a traceback for an error in the environment's own code."""
    if getattr(error.__cause__, "name", None) == "Box2D":
        return (
            "needs Box2D, which is not installed: PyPI has no build of it for Linux on Arm or for Python 3.14; "
            "use another Python, or build box2d-py with swig"
        )
    if isinstance(error, PlaycallError | gymnasium.error.Error):
        return f"cannot be built: {' '.join(str(error).split())}"
    # Gymnasium replaces a constructor's TypeError, and a module's ModuleNotFoundError, with one of its own.
    for each in filter(None, (error, error.__context__)):
        frames = each.__traceback__
        while frames and frames.tb_frame.f_globals.get("__name__", "").partition(".")[0] in _LIBRARIES:
            frames = frames.tb_next
        if frames:
            return "cannot be built:\n" + "".join(traceback.format_exception(type(each), each, frames)).rstrip()
    return f"cannot be built: {type(error).__name__}: {' '.join(str(error).split())}"
