"""A sound recipe for a game that nobody has tuned."""

from contextlib import closing

from playcall.formats.spec import GameSpec
from playcall.games import make_games
from playcall.games.atari import is_atari
from playcall_trainer.networks.encoders import is_image
from playcall_trainer.runs.recipe_files import Document

_ON_POLICY: Document = {"learning_rate": {"start": 1e-3}, "rewards": {"normalise": True}}
_FOR_VECTORS: dict[str, Document] = {
    "ppo": _ON_POLICY,
    "a2c": _ON_POLICY,
    "a2c_q": _ON_POLICY,
    "a3c": _ON_POLICY,
    "reinforce": {"centre_returns": True},
    "sarsa": _ON_POLICY | {"n_step": 4},
    "dqn": {"double": True, "n_step": 3},
}
_SHARED: Document = {"learning_rate": {"start": 5e-4}, "shared_trunk": True, "entropy_weight": 0.01}
_FOR_PIXELS: dict[str, Document] = {
    "ppo": _SHARED | {"rollout": 64, "epochs": 3},
    "a2c": _SHARED,
    "a2c_q": _SHARED,
    "a3c": _SHARED,
    "dqn": {"learning_rate": 2e-4, "updates": 4, "replay": {"batch": 64}},
}


def default_document(game: GameSpec, agent: str) -> Document:
    with closing(make_games(game, 1)) as games:
        pixels = any(is_image(space.shape) for space in games.observations)
    document: Document = {
        "game": {"id": game.id},
        "network": {"activation": "relu" if pixels or agent in ("dqn", "ddpg", "sac") else "tanh"},
        "agent": {"kind": agent} | _FOR_VECTORS.get(agent, {}),
    }
    if pixels:
        document["network"]["units"] = [256]
        document["agent"] |= _FOR_PIXELS.get(agent, {})
    if is_atari(game.id):
        document["steps"] = 5_000_000
        document["game"]["copies"] = 16
        document["network"]["frames"] = 4
        document["agent"]["rewards"] = {"clip": 1}
        # The best action alone can wait for ever, in a game that starts only on FIRE.
        document["sample"] = True
    return document
