"""Opens what a recipe learns from: its game, recorded episodes, or both."""

from contextlib import closing
from pathlib import Path

import numpy as np

from playcall.formats.members import ArrayDict
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space
from playcall.games import Games, make_games
from playcall.games.episodes import check_fit
from playcall_trainer.experience.library import Library
from playcall_trainer.experience.recorded import RecordedGames
from playcall_trainer.networks.senses import FLOAT
from playcall_trainer.runs.console import console
from playcall_trainer.runs.recipe import Recipe


def outline(recipe: Recipe) -> PolicySpec:
    """The spaces and the game of the policy: from the recipe's game, its `spaces`, or else the recordings."""
    if recipe.game:
        with closing(make_games(recipe.game.spec, 1)) as games:
            spec = PolicySpec(games.observations, games.actions, game=recipe.evaluation_game)
        if spec.game and recipe.evaluation.game_options:
            with closing(make_games(spec.game, 1)) as games:
                check_fit(games, spec)
        return spec
    if recipe.spaces:
        return PolicySpec(*recipe.spaces.members())
    assert recipe.episodes, "a recipe has a game or episodes"
    library = Library(Path(recipe.episodes.path), console.print, follow=recipe.episodes.follow)
    first = library.sample()
    if first.spec:
        return first.spec
    return PolicySpec(_guess_observations(first.observations), _guess_actions(first.actions, library))


def open_games(recipe: Recipe, spaces: PolicySpec, processes: int) -> Games:
    episodes, live = recipe.episodes, None
    if recipe.game and (episodes is None or episodes.beside_game):
        live = make_games(recipe.game.spec, recipe.game.copies // processes)
    if episodes is None:
        assert live, "a recipe has a game or episodes"
        return live
    return RecordedGames(
        Library(Path(episodes.path), console.print, follow=episodes.follow),
        episodes.copies,
        spaces.observations,
        spaces.actions,
        needs_rewards="games" in recipe.agent.learns_from or recipe.network.last_reward,
        live=live,
    )


def describe(actions: tuple[Space, ...]) -> str:
    return "; ".join(
        f"{space.name} {'choices' if space.discrete else 'amounts'} from {min(space.low or [-np.inf]):g} "
        f"to {max(space.high or [np.inf]):g}".strip()
        for space in actions
    )


def _guess_observations(members: ArrayDict) -> tuple[Space, ...]:
    return tuple(
        Space(name, rows.dtype, rows.shape[1:], (0,), (255,))
        if rows.dtype == np.uint8 and name != ACTION_MASK
        else Space(name, FLOAT, rows.shape[1:])
        for name, rows in members.items()
    )


def _guess_actions(first: ArrayDict, library: Library) -> tuple[Space, ...]:
    """A user's arrays say no more than their values do: whole numbers are choices, and the extremes are bounds."""
    extremes = {name: [rows.min(0), rows.max(0)] for name, rows in first.items()}
    for recording in library.everything():
        for name, rows in recording.actions.items():
            if name in first and rows.shape[1:] == first[name].shape[1:]:
                extremes[name] += [rows.min(0), rows.max(0)]
    spaces = []
    for name, rows in first.items():
        discrete = rows.dtype.kind != "f"
        values = np.array(extremes[name], np.float32).reshape(len(extremes[name]), -1)
        low, high = np.minimum(values.min(0), 0 if discrete else np.inf), values.max(0)
        dtype = np.dtype(np.int64) if discrete else FLOAT
        spaces.append(Space(name, dtype, rows.shape[1:], tuple(low.tolist()), tuple(high.tolist()), discrete))
    return tuple(spaces)
