"""Compares compiled updates with eager ones, on any device."""

import torch

from tests.trainer.learners import learner, strict

ROUNDS = 12


def falling(start):
    return {"start": start, "floor": start / 10, "steps": 300}


MOVING = {"learning_rate": falling(3e-3), "rewards": {"normalise": True}}
PPO = MOVING | {
    "rollout": 10,
    "epochs": 2,
    "minibatches": 2,
    "clip_range": falling(0.1),
    "entropy_weight": falling(0.5),
}
REPLAY = MOVING | {"start": 0, "rollout": 10, "updates": 3, "n_step": 2, "target": {"rate": 0.3}}
REPLAY |= {"replay": {"batch": 8, "sequence_length": 3}}
PRIORITISED = REPLAY | {"replay": {"batch": 8, "prioritised": True}}
CARTPOLE, PENDULUM = ({"id": name, "copies": 3} for name in ("CartPole-v1", "Pendulum-v1"))
PONG = {"id": "ALE/Pong-v5", "options": {"size": 24}, "copies": 2}
LISTS = {"id": "tests.trainer.patched_games:Members-v0", "options": {"sees": ["coin", "enemies"]}, "copies": 3}
NORMED = {"kind": "conv2d", "layers": [{"channels": 4, "batch_norm": True}]}
CLIPPED = {"optimiser": {"kind": "adamw", "weight_decay": 0.1, "clip_value": 0.01, "clip_norm": None}}
COMPILED = {
    "ppo": (CARTPOLE, PPO | {"minibatches": 4}, {}),
    "continuous ppo": (PENDULUM, PPO | CLIPPED, {"activation": "elu"}),
    "squashed ppo": (strict("tuple"), PPO | {"continuous_head": "squashed"}, {"activation": "gelu"}),
    "dirichlet ppo": (strict("shares"), PPO | {"continuous_head": "dirichlet", "alpha": 5}, {"activation": "silu"}),
    "recurrent ppo": (CARTPOLE, PPO | {"minibatches": 1}, {"memory": "lstm", "last_action": True, "last_reward": True}),
    "ppo on images": (PONG, PPO | {"shared_trunk": True, "epochs": 1}, {"frames": 2, "activation": "relu"}),
    "ppo on lists": (LISTS, PPO, {}),
    "dqn": (CARTPOLE, PRIORITISED | {"kind": "dqn", "head": "duelling"}, {"noisy": True}),
    "dqn on images": (strict("channels-last"), REPLAY | {"kind": "dqn"}, {"encoder": NORMED}),
    "drqn": (strict("multi-binary"), REPLAY | {"kind": "dqn"}, {"memory": "gru"}),
    "hierarchical": (strict("multi-binary"), REPLAY | {"kind": "hierarchical"}, {}),
    "ddpg": (PENDULUM, REPLAY | {"kind": "ddpg"}, {}),
    "sac": (PENDULUM, PRIORITISED | {"kind": "sac"}, {}),
    "sac with choices": (strict("tuple"), REPLAY | {"kind": "sac"}, {}),
}


def _raise(error):
    raise error


def _train(name, device, *, compiled):
    """Each round's report, and how far the weights moved in all."""
    game, settings, network = COMPILED[name]
    torch.manual_seed(0)
    agent = learner(game, settings, device, units=[16, 16], **network)
    if compiled:
        agent.gradient_step.compile(_raise)
    before, reports = torch.nn.utils.parameters_to_vector(agent.policy.parameters()).detach(), []
    for _ in range(ROUNDS):
        with agent.policy.parameter_noise():
            reports.append(agent.update(agent.collect()) | agent.optimiser.take_report())
    assert bool(agent.gradient_step._recordings) == compiled
    return reports, torch.nn.utils.parameters_to_vector(agent.policy.parameters()).detach() - before


def assert_follows_eager(name, device):
    (expected, moved), (found, compiled_moved) = (_train(name, device, compiled=each) for each in (False, True))
    torch.testing.assert_close(found, expected, rtol=2e-3, atol=2e-4)
    assert (compiled_moved - moved).norm() < 2e-3 * moved.norm()
