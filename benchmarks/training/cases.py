"""What is trained. The networks and hyper-parameters are the RL Baselines3 Zoo's, on every side."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Case:
    title: str
    steps: int
    """The length of a round."""
    recipe: dict[str, Any]
    """Its `steps` are those of a whole run, because schedules and `compile: auto` depend on them."""
    trainers: tuple[str, ...]
    tuned: str = ""
    """Playcall's own recipe, for the race to `score`."""
    score: float = 0
    evaluate_every: int = 0


TRAINERS = {"playcall": "Playcall", "sbx": "SBX", "sb3": "Stable-Baselines3"}
_ALL, _WITHOUT_SBX = tuple(TRAINERS), ("playcall", "sb3")
_NO_VELOCITIES = {"id": "CartPole-v1", "options": {"hide": [1, 3]}, "copies": 8}
_PPO = {
    "rollout": 32,
    "epochs": 20,
    "minibatches": 1,
    "gae_lambda": 0.8,
    "discount": 0.98,
    "learning_rate": {"start": 1e-3},
    "clip_range": {"start": 0.2},
}
_WIDE = {"units": [256, 256], "activation": "relu", "normalise": False}
_PPO_ON_CARTPOLE = {
    "game": {"id": "CartPole-v1", "copies": 8},
    "steps": 100_000,
    "network": {"normalise": False},
    "agent": _PPO,
}

CASES = {
    "ppo": Case(
        "PPO on CartPole",
        2048,
        _PPO_ON_CARTPOLE,
        _ALL,
        "cartpole-ppo",
        495,
        5120,
    ),
    # The Zoo's run is too short for `compile: auto` to compile acting, and this one is not.
    "longer": Case("PPO on CartPole, for 1M steps", 2048, _PPO_ON_CARTPOLE | {"steps": 1_000_000}, _ALL),
    "recurrent": Case(
        "Recurrent PPO on CartPole without velocities",
        256,
        {
            "game": _NO_VELOCITIES,
            "steps": 100_000,
            "network": {"units": [], "memory": "lstm", "head_units": [64], "activation": "relu"},
            "agent": _PPO | {"rewards": {"normalise": True}},
        },
        _WITHOUT_SBX,
        "cartpole-memory",
        475,
        5120,
    ),
    "pong": Case(
        "PPO on Pong",
        1024,
        {
            "game": {"id": "ALE/Pong-v5", "options": {"sticky": 0}, "copies": 8},
            "steps": 10_000_000,
            "network": {"frames": 4, "units": [512], "activation": "relu", "normalise": False},
            "agent": {
                "rollout": 128,
                "epochs": 4,
                "minibatches": 4,
                "shared_trunk": True,
                "learning_rate": {"start": 2.5e-4},
                "clip_range": {"start": 0.1},
                "entropy_weight": 0.01,
                "rewards": {"clip": 1},
            },
        },
        _WITHOUT_SBX,
    ),
    "dqn": Case(
        "DQN on CartPole",
        1024,
        {
            "game": {"id": "CartPole-v1", "copies": 1},
            "steps": 50_000,
            "network": _WIDE,
            "agent": {
                "kind": "dqn",
                "rollout": 256,
                "updates": 128,
                "replay": {"batch": 64},
                "target": {"every": 128},
                "learning_rate": 2.3e-3,
                "optimiser": {"clip_norm": 10},
                "exploration": {"kind": "epsilon_greedy", "epsilon": 0.04},
            },
        },
        _ALL,
        "cartpole-dqn",
        490,
        2048,
    ),
    "sac": Case(
        "SAC on Pendulum",
        100,
        {
            "game": {"id": "Pendulum-v1", "copies": 1},
            "steps": 20_000,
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
        _ALL,
        "pendulum-sac",
        -170,
        1000,
    ),
}
EVALUATION_EPISODES = 20
