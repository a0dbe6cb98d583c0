import gymnasium
import numpy as np
import pytest
import torch
from torch.testing import assert_close

from playcall.errors import BadInput
from playcall_trainer.networks.actions import MASKED
from tests.trainer.learners import learner, trained


class Wage(gymnasium.Env):
    """Pays the same on every step, and shows whether it is over. Only with `last` does it ever end by itself."""

    observation_space = gymnasium.spaces.Box(0, 1, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, wage, last=False):
        self.wage, self.last = wage, last

    def reset(self, *, seed=None, options=None):
        return np.float32([0]), {}

    def step(self, action):
        return np.float32([self.last]), self.wage, self.last, False, {}


gymnasium.register("Wage-v0", Wage)
WAGES = {
    "endless": {"id": "Wage-v0", "options": {"wage": 1, "max_episode_steps": 5}},
    "hasty": {"id": "Wage-v0", "options": {"wage": -1, "max_episode_steps": 3}},
    "once": {"id": "Wage-v0", "options": {"wage": 3, "last": True}},
}
COMPOSITE = {"id": "playcall/Composite-v0", "options": {"games": WAGES}, "copies": 2}


def test_each_member_has_its_own_rewards_discount_and_ends():
    settings = {"kind": "multitask_dqn", "discount": 0.9, "discounts": {"hasty": 0.5}, "n_step": 3, "start": 10}
    settings |= {"updates": 4, "replay": {"batch": 8, "sequence_length": 4}, "target": {"rate": 0.3}}
    settings |= {"learning_rate": {"start": 0.3, "floor": 0.01, "steps": 800}}
    agent = trained(learner(COMPOSITE, settings, units=[], normalise=False), rounds=120)
    agent.restart()
    q_values = agent.policy.predict(agent.source.peek().observations, {}).outputs["q_values"][0, 0]
    assert_close(q_values, torch.tensor([10.0, 10, -2, -2, 3, 3]), atol=0.2, rtol=0)


def test_a_members_loss_reaches_the_shared_body_and_only_its_own_tail():
    settings = {"kind": "multitask_dqn", "tail_units": [8]}
    agent = learner(COMPOSITE, settings, encoder={"kind": "mlp", "units": [4]}, normalise=False)
    agent.collect()
    agent.loss(agent.replay.sample())[0]["hasty_q_loss"].backward()
    network = agent.policy.network

    def reached(module):
        return any(parameter.grad.any() for parameter in module.parameters())

    assert [reached(tail) for tail in network.head.q_values.layers] == [False, True, False]
    assert reached(network.trunk.encoders.mlp)


@pytest.mark.parametrize(
    ("game", "settings", "network", "message"),
    [
        (COMPOSITE, {}, {"memory": "gru"}, "takes no memory"),
        (COMPOSITE, {"discounts": {"hastey": 0.5}}, {}, 'names "hastey"'),
        ("CartPole-v1", {}, {}, 'for one game use "dqn"'),
    ],
)
def test_what_cannot_be_learnt_by_member_is_refused(game, settings, network, message):
    with pytest.raises(BadInput, match=message):
        learner(game, {"kind": "multitask_dqn"} | settings, **network)


def test_a_members_mask_is_obeyed():
    game = {"id": "playcall/Composite-v0", "options": {"games": {"pole": "CartPole-v1", "taxi": "Taxi-v4"}}}
    replay = {"batch": 4, "sequence_length": 4}
    agent = trained(learner(game, {"kind": "multitask_dqn", "start": 0, "rollout": 16, "replay": replay}), rounds=1)
    step = agent.source.step(agent.explore)
    allowed = step.trajectory.observations["mask"][0]
    assert allowed[:, :2].all() and not allowed.all()
    assert (step.prediction.outputs["q_values"][0][~allowed] == MASKED).all()
