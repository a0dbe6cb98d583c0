import pytest
import torch
from torch import tensor
from torch.testing import assert_close

from playcall_trainer.objectives.policy_gradients import (
    clipped_surrogate_loss,
    policy_gradient_loss,
    soft_value,
    standardised,
    temperature_loss,
)
from playcall_trainer.objectives.q_learning import greedy_value, q_errors
from playcall_trainer.objectives.returns import lambda_returns, n_step_returns, n_step_sums
from playcall_trainer.objectives.values import value_loss
from playcall_trainer.ranks import moments
from playcall_trainer.schedules import Clock, Schedule


def random_episodes():
    rewards, next_values = torch.randn(2, 20, 6)
    return rewards, 0.9 * (torch.rand(20, 6) > 0.15), next_values, torch.rand(20, 6) < 0.15


def brute_force_return(rewards, discounts, next_values, truncations, start, n):
    total, weight = 0.0, 1.0
    for time in range(start, start + n):
        total, weight = total + weight * rewards[time], weight * discounts[time]
        if truncations[time] or time == len(rewards) - 1:
            break
    return total + weight * next_values[time]


def test_lambda_returns_by_hand():
    rewards, next_values = tensor([[1.0], [2.0], [3.0], [4.0]]), tensor([[10.0], [20.0], [30.0], [40.0]])
    discounts, truncations = tensor([[0.5], [0.5], [0.0], [0.5]]), tensor([[False], [True], [False], [False]])
    # The second step hit a time limit, and the third was terminal. The first is 1 + (10 + 12) / 4.
    assert lambda_returns(rewards, discounts, next_values, truncations, 0.5).flatten().tolist() == [6.5, 12, 3, 24]


@pytest.mark.parametrize("decay", [0.0, 0.7, 1.0])
def test_lambda_returns_are_the_weighted_mean_of_every_n_step_return(decay):
    steps = random_episodes()
    weights = [(1 - decay) * decay ** (n - 1) for n in range(1, 20)] + [decay**19]
    expected = [
        [
            sum(
                w * brute_force_return(*(s[:, game].tolist() for s in steps), time, n) for n, w in enumerate(weights, 1)
            )
            for game in range(6)
        ]
        for time in range(20)
    ]
    assert_close(lambda_returns(*steps, decay), tensor(expected))


def test_n_step_sums_by_hand():
    rewards, discounts = tensor([1.0, 1, 1, 1, 1, 10, 7])[:, None], tensor([0.99] * 5 + [0, 0.99])[:, None]
    sums, remaining, taken = n_step_sums(rewards, discounts, torch.zeros(7, 1, dtype=torch.bool), n=3, length=7)
    assert sums[[0, 3, 4, 5, 6], 0].tolist() == pytest.approx([2.9701, 11.791, 10.9, 10, 7])
    assert remaining[:, 0].tolist() == pytest.approx([0.99**3] * 3 + [0, 0, 0, 0.99])
    assert taken[:, 0].tolist() == [3, 3, 3, 3, 2, 1, 1]


@pytest.mark.parametrize("n", [1, 2, 5, 20, 100])
def test_n_step_returns_match_brute_force(n):
    steps = random_episodes()
    games = [[each[:, game].tolist() for each in steps] for game in range(6)]
    expected = [[brute_force_return(*game, time, n) for game in games] for time in range(20)]
    assert_close(n_step_returns(*steps, n), tensor(expected))


def test_q_learning_by_hand():
    q, other = tensor([[1.0, 5.0], [4.0, 2.0]], requires_grad=True), tensor([[9.0, 0.0], [9.0, 0.0]])
    assert greedy_value(q, q) == (5 + 4) / 2
    assert greedy_value(q, other) == (1 + 4) / 2
    errors = q_errors(q, tensor([0.0, 1.0]), 2 * greedy_value(q, q))
    assert errors.tolist() == [8, 7]
    assert torch.autograd.grad(errors.sum(), q)[0].tolist() == [[-1, 0], [0, -1]]


def test_the_policy_gradient_by_hand():
    logits, advantage = torch.zeros(2, requires_grad=True), tensor(4.0, requires_grad=True)
    policy_gradient_loss(logits.log_softmax(0)[1], advantage).backward()
    assert logits.grad.tolist() == [2, -2] and advantage.grad is None


def test_soft_values_and_the_temperature_by_hand():
    assert soft_value(tensor(3.0), tensor(2.0), tensor(0.5)) == 4
    log_temperature = tensor(0.0, requires_grad=True)
    temperature_loss(log_temperature, entropy=tensor(0.25), target=1.0).backward()
    assert log_temperature.grad == -0.75


def test_the_surrogate_stops_rewarding_a_change_beyond_the_clip_range():
    ratios, advantages = tensor([1.5, 1.5, 0.5, 0.5, 1.1]), tensor([2.0, -2.0, 2.0, -2.0, 2.0])
    losses = clipped_surrogate_loss(ratios.log(), torch.zeros(5), advantages, 0.2)
    assert_close(losses, tensor([-2.4, 3.0, -1.0, 1.6, -2.2]))


def test_a_minibatch_of_one_is_not_nan():
    assert standardised(tensor([3.0]), *moments(tensor([3.0]))).tolist() == [0]
    assert standardised(tensor([1.0, 5.0]), *moments(tensor([1.0, 5.0]))).tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("kind", "losses", "slopes"), [("squared", [4.5, 0.125], [-3, 0.5]), ("huber", [2.5, 0.125], [-1, 0.5])]
)
def test_value_losses_by_hand(kind, losses, slopes):
    errors = tensor([-3.0, 0.5], requires_grad=True)
    loss = value_loss(errors, kind)
    assert loss.tolist() == losses
    assert torch.autograd.grad(loss.sum(), errors)[0].tolist() == slopes


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        (3, [3, 3, 3, 3]),
        ({"start": 10}, [10, 8, 4, 0]),
        ({"start": 10, "floor": 2, "delay": 20}, [10, 10, 6, 2]),
        ({"start": 10, "floor": 2, "steps": 40}, [10, 6, 2, 2]),
        ({"kind": "exponential", "start": 11, "floor": 1, "steps": 40}, [11, 2, 1.01, 1.0001]),
        ({"kind": "periodic", "start": 10, "floor": 2, "steps": 80}, [10, 8, 4, 8]),
    ],
)
def test_schedules_by_hand(schedule, expected):
    values = [Schedule.model_validate(schedule).at(Clock(100, steps)) for steps in (0, 20, 60, 100)]
    assert values == pytest.approx(expected)
