"""Lets a policy that was trained without an action mask play an environment that gives one."""

import warnings
from contextlib import closing
from dataclasses import replace

from playcall.formats.spec import ACTION_MASK, GameSpec, PolicySpec, has_mask
from playcall.games import make_games
from playcall.games.adapters.atari import is_atari
from playcall.games.adapters.masks import READ_MASKS
from playcall.games.adapters.multi_agent import make_multi_agent
from playcall.games.adapters.user_code import is_godot, is_multi_agent


def as_trained(game: GameSpec, policy: PolicySpec) -> GameSpec:
    """Returns the environment, set to ignore its masks if the policy has no input for them."""
    chosen = game.options.get(READ_MASKS) is not None
    if chosen or is_atari(game.id) or is_godot(game.id) or has_mask(policy.observations) or not policy.branches:
        return game
    if is_multi_agent(game.id):
        with closing(make_multi_agent(game)) as copy:
            seen = [
                each.observations for each in copy.contracts.values() if any(space.discrete for space in each.actions)
            ]
    else:
        with closing(make_games(game, 1)) as games:
            seen = [games.observations]
    if not (seen and all(map(has_mask, seen))):
        return game
    warnings.warn(
        f'game "{game.id}" gives an "{ACTION_MASK}", but this policy was trained without one, and may choose '
        "forbidden actions; a new run keeps to the mask",
        stacklevel=1,
    )
    return replace(game, options=game.options | {READ_MASKS: False})
