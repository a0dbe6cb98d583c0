"""Gymnasium games, built the same way for training and for play."""

import gymnasium

from playcall.formats.spec import GameSpec
from playcall.games.atari import AtariGames, is_atari
from playcall.games.gym import GymGames
from playcall.games.vector import Games, Outcome

__all__ = ["Games", "Outcome", "make_games"]

gymnasium.register("playcall/Recall-v0", "playcall.games.recall:Recall")


def make_games(game: GameSpec, count: int, *, render: bool = False) -> Games:
    """`count` copies of a game. With `render`, the first copy can be drawn. A `module:id` imports that module."""
    kind = AtariGames if is_atari(game.id) else GymGames
    return kind(game, count, render=render)
