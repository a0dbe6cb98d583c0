"""Builds one copy of a Gymnasium environment inside its wrappers, or a vector of copies."""

import inspect
import json
import traceback
from collections.abc import Mapping
from typing import Any

import gymnasium
from gymnasium.vector import VectorEnv
from gymnasium.wrappers import TimeLimit

from playcall.errors import BadInput, PlaycallError
from playcall.formats.spec import CALLABLE_GAME, GameSpec
from playcall.games.adapters.lists import LISTS_UP_TO
from playcall.games.adapters.masks import READ_MASKS
from playcall.games.adapters.statistics import refuse_running_statistics
from playcall.games.adapters.user_code import ENVPOOL, GODOT, construct, import_named, is_multi_agent
from playcall.games.adapters.wrappers import HideElements

Env = gymnasium.Env[Any, Any]

_LIBRARIES = {"gymnasium", "importlib", "numpy", "playcall"}
VECTORIZATION_MODE = "vectorization_mode"
"""The game option that builds a registered id with `gymnasium.make_vec`, which has an argument of that name."""
RESET_OPTIONS = "reset_options"
"""The game option that holds the `options` of every `reset`."""


class IsAVector(BadInput):
    """What was to be one copy of an environment is a vector of them."""


def constructor_options(game: GameSpec) -> dict[str, Any]:
    """The game's options, without those that Playcall handles itself."""
    return {key: value for key, value in game.options.items() if key not in (READ_MASKS, RESET_OPTIONS, LISTS_UP_TO)}


def reset_options_of(game: GameSpec) -> Mapping[str, Any]:
    if not isinstance(options := game.options.get(RESET_OPTIONS, {}), Mapping):
        raise BadInput(f'the option "{RESET_OPTIONS}" is a mapping from names to values, not {options!r}')
    return options


def make_one(game: GameSpec, *, render: bool = False) -> Env:
    if is_multi_agent(game.id):
        raise BadInput(f'game "{game.id}" has several agents, and this needs a Gymnasium game')
    if game.id.startswith((ENVPOOL, GODOT)) or VECTORIZATION_MODE in game.options or _takes_num_envs(game):
        raise _is_a_vector(game.id)
    options = constructor_options(game)
    hidden = options.pop("hide", None)
    if render:
        options["render_mode"] = "rgb_array"
    try:
        env = _from_callable(game, options) if game.id == CALLABLE_GAME else _from_registry(game.id, options)
    except IsAVector:
        raise
    except Exception as error:  # A game may refuse an option with any error.
        raise _cannot_be_built(game, error) from error
    if render and "rgb_array" not in env.metadata.get("render_modes", ()):
        raise BadInput(f'game "{game.id}" cannot be drawn: it has no "rgb_array" render mode')

    env = env if hidden is None else HideElements(env, hidden)
    for wrapper in game.wrappers:
        env = construct(wrapper.id, "game.wrappers", gymnasium.Wrapper, {"env": env}, wrapper.options)
    refuse_running_statistics(env, game.id)
    return env


def make_vector(game: GameSpec, count: int, *, render: bool = False, seed: int = 0) -> VectorEnv[Any, Any, Any]:
    """For a game that `make_one` refuses as a vector. Only EnvPool uses the `seed`."""
    if game.wrappers or "hide" in game.options:
        raise BadInput('a vector takes neither "game.wrappers" nor "hide"; wrap it in a callable of your own')
    options = constructor_options(game)
    options |= {"render_mode": "rgb_array"} if render else {}
    try:
        if game.id.startswith(ENVPOOL):
            task = game.id.removeprefix(ENVPOOL)
            env = import_named("envpool").make_gymnasium(task, num_envs=count, seed=seed, **options)
        elif game.factory:
            options.pop("max_episode_steps", None)
            env = game.factory(**options | ({"num_envs": count} if _takes_num_envs(game) else {}))
        else:
            if ":" in game.id:
                import_named(game.id.partition(":")[0])
            env = gymnasium.make_vec(game.id, count, **options)
    except Exception as error:  # A game may refuse an option with any error.
        raise _cannot_be_built(game, error) from error
    if not isinstance(env, VectorEnv):
        raise BadInput(f"the callable takes `num_envs`, but returned a {type(env).__name__}, which is not a VectorEnv")
    refuse_running_statistics(env, game.id)
    return env


def _takes_num_envs(game: GameSpec) -> bool:
    return game.factory is not None and "num_envs" in inspect.signature(game.factory).parameters


def _is_a_vector(game_id: str) -> IsAVector:
    return IsAVector(f'game "{game_id}" is a vector of environments, and this needs a single one')


def _cannot_be_built(game: GameSpec, error: Exception) -> BadInput:
    return BadInput(f"game {json.dumps(game.id, ensure_ascii=False)} {explain(error)}")


def _from_registry(game_id: str, options: dict[str, Any]) -> Env:
    if ":" in game_id:
        import_named(game_id.partition(":")[0])
    if (spec := gymnasium.registry.get(game_id.rpartition(":")[2])) and spec.entry_point is None:
        raise _is_a_vector(game_id)
    return gymnasium.make(game_id, disable_env_checker=True, **options)


def _from_callable(game: GameSpec, options: dict[str, Any]) -> Env:
    if game.factory is None:
        raise BadInput(
            "it was made by a Python callable, which no file can hold; "
            "pass that to playcall_trainer.train as `game` again, or play a registered game with --game"
        )
    limit = options.pop("max_episode_steps", None)
    env = game.factory(**options)
    if isinstance(env, VectorEnv):
        env.close()
        raise _is_a_vector(game.id)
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
