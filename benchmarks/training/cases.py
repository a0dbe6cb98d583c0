"""What is trained. The networks and hyper-parameters are the RL Baselines3 Zoo's, on both sides."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Case:
    title: str
    steps: int
    """The length of a round."""
    recipe: dict[str, Any]
    tuned: str = ""
    """Playcall's own recipe, for the race to `score`."""
    score: float = 0
    evaluate_every: int = 0


_NO_VELOCITIES = {"id": "CartPole-v1", "options": {"hide": [1, 3]}, "copies": 8}
_PPO = {"rollout": 32, "epochs": 20, "minibatches": 1, "gae_lambda": 0.8, "discount": 0.98, "learning_rate": 1e-3}
_WIDE = {"units": [256, 256], "activation": "relu", "normalise": False}

CASES = {
    "ppo": Case(
        "PPO on CartPole",
        4096,
        {"game": {"id": "CartPole-v1", "copies": 8}, "network": {"normalise": False}, "agent": _PPO},
        "cartpole-ppo",
        495,
        5120,
    ),
    "recurrent": Case(
        "Recurrent PPO on CartPole without velocities",
        1024,
        {
            "game": _NO_VELOCITIES,
            "network": {"units": [], "memory": "lstm", "head_units": [64], "activation": "relu"},
            "agent": _PPO | {"rewards": {"normalise": True}},
        },
        "cartpole-memory",
        475,
        5120,
    ),
    "pong": Case(
        "PPO on Pong",
        1024,
        {
            "game": {"id": "ALE/Pong-v5", "options": {"sticky": 0}, "copies": 8},
            "network": {"frames": 4, "units": [512], "activation": "relu", "normalise": False},
            "agent": {
                "rollout": 128,
                "epochs": 4,
                "minibatches": 4,
                "shared_trunk": True,
                "learning_rate": 2.5e-4,
                "clip_range": 0.1,
                "entropy_weight": 0.01,
                "rewards": {"clip": 1},
            },
        },
    ),
    "dqn": Case(
        "DQN on CartPole",
        2048,
        {
            "game": {"id": "CartPole-v1", "copies": 1},
            "network": _WIDE,
            "agent": {
                "kind": "dqn",
                "rollout": 256,
                "updates": 128,
                "replay": {"batch": 64},
                "target": {"every": 128},
                "learning_rate": 2.3e-3,
                "optimiser": {"clip_norm": 10},
                "exploration": {"kind": "epsilon_greedy", "epsilon": {"start": 1, "floor": 0.04, "steps": 8000}},
            },
        },
        "cartpole-dqn",
        490,
        2048,
    ),
    "sac": Case(
        "SAC on Pendulum",
        200,
        {
            "game": {"id": "Pendulum-v1", "copies": 1},
            "network": _WIDE,
            "agent": {
                "kind": "sac",
                "start": 100,
                "updates": 1,
                "replay": {"batch": 256, "capacity": 1_000_000},
                "target": {"rate": 0.005},
                "initial_temperature": 1,
                "optimiser": {"clip_norm": None},
            },
        },
        "pendulum-sac",
        -170,
        1000,
    ),
}
EVALUATION_EPISODES = 20
