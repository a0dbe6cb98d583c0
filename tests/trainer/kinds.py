"""A game, an agent and a network for each kind of update."""

from tests.trainer.learners import strict

REPLAY = {"start": 0, "rollout": 10, "updates": 2, "n_step": 2, "replay": {"batch": 4, "prioritised": True}}
PPO = {"kind": "ppo", "rollout": 10, "epochs": 1, "minibatches": 2, "rewards": {"normalise": True}}
IMITATION = {"updates": 1, "replay": {"prioritised": True}}
CASES = {
    "ppo": (strict("channels-last"), PPO, {"frames": 2, "memory": "lstm", "last_action": True, "last_reward": True}),
    "dirichlet": (strict("shares"), PPO | {"continuous_head": "dirichlet"}, {"memory": [["stack", "window"]]}),
    "unreal": (strict("channels-last"), PPO | {"auxiliary": {"off_policy": 1}, "self_imitation": IMITATION}, {}),
    "a2c_q": (strict("multi-binary"), {"kind": "a2c_q", "rollout": 10}, {"memory": "gru"}),
    "reinforce": (strict("shares"), {"kind": "reinforce", "centre_returns": True}, {}),
    "sarsa": (strict("multi-binary"), {"kind": "sarsa", "rollout": 10}, {"noisy": True}),
    "dqn": (strict("channels-last"), {"kind": "dqn", "double": True} | REPLAY, {"frames": 2}),
    "drqn": (strict("multi-binary"), {"kind": "dqn"} | REPLAY, {"memory": "rnn"}),
    "ddpg": (strict("shares"), {"kind": "ddpg"} | REPLAY, {}),
    "sac": (strict("tuple"), {"kind": "sac"} | REPLAY, {}),
    "nec": (strict("channels-last"), {"kind": "nec", "start": 0, "rollout": 10, "entries": 30}, {}),
    "hierarchical": (strict("multi-binary"), {"kind": "hierarchical"} | REPLAY, {}),
    "multitask": ({"id": "playcall/Composite-v0", "copies": 2}, {"kind": "multitask_dqn"} | REPLAY, {}),
}
