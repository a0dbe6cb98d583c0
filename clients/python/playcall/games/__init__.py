"""Environments, which are built in the same way for training and for play.

`adapters` runs any Gymnasium, Atari or Godot game as a vector, and `episodes` and `viewers` play and show one.
`multi_agent` and `served` play PettingZoo games. The other modules are Playcall's own games, which are ordinary
Gymnasium environments.
"""

from collections.abc import Collection
from dataclasses import replace

import gymnasium

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games.adapters.atari import AtariGames, AtariOptions, is_atari
from playcall.games.adapters.building import IsAVector, make_one
from playcall.games.adapters.godot.launching import EDITOR
from playcall.games.adapters.godot.vector import GodotGames
from playcall.games.adapters.godot.world import policy_names
from playcall.games.adapters.gym import GymGames
from playcall.games.adapters.spaces import flatten_space
from playcall.games.adapters.user_code import ENVPOOL, is_godot, is_multi_agent, require_allowed, require_named
from playcall.games.adapters.vector import Games, TimeStep
from playcall.games.adapters.vector_env import VectorEnvGames

__all__ = [
    "Games",
    "TimeStep",
    "capped",
    "flatten_space",
    "game_to_play",
    "has_several_players",
    "is_atari",
    "is_godot",
    "is_multi_agent",
    "make_games",
    "make_one",
]

gymnasium.register("playcall/Beacon-v0", "playcall.games.starcraft.beacon:Beacon", max_episode_steps=240)
gymnasium.register("playcall/Composite-v0", "playcall.games.composite:Composite")
gymnasium.register("playcall/Flappy-v0", "playcall.games.flappy.game:Flappy", max_episode_steps=600)
gymnasium.register("playcall/FourRooms-v0", "playcall.games.four_rooms:FourRooms", max_episode_steps=100)
gymnasium.register("playcall/Recall-v0", "playcall.games.recall:Recall")
gymnasium.register("playcall/StarCraft-v0", "playcall.games.starcraft.adapter:StarCraft", nondeterministic=True)
gymnasium.register("playcall/Trading-v0", "playcall.games.trading.game:Trading")

# A greedy policy can loop forever in a game with no time limit.
_DEFAULT_TIME_LIMIT = 10_000


def make_games(game: GameSpec, count: int, *, render: bool = False) -> Games:
    """`count` copies of a game. With `render`, the first copy can be drawn. A `module:id` imports that module.

    A Godot game's scene decides its own number of copies.
    """
    if is_godot(game.id):
        return GodotGames(game, render=render)
    kind = AtariGames if is_atari(game.id) else GymGames
    try:
        return kind(game, count, render=render)
    except IsAVector:
        return VectorEnvGames(game, count, render=render)


def has_several_players(game: GameSpec) -> bool:
    """Whether its agents may have different policies. It starts a Godot game to find out."""
    return is_multi_agent(game.id) or (is_godot(game.id) and len(policy_names(game)) > 1)


def game_to_play(own: GameSpec | None, asked: str | None, allowed: Collection[str], policy: str) -> GameSpec:
    """The policy's `own` environment, with any id that the user `asked` for. It may import only `allowed` modules."""
    if own is None:
        if asked is None:
            raise BadInput(f"{policy} names no game; pass one with --game")
        return GameSpec(asked)
    names = [wrapper.id for wrapper in own.wrappers]
    # Gymnasium's adapters for old Gym games pass this option on as an id, which may name a module.
    names += [str(own.options.get("env_id"))] if own.id.startswith("GymV2") else []
    if not asked:
        require_named(own.id, allowed, policy)
    try:
        require_allowed(names if asked else [own.id, *names], allowed, policy)
    except BadInput as error:
        raise BadInput(f"{error}{'' if names else ', or name a game with --game'}") from None
    if asked and EDITOR in (asked, own.id):  # The editor's game takes other options than one that is started.
        return GameSpec(asked)
    return replace(own, id=asked or own.id)


def capped(game: GameSpec, steps: int | None) -> GameSpec:
    """Limits episodes to `steps`. If that is None, only an environment with no time limit gets a default one."""
    if is_atari(game.id):
        options = AtariOptions.of(game)
        frames = min(options.max_frames, steps * options.skip if steps else options.max_frames)
        return replace(game, options=game.options | {"max_frames": frames})
    if is_godot(game.id):
        limit = steps or game.options.get("max_episode_steps", _DEFAULT_TIME_LIMIT)
        return replace(game, options=game.options | {"max_episode_steps": limit})
    if game.id.startswith(ENVPOOL):  # Every one of its tasks has a time limit.
        return replace(game, options=game.options | {"max_episode_steps": steps}) if steps else game
    try:
        # The limit applies inside the wrappers, so they are left out here: a wrapper's own limit may count other steps.
        env = make_one(replace(game, wrappers=()))
    except IsAVector:
        limit = steps or game.options.get("max_episode_steps", _DEFAULT_TIME_LIMIT)
        return replace(game, options=game.options | {"max_episode_steps": limit})
    with env:
        if steps is None and env.has_wrapper_attr("use_period") and env.get_wrapper_attr("describe_periods")():
            return game  # A period of recorded data ends by itself, and a limit would cut its score short.
        limits = [limit for limit in (env.spec and env.spec.max_episode_steps, steps) if isinstance(limit, int)]
    return replace(game, options=game.options | {"max_episode_steps": min(limits, default=_DEFAULT_TIME_LIMIT)})
