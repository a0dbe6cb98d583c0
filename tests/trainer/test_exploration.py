import pytest
import torch
from torch.testing import assert_close

from playcall_trainer.experience.explorers import (
    BoltzmannExploration,
    EpsilonGreedyExploration,
    GaussianExploration,
    OrnsteinUhlenbeckExploration,
    act_at_random,
)
from playcall_trainer.networks.actions import MASKED
from playcall_trainer.networks.distributions import EpsilonGreedy, Gaussian
from playcall_trainer.networks.network import Prediction
from tests.trainer.learners import learner, strict

GAMES = 20_000
GOING_ON = torch.zeros(1, GAMES, dtype=torch.bool)
Q = Prediction(EpsilonGreedy(torch.tensor([0.0, 2.0, MASKED, 0.0]).expand(1, GAMES, 1, 4), 0.3), {}, {}, None)
STILL = Prediction(Gaussian(torch.zeros(1, GAMES, 1), torch.zeros(1)), {}, {}, None)


@pytest.fixture
def source():
    return learner("CartPole-v1").source


@pytest.mark.parametrize(
    ("settings", "chances"),
    [
        (EpsilonGreedyExploration(epsilon=0.3), [0.1, 0.8, 0, 0.1]),
        (BoltzmannExploration(temperature=2), [0.212, 0.576, 0, 0.212]),
        (BoltzmannExploration(temperature=1e12), [1 / 3, 1 / 3, 0, 1 / 3]),
        (BoltzmannExploration(temperature=0), [0, 1, 0, 0]),
        (None, [1 / 3, 1 / 3, 0, 1 / 3]),
    ],
)
def test_discrete_explorers_keep_to_their_chances_and_the_mask(source, settings, chances):
    actions = (settings.build(source) if settings else act_at_random)(Q, GOING_ON)
    counts = actions.flatten().long().bincount(minlength=4)
    assert (counts / GAMES).tolist() == pytest.approx(chances, abs=0.012)
    assert counts[2] == 0


def test_epsilon_greedy_knows_its_own_probabilities():
    assert Q.distribution.log_prob(torch.ones(1, GAMES, 1))[0, 0].exp() == pytest.approx(0.8)
    assert Q.distribution.entropy()[0, 0] == pytest.approx(0.639, abs=1e-3)


def test_gaussian_noise_stays_in_bounds(source):
    assert GaussianExploration(std=0.2).build(source)(STILL, GOING_ON).std() == pytest.approx(0.2, abs=0.005)
    assert GaussianExploration(std=5).build(source)(STILL, GOING_ON).abs().max() == 1


def test_ornstein_uhlenbeck_noise_wanders_and_starts_again_with_each_episode(source):
    explore = OrnsteinUhlenbeckExploration(std=0.1, pull=0.2).build(source)
    *_, before = (explore(STILL, GOING_ON).flatten() for _ in range(30))
    starts = torch.arange(GAMES) % 2 == 0
    after = explore(STILL, starts[None]).flatten()
    for rows, correlation, std in ((~starts, 0.8, 0.1 / 0.6), (starts, 0.0, 0.1)):
        assert torch.stack([before[rows], after[rows]]).corrcoef()[0, 1] == pytest.approx(correlation, abs=0.03)
        assert after[rows].std() == pytest.approx(std, abs=0.005)


def test_noisy_layers_hold_their_noise_for_a_round_and_have_none_outside_it():
    agent = learner(strict("discrete"), {"kind": "dqn"}, noisy=True)
    policy, stacked = agent.policy, agent.source.peek().observations

    def q_values():
        return policy.predict(stacked, {}).outputs["q_values"]

    plain = q_values()
    with policy.parameter_noise():
        first = q_values()
        assert_close(q_values(), first)
        first.sum().backward()
    with policy.parameter_noise():
        assert not torch.allclose(q_values(), first) and not torch.allclose(q_values(), plain)
    assert_close(q_values(), plain)
    assert policy.network.head.q_values.values.weight_spread.grad.any()
