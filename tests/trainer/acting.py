"""Collects experience with acting eager or compiled, on any device."""

import torch

from playcall_trainer.tensors import map_tensors
from tests.trainer.compiling import ROUNDS, falling
from tests.trainer.learners import learner, strict

MOVING = {"learning_rate": falling(1e-2), "rewards": {"normalise": True}}
PPO = MOVING | {"rollout": 10, "epochs": 1, "minibatches": 2}
REPLAY = MOVING | {"start": 40, "rollout": 10, "updates": 2, "replay": {"batch": 8, "sequence_length": 3}}
DQN = REPLAY | {"kind": "dqn", "exploration": {"kind": "epsilon_greedy", "epsilon": falling(1)}}
BOLTZMANN = DQN | {"exploration": {"kind": "boltzmann", "temperature": falling(2)}}
DDPG = REPLAY | {"kind": "ddpg", "exploration": {"kind": "ornstein_uhlenbeck", "std": falling(0.5)}}
REMEMBERING = {"memory": "lstm", "frames": 2, "last_action": True, "last_reward": True}
NORMED = {"encoder": {"kind": "conv2d", "layers": [{"channels": 4, "stride": 4, "batch_norm": True}]}}
# So many steps make each round take a copy of a convolutional network's weights, where the others share them.
LONG = PPO | {"shared_trunk": True, "rollout": 86, "optimiser": {"kind": "sgd"}}
ACTING = {
    "recurrent ppo": (strict("tuple"), PPO, REMEMBERING),
    "ppo on images": (strict("channels-last"), LONG, NORMED),
    "noisy dqn": (strict("masked"), DQN, {"noisy": True}),
    "dqn on images": (strict("channels-last"), BOLTZMANN, NORMED | {"frames": 2}),
    "ddpg": ({"id": "Pendulum-v1", "copies": 1}, DDPG, {}),
}


def experience(name, device, *, exported):
    game, keys, network = ACTING[name]
    torch.manual_seed(0)
    agent, found = learner(game, keys, device, units=[16], **network), []
    if exported:
        assert agent.source.export_acting(agent.explore) is None
    for _ in range(ROUNDS):
        with agent.policy.parameter_noise():
            agent.update(collected := agent.collect())
        if hasattr(agent, "replay"):
            found.append(map_tensors(lambda slots: slots[:400].clone(), vars(agent.replay._ring.stored)))
        else:
            found.append(vars(collected.trajectory) | collected.outputs | {"log_probs": collected.log_probs})
    return found, agent.source.episode_returns
