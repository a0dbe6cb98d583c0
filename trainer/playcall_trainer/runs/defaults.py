"""A sound recipe for a game that nobody has tuned."""

from contextlib import closing

from playcall.formats.spec import GameSpec
from playcall.games import make_games
from playcall.games.atari import is_atari
from playcall_trainer.networks.encoders import is_image
from playcall_trainer.runs.recipe_files import Document


def default_document(game: GameSpec, agent: str) -> Document:
    with closing(make_games(game, 1)) as games:
        pixels = any(is_image(space.shape) for space in games.observations)
    document: Document = {
        "game": {"id": game.id},
        "agent": {"kind": agent, "learning_rate": {"start": 1e-3}, "rewards": {"normalise": True}},
    }
    if pixels:
        document["network"] = {"units": [256], "activation": "relu"}
        document["agent"] |= {"learning_rate": {"start": 5e-4}, "shared_trunk": True, "epochs": 3, "minibatches": 8}
        document["agent"]["entropy_weight"] = 0.01
    if is_atari(game.id):
        document["steps"] = 5_000_000
        document["game"]["copies"] = 16
        document["network"]["frames"] = 4
        document["agent"]["rewards"] = {"clip": 1}
        document["sample"] = True
    return document
