"""Default settings that suit a game's observations."""

from playcall.games import is_atari
from playcall_trainer.agents.off_policy import OffPolicySettings
from playcall_trainer.networks.encoders import is_image
from playcall_trainer.runs.recipe import Recipe
from playcall_trainer.runs.recipe_files import Document
from playcall_trainer.runs.sources import game_spaces

_ON_POLICY: Document = {"learning_rate": {"start": 1e-3}, "rewards": {"normalise": True}}
_Q_LEARNING: Document = {"double": True, "n_step": 3}
_FOR_VECTORS: dict[str, Document] = {
    "ppo": _ON_POLICY,
    "a2c": _ON_POLICY,
    "a2c_q": _ON_POLICY,
    "a3c": _ON_POLICY,
    "reinforce": {"centre_returns": True},
    "sarsa": _ON_POLICY | {"n_step": 4},
    "dqn": _Q_LEARNING,
    "hierarchical": _Q_LEARNING | {"replay": {"batch": 32, "sequence_length": 4}},
    "multitask_dqn": _Q_LEARNING | {"replay": {"batch": 32, "sequence_length": 4}},
}
_SHARED: Document = {"learning_rate": {"start": 5e-4}, "shared_trunk": True, "entropy_weight": 0.01}
_FOR_PIXELS: dict[str, Document] = {
    "ppo": _SHARED | {"epochs": 3},
    "a2c": _SHARED,
    "a2c_q": _SHARED,
    "a3c": _SHARED,
    "dqn": {"learning_rate": 2e-4, "updates": 4, "replay": {"batch": 64}},
    "hierarchical": {"learning_rate": 2e-4, "updates": 2},
    "nec": {"learning_rate": 1e-4},
    "bc": {"learning_rate": {"start": 5e-4}},
}


def default_document(bare: Recipe) -> Document:
    """For the game or the episodes, and the kind of agent, that `bare` names."""
    agent, spaces = bare.agent.kind, game_spaces(bare)
    pixels = any(is_image(space.shape) for space in spaces.observations)
    document: Document = {
        "network": {"activation": "relu" if pixels or isinstance(bare.agent, OffPolicySettings) else "tanh"},
        "agent": {"kind": agent} | _FOR_VECTORS.get(agent, {}),
    }
    if pixels:
        document["network"]["units"] = [256]
        document["agent"] |= _FOR_PIXELS.get(agent, {})
    if spaces.game and is_atari(spaces.game.id):
        document["steps"] = 5_000_000
        document["network"]["frames"] = 4
        document["agent"]["rewards"] = {"clip": 1}
        # A greedy policy can wait for ever in a game that starts only on FIRE.
        document["sample"] = True
    return document
