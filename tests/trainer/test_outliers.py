"""One wild number must not spoil a run, and a rare prize must keep its worth."""

import gymnasium
import numpy as np
import pytest
import torch

from playcall_trainer.experience.outliers import RewardLimiter
from playcall_trainer.experience.rewards import RewardSettings, RewardShaper
from playcall_trainer.networks.normaliser import Normaliser
from tests.trainer.commands import learn

LARGEST = float(np.finfo(np.float32).max)


class Signs(gymnasium.Env):
    """Pays 1 for naming the sign of a number. The copies share one count of steps, and step `at` has the outlier."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (1,))
    action_space = gymnasium.spaces.Discrete(2)
    steps = 0

    def __init__(self, at=-1, observation=None, reward=None):
        self.at, self.observation, self.reward = at, observation, reward

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seen = self.np_random.normal(size=1).astype(np.float32)
        return self.seen, {}

    def step(self, action):
        Signs.steps += 1
        reward, self.seen = float(action == (self.seen[0] > 0)), self.np_random.normal(size=1).astype(np.float32)
        if Signs.steps == self.at:
            self.seen[0], reward = self.observation or self.seen[0], self.reward or reward
        return self.seen, reward, False, False, {}


gymnasium.register("OutlierSigns-v0", Signs, max_episode_steps=10)
PPO = "{rollout: 16, epochs: 4, minibatches: 1, learning_rate: 0.01, discount: 0.5, rewards: {normalise: true}}"
DQN = "{kind: dqn, start: 128, updates: 2, discount: 0.5, learning_rate: 0.01}"


def signs_run(tmp_path, *changes):
    Signs.steps = 0
    (recipe := tmp_path / "signs.yaml").write_text(
        "{game: OutlierSigns-v0, steps: 2048, network: {units: [16], activation: relu}, evaluation: {episodes: 0}}"
    )
    return learn([str(recipe), *changes], tmp_path / "run")


def accuracy(policy):
    seen = torch.linspace(-2, 2, 100)
    prediction = policy.predict({"observation": seen[None, :, None, None]}, {})
    return float((prediction.distribution.mode().flatten() == (seen > 0)).float().mean())


@pytest.mark.parametrize(
    "changes",
    [
        ("game.options={at: 5, observation: 1e9}", f"agent={PPO}"),
        (f"game.options={{at: 300, observation: {LARGEST}}}", f"agent={PPO}"),
        (f"game.options={{at: 300, observation: {LARGEST}}}", f"agent={PPO}", "network.normalise=false"),
        ("game.options={at: 1, reward: 1e9}", f"agent={PPO}"),
        (f"game.options={{at: 300, reward: {-LARGEST}}}", f"agent={PPO}", "agent.rewards.normalise=false"),
        (f"game.options={{at: 30, reward: {LARGEST}}}", f"agent={DQN}"),
    ],
)
def test_a_run_learns_in_spite_of_an_outlier(tmp_path, changes):
    assert accuracy(signs_run(tmp_path, *changes).load_last().policy()) > 0.9


def test_an_outlier_does_not_choose_the_best_checkpoint(tmp_path):
    # The first evaluation follows 128 steps of training.
    evaluation = "evaluation={episodes: 8, every: 128}"
    best = signs_run(tmp_path, "game.options={at: 140, reward: 1e6}", f"agent={PPO}", evaluation).load_best()
    assert best.steps > 128 and 9 < float(best.spec.about["evaluation_return"]) <= 10


@pytest.mark.parametrize(("share", "outlier"), [(0.002, 1e4), (0.2, -1e9), (0.7, LARGEST)])
def test_a_sensor_that_often_misses_keeps_its_resolution(share, outlier):
    torch.manual_seed(0)
    normaliser = Normaliser((1,), damping=0.0)
    for _ in range(50):
        normaliser.update(torch.randn(100, 1).masked_fill(torch.rand(100, 1) < share, outlier))
    low, high = normaliser(torch.tensor([[-1.0], [1.0]]))
    assert high - low > 1


def test_the_normaliser_follows_an_element_that_really_grows():
    torch.manual_seed(0)
    normaliser = Normaliser((2,), damping=0.0)
    normaliser.update(torch.randn(1000, 2) * torch.tensor([1.0, 0.0]))
    for _ in range(20):
        normaliser.update(late := torch.randn(1000, 2) * 5000)
    assert normaliser(late).std(0).tolist() == pytest.approx([1, 1], abs=0.2)


@pytest.mark.parametrize("normalise", [False, True])
def test_a_rare_prize_keeps_its_worth_beside_the_other_rewards(normalise):
    shaper, rewards = RewardShaper(RewardSettings(normalise=normalise), 2000), np.ones(2000)
    rewards[0] = 1e5
    for _ in range(5):
        shaped = shaper(torch.tensor(shaper.limiter.limit_all(rewards)).float(), torch.zeros(2000))
    assert shaped[0] / shaped[1] == pytest.approx(1e5)


def test_a_reward_that_stands_for_infinity_never_becomes_a_prize():
    limiter = RewardLimiter()
    assert [limiter.limit(each) for each in [2.0] * 5 + [-1e9] * 20][-1] == -200
    assert limiter.score([3.0, 5.0, 1e12, 1e12, 1e12]) == 4
    assert limiter.score([0.0, 0.0, 0.0, 160.0]) == 40
