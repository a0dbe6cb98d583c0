"""Opens what a recipe learns from: its game, recorded episodes, or both."""

from contextlib import closing
from pathlib import Path

import numpy as np

from playcall.formats.members import Members
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space
from playcall.games import Games, make_games
from playcall_trainer.experience.library import Library
from playcall_trainer.experience.recorded import RecordedGames
from playcall_trainer.networks.senses import FLOAT
from playcall_trainer.runs.console import console
from playcall_trainer.runs.recipe import Recipe


def outline(recipe: Recipe) -> PolicySpec:
    """The spaces and the game of the policy: from the recipe's game, its `spaces`, or else the recordings."""
    if recipe.game:
        with closing(make_games(recipe.game.spec, 1)) as games:
            return PolicySpec(games.observations, games.actions, game=recipe.evaluation_game)
    if recipe.spaces:
        return PolicySpec(*recipe.spaces.members())
    assert recipe.episodes, "a recipe has a game or episodes"
    if recipe.episodes.follow:
        console.print(f"Waiting for an episode in {recipe.episodes.path}, to learn the spaces from")
    recording = _library(Path(recipe.episodes.path), follow=recipe.episodes.follow).sample()
    return recording.spec or PolicySpec(
        _guess(recording.observations, acted=False), _guess(recording.actions, acted=True)
    )


def open_games(recipe: Recipe, spaces: PolicySpec, processes: int) -> Games:
    episodes, live = recipe.episodes, None
    if recipe.game and (episodes is None or episodes.beside_game):
        live = make_games(recipe.game.spec, recipe.game.copies // processes)
    if episodes is None:
        assert live, "a recipe has a game or episodes"
        return live
    return RecordedGames(
        _library(Path(episodes.path), follow=episodes.follow),
        episodes.copies,
        spaces.observations,
        spaces.actions,
        needs_rewards="games" in recipe.agent.learns_from or recipe.network.last_reward,
        live=live,
    )


def _library(path: Path, *, follow: bool) -> Library:
    return Library(path, lambda message: console.print(f"warning: {message}"), follow=follow)


def _guess(members: Members, *, acted: bool) -> tuple[Space, ...]:
    """A user's arrays say no more than their values do, so the guess is printed."""
    spaces = []
    for name, rows in members.items():
        shape = rows.shape[1:]
        if not acted:
            is_bytes = rows.dtype == np.uint8 and name != ACTION_MASK
            spaces.append(Space(name, rows.dtype, shape, (0,), (255,)) if is_bytes else Space(name, FLOAT, shape))
            continue
        discrete = rows.dtype.kind != "f"
        low, high = np.minimum(rows.min(0), 0) if discrete else rows.min(0), rows.max(0)
        bounds = [tuple(np.ravel(each).astype(np.float32).tolist()) for each in (low, high)]
        spaces.append(Space(name, np.dtype(np.int64) if discrete else FLOAT, shape, bounds[0], bounds[1], discrete))
        what = "choices" if discrete else "amounts"
        console.print(f'Taking the actions {name} to be {what} from {low} to {high}; state "spaces" if they are not')
    return tuple(spaces)
