import math

import numpy as np
import pytest
import torch

from playcall_trainer.evaluation.comparison import bootstrap_interval, final_scores, interquartile_mean
from playcall_trainer.objectives.diagnostics import approximate_kl, clip_fraction, explained_variance
from tests.trainer.learners import learner, trained


def test_the_diagnostics_by_hand():
    log_ratios = torch.tensor([2, 0.5, 1.1, 1]).log()
    assert approximate_kl(log_ratios) == pytest.approx((0.6 - math.log(1.1)) / 4)
    assert clip_fraction(log_ratios, 0.2) == 0.5
    returns = torch.tensor([[1.0, 3.0]])
    assert [explained_variance(scale * returns, returns) for scale in (1, 0.5, 0, -1)] == [1, 0.75, 0, -3]
    assert explained_variance(returns, torch.ones(1, 2)) == 0


def test_the_gradient_norm_is_reported_before_clipping():
    agent = learner("CartPole-v1", {"optimiser": {"clip_norm": 0.1}})
    weights = next(agent.policy.parameters())
    for slope in (1, 3):
        agent.optimiser.minimise(slope * weights.sum())
    assert agent.optimiser.take_report()["gradient_norm"] == pytest.approx(2 * math.sqrt(weights.numel()))
    assert agent.optimiser.take_report() == {}


def test_target_kl_ends_an_update_early():
    def gradient_steps(target_kl):
        agent = trained(learner("CartPole-v1", {"rollout": 16, "learning_rate": 0.01, "target_kl": target_kl}))
        return int(agent.optimiser.state_dict()["state"][0]["step"])

    assert gradient_steps(1e-3) < 20 and gradient_steps(100) == gradient_steps(None) == 80


def test_seeds_are_summed_up_by_their_interquartile_mean():
    assert interquartile_mean(np.array([-900, 1, 2, 3, 4, 5, 6, 900])) == 3.5
    low, high = bootstrap_interval(np.array([0.0, 10] * 50))
    assert (low, high) == pytest.approx((3, 7), abs=0.25)
    seeds = [[{"evaluation_return": 9}, {"evaluation_return": 2}, {"return": 5}], [{"return": 3}], [{}]]
    assert final_scores(seeds).tolist() == [2, 3]


@pytest.mark.parametrize("episodic_life", [True, False])
def test_a_lost_life_is_terminal_for_learning_but_returns_stay_whole_games(episodic_life):
    options = {"size": 24, "episodic_life": episodic_life, "fire_on_reset": True}
    source = learner({"id": "ALE/Breakout-v5", "options": options, "copies": 1}, units=[4]).source
    terminals = 0
    while not source.episode_returns:
        terminals += int(source.step(source.policy.sample).trajectory.discounts == 0)
    assert terminals == (5 if episodic_life else 1)
