import numpy as np
import pytest
import torch
from torch.testing import assert_close

from playcall_trainer.experience.rewards import RewardSettings, RewardShaper
from playcall_trainer.experience.trajectory import as_sequences
from tests.games.toys import COUNTER
from tests.trainer.learners import learner, strict, trained

BATCH_NORM = {"kind": "conv2d", "layers": [{"channels": 4, "stride": 4, "batch_norm": True}]}


@pytest.mark.parametrize(("spaces", "encoder"), [("dict", None), ("masked", None), ("channels-last", BATCH_NORM)])
def test_replaying_a_recurrent_rollout_gives_what_acting_gave(spaces, encoder):
    network = {"memory": "lstm", "frames": 2, "last_action": True, "last_reward": True, "encoder": encoder}
    agent = trained(learner(strict(spaces), {"rollout": 24, "epochs": 1}, **network), rounds=1)
    rollout = agent.collect()
    assert rollout.trajectory.starts[1:].any()
    for length in (24, 6):
        steps = as_sequences(rollout.trajectory, length)
        replayed = agent.policy.predict(steps.observations, steps.first_state, steps.starts)
        assert_close(replayed.outputs, as_sequences(rollout.outputs, length))
        assert_close(replayed.distribution.log_prob(steps.actions), as_sequences(rollout.log_probs, length))


@pytest.mark.parametrize("length", [7, 10])
def test_each_step_bootstraps_from_the_observation_that_truly_followed(length):
    agent = learner({"id": COUNTER, "copies": 2}, {"rollout": length}, normalise=False)
    rollout = agent.collect()
    seen = rollout.trajectory.observations["observation"]
    assert seen[:, 0].flatten().tolist() == [0, 1, 2, 3, 4, 0, 1, 2, 3, 4][:length]
    assert_close(rollout.next_values, agent.policy.predict({"observation": seen + 1}, {}).outputs["value"])


def test_whole_episodes_are_each_games_first_few_and_the_elite_are_the_best():
    agent = learner({"id": "CartPole-v1", "copies": 5}, {"kind": "reinforce", "episodes": 2})
    agent.collect()
    episodes = agent.collect()
    steps = episodes.trajectory
    assert episodes.count == 10 and steps.starts[0].all()
    assert torch.equal(episodes.counted, steps.starts.cumsum(0) <= 2)
    assert (steps.discounts[episodes.counted] == 0).sum() == 10
    lengths = episodes.episode[episodes.counted].bincount()
    elite = episodes.episode[episodes.elite(70)].unique()
    assert elite.tolist() == (lengths >= np.percentile(lengths, 70)).nonzero().flatten().tolist()
    assert episodes.elite(70).sum() == lengths[elite].sum() < lengths.sum()


def test_rewards_are_shaped_for_learning_but_scores_stay_raw():
    agent = learner({"id": COUNTER, "copies": 1}, {"rollout": 10, "rewards": {"scale": 4, "clip": 3}})
    assert agent.collect().trajectory.rewards.unique().tolist() == [3]
    assert agent.source.episode_returns == [5, 5]


def test_normalised_rewards_do_not_depend_on_the_games_scale():
    rewards, carried = torch.randn(30, 4), torch.full((4,), 0.9)
    small, large = (RewardShaper(RewardSettings(normalise=True), 4) for _ in range(2))
    assert_close([small(row, carried) for row in rewards], [large(1000 * row, carried) for row in rewards])


def test_a_critic_that_runs_once_per_rollout_agrees_with_one_that_runs_every_step():
    def rollout(keep):
        torch.manual_seed(0)
        source = learner(strict("tuple"), frames=2, last_action=True, normalise=False).source
        return source.rollout(source.policy.sample, 12, keep)

    later, at_once = rollout(None), rollout(lambda step: step.prediction.outputs["value"])
    assert later.next_values.std() > 0
    for name in ("log_probs", "outputs", "next_values"):
        assert_close(getattr(later, name), getattr(at_once, name))
