"""Gymnasium games, built the same way for training and for play."""

from dataclasses import replace

import gymnasium

from playcall.formats.spec import GameSpec
from playcall.games.atari import AtariGames, AtariOptions, is_atari
from playcall.games.gym import GymGames, make_one
from playcall.games.vector import Games, Outcome

__all__ = ["Games", "Outcome", "capped", "make_games"]

gymnasium.register("playcall/Beacon-v0", "playcall.games.starcraft.beacon:Beacon", max_episode_steps=240)
gymnasium.register("playcall/Composite-v0", "playcall.games.composite:Composite")
gymnasium.register("playcall/Flappy-v0", "playcall.games.flappy.game:Flappy", max_episode_steps=600)
gymnasium.register("playcall/FourRooms-v0", "playcall.games.four_rooms:FourRooms", max_episode_steps=100)
gymnasium.register("playcall/Recall-v0", "playcall.games.recall:Recall")
gymnasium.register("playcall/StarCraft-v0", "playcall.games.starcraft.adapter:StarCraft", nondeterministic=True)
gymnasium.register("playcall/Trading-v0", "playcall.games.trading.game:Trading")

# A policy that always takes its best action can go round in circles for ever.
_ENDLESS_STEPS = 10_000


def make_games(game: GameSpec, count: int, *, render: bool = False) -> Games:
    """`count` copies of a game. With `render`, the first copy can be drawn. A `module:id` imports that module."""
    kind = AtariGames if is_atari(game.id) else GymGames
    return kind(game, count, render=render)


def capped(game: GameSpec, steps: int | None) -> GameSpec:
    """The same game, with no episode longer than `steps`. Without `steps`, only a game that has no limit gets one."""
    if is_atari(game.id):
        options = AtariOptions.of(game)
        frames = min(options.max_frames, steps * options.skip if steps else options.max_frames)
        return replace(game, options=game.options | {"max_frames": frames})
    with make_one(game) as env:
        limits = [limit for limit in (env.spec and env.spec.max_episode_steps, steps) if isinstance(limit, int)]
    return replace(game, options=game.options | {"max_episode_steps": min(limits, default=_ENDLESS_STEPS)})
