import gymnasium
import numpy as np
import pytest
import torch
from torch.testing import assert_close

from playcall_trainer.objectives.auxiliary import cell_changes, pixel_control_returns, reward_classes
from tests.games.toys import COUNTER
from tests.trainer.learners import learner, strict, trained


class Payday(gymnasium.Env):
    """Shows the day, fines 1 on day 1, pays 2 on day 7, and ends on day 9."""

    observation_space = gymnasium.spaces.Box(0, 10, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.day = 0
        return np.float32([0]), {}

    def step(self, action):
        reward, self.day = {1: -1, 7: 2}.get(self.day, 0), self.day + 1
        return np.float32([self.day]), reward, self.day == 10, False, {}


gymnasium.register("Payday-v0", Payday)


def watched(game, rounds=5, **auxiliary):
    """An agent that has played and not learnt, and whose critic says 4 of everything."""
    settings = {"kind": "a2c", "discount": 0.5, "auxiliary": {"batch": 100, "sequence_length": 3} | auxiliary}
    agent = learner({"id": game, "copies": 2}, settings, normalise=False)
    critic = agent.policy.network.critics["value"].value
    critic.weight.data.zero_()
    critic.bias.data.fill_(4)
    for _ in range(rounds):
        agent.collect()
    return agent.addons.auxiliary


def by_first_observation(batch, targets):
    return dict(zip(batch.inputs["observation"][0].flatten().tolist(), targets[0].flatten().tolist(), strict=True))


def test_a_cells_change_is_the_mean_over_its_pixels_and_channels():
    frames = torch.zeros(2, 1, 2, 2, 3)
    frames[1, 0, 0] = torch.tensor([[8.0, -8, 2], [0, 0, -6]])
    assert cell_changes(frames, 2).tolist() == [[[2, 2]]]
    series = torch.tensor([[0.0, 0, 0, 0], [1, 3, 0, 0], [1, 3, -4, 0]]).reshape(3, 1, 1, 4)
    assert cell_changes(series, 2).tolist() == [[[2, 0]], [[0, 2]]]


def test_pixel_returns_stop_at_an_end_and_bootstrap_from_the_best_value_at_a_cut():
    changes, next_best = torch.tensor([1.0, 50, 2, 4, 8]), torch.tensor([99.0, 99, 6, 99, 10])
    continues, truncations = torch.tensor([1, 0, 1, 1, 1]).bool(), torch.tensor([0, 0, 1, 0, 0]).bool()
    returns = pixel_control_returns(
        changes[:, None, None], continues[:, None], next_best[:, None, None], truncations[:, None], 0.5
    )
    assert returns.flatten().tolist() == [1, 0, 5, 10.5, 13]


def test_pixel_control_learns_from_the_changes_of_replayed_play():
    tasks = watched(COUNTER, pixel_discount=0.5)
    for parameter in tasks.heads.parameters():
        parameter.data.zero_()
    batch = tasks.replay.sample()
    targets = tasks.pixel_control(batch, tasks.unroll(batch)).targets
    found = by_first_observation(batch, targets)
    assert (found[0], found[4]) == (1.75, 1)  # The fall from 5 to 0 is no change of this episode's.


def test_value_replay_bootstraps_except_at_an_end():
    tasks = watched("Payday-v0")
    batch = tasks.replay.sample()
    targets = by_first_observation(batch, tasks.value_replay(batch, tasks.unroll(batch)).targets)
    assert targets == {0: 0, 1: -0.5, 2: 0.5, 3: 0.5, 4: 0.5, 5: 1, 6: 1.5, 7: 2, 8: 0, 9: 0}


def test_reward_prediction_sees_three_steps_of_one_episode_and_a_reward_half_the_time():
    inputs, rewards = watched("Payday-v0").replay.examples(400)
    days = inputs["observation"][:, :, 0, 0]
    assert (days.diff(dim=0) == 1).all()
    assert (rewards == 2 * (days[-1] == 7)).all()
    assert rewards.count_nonzero() == 200
    assert set(days[-1].tolist()) == set(range(2, 10))
    assert reward_classes(torch.tensor([-0.1, 0, 7])).tolist() == [0, 1, 2]


def test_the_off_policy_loss_is_that_of_a2c_on_replayed_steps():
    tasks = watched(COUNTER, rounds=1, pixel_control=0, reward_prediction=0, off_policy=2, sequence_length=1)
    total, terms = tasks.loss()
    # Every advantage is 1 + 0.5 * 4 - 4, and the first policy is all but uniform.
    assert_close(terms["value_replay_loss"].item(), 0.5)
    assert_close(terms["off_policy_loss"].item(), 0.5 - np.log(2).item(), atol=0.02, rtol=0)
    assert_close(total, terms["value_replay_loss"] + 2 * terms["off_policy_loss"])


@pytest.mark.parametrize("task", ["pixel_control", "value_replay", "reward_prediction", "off_policy"])
def test_each_task_alone_trains_the_trunk_and_none_is_in_the_policy(task):
    weights = dict.fromkeys(["pixel_control", "value_replay", "reward_prediction"], 0) | {task: 1}
    plain = {"kind": "a2c", "shared_trunk": True, "policy_weight": 0, "value_weight": 0}
    agent, other = (learner(strict("masked"), each, memory="gru") for each in (plain | {"auxiliary": weights}, plain))
    before = [parameter.clone() for parameter in agent.policy.network.trunk.encoders.parameters()]
    trained(agent)
    assert not any(map(torch.equal, before, agent.policy.network.trunk.encoders.parameters()))
    assert agent.policy.state_dict().keys() == other.policy.state_dict().keys()
