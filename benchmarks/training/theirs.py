"""The side of Stable-Baselines3 or of SBX, its JAX twin, with the Zoo's tuned settings.

Usage: python -m benchmarks.training.theirs sb3|sbx speed|race CASE DEVICE SEED
"""

import importlib
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import ale_py
import gymnasium
import numpy as np
import torch
from sb3_contrib import RecurrentPPO
from stable_baselines3.common.env_util import make_atari_env, make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize, sync_envs_normalization

from benchmarks.training.cases import CASES, EVALUATION_EPISODES
from benchmarks.workers import answer, messages

_MODULES = {"sb3": "stable_baselines3", "sbx": "sbx"}


def games(case: str, count: int) -> Any:
    if case == "pong":
        gymnasium.register_envs(ale_py)
        return VecFrameStack(make_atari_env("PongNoFrameskip-v4", count, seed=0), 4)
    if case == "recurrent":
        return VecNormalize(make_vec_env("CartPole-v1", count, seed=0, wrapper_class=_without_velocities), gamma=0.98)
    return make_vec_env("Pendulum-v1" if case == "sac" else "CartPole-v1", count, seed=0)


def build(library: Any, contest: str, case: str, device: str, seed: int) -> Any:
    common: dict[str, Any] = {"seed": seed, "device": device}
    cartpole: dict[str, Any] = {
        "n_steps": 32,
        "batch_size": 256,
        "gae_lambda": 0.8,
        "gamma": 0.98,
        "n_epochs": 20,
    } | common
    falling: dict[str, Any] = {"learning_rate": _falling(1e-3), "clip_range": _falling(0.2)}
    match case:
        case "ppo" | "longer":
            return library.PPO("MlpPolicy", games(case, 8), **cartpole, **falling)
        case "recurrent":
            layers = {"lstm_hidden_size": 64, "net_arch": [64], "activation_fn": torch.nn.ReLU, "ortho_init": False}
            return RecurrentPPO("MlpLstmPolicy", games(case, 8), policy_kwargs=layers, **cartpole, **falling)
        case "pong":
            falling = {"learning_rate": _falling(2.5e-4), "clip_range": _falling(0.1)}
            atari: dict[str, Any] = {"n_steps": 128, "n_epochs": 4, "batch_size": 256, "ent_coef": 0.01} | common
            return library.PPO("CnnPolicy", games(case, 8), **atari, **falling)
        case "dqn":
            return library.DQN(
                "MlpPolicy",
                games(case, 1),
                learning_rate=2.3e-3,
                batch_size=64,
                buffer_size=100_000,
                learning_starts=1000,
                target_update_interval=10,
                train_freq=256,
                gradient_steps=128,
                exploration_fraction=0.16,
                # A random action skips the network, so speed is measured at the rate that most of a run explores at.
                exploration_initial_eps=0.04 if contest == "speed" else 1,
                exploration_final_eps=0.04,
                policy_kwargs={"net_arch": [256, 256]},
                **common,
            )
    return library.SAC("MlpPolicy", games(case, 1), learning_rate=1e-3, **common)


def main(trainer: str, contest: str, case: str, device: str, seed: str) -> None:
    # SBX uses torch only to pass batches along, and more threads would spin against JAX's.
    torch.set_num_threads(1 if trainer == "sbx" else len(os.sched_getaffinity(0)))
    model = build(importlib.import_module(_MODULES[trainer]), contest, case, device, int(seed))
    most_steps = CASES[case].recipe["steps"]
    answer({"weights": (_jax_weights if trainer == "sbx" else _torch_weights)(model, case), "most_steps": most_steps})
    orders = messages()
    wanted, before, began = next(orders), 0, time.perf_counter()

    def pause(*_: Any) -> bool:
        """Within one call of `learn`, since the schedules are shares of its whole length."""
        nonlocal wanted, before, began
        # The first step after an update, so that the updates on these steps are counted too.
        if model.num_timesteps > before + wanted:
            answer({"steps": wanted, "seconds": time.perf_counter() - began})
            before += wanted
            while (wanted := next(orders)) == "evaluate":
                answer(_score(model, case))
            began = time.perf_counter()
        return True

    model.learn(most_steps, callback=pause)


def _torch_weights(model: Any, case: str) -> int:
    acting = model.q_net if case == "dqn" else model.actor if case == "sac" else model.policy
    return sum(each.numel() for each in acting.parameters())


def _jax_weights(model: Any, case: str) -> int:
    states = {"dqn": ["qf_state"], "sac": ["actor_state"]}.get(case, ["actor_state", "vf_state"])
    layers = (layer for state in states for layer in getattr(model.policy, state).params["params"].values())
    return sum(each.size for layer in layers for each in layer.values())


def _score(model: Any, case: str) -> float:
    fresh = games(case, EVALUATION_EPISODES)
    if case == "recurrent":
        sync_envs_normalization(model.get_env(), fresh)
        fresh.training = False
    return float(np.mean(evaluate_policy(model, fresh, EVALUATION_EPISODES)[0]))


def _without_velocities(game: Any) -> Any:
    shown = np.array([1, 0, 1, 0], np.float32)
    return gymnasium.wrappers.TransformObservation(game, lambda observation: observation * shown, None)


def _falling(start: float) -> Callable[[float], float]:
    return lambda remaining: start * remaining


if __name__ == "__main__":
    main(*sys.argv[1:])
