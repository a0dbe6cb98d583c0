"""`start_from` and `--resume` match a checkpoint's members by name."""

from collections import OrderedDict

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces

from playcall.errors import BadInput
from tests.trainer.commands import learn

SPACES = {
    "coin": spaces.Box(-1, 1, (2,)),
    "mine": spaces.Box(-5, 5, (2,)),
    "trap": spaces.Box(-5, 5, (2,)),
    "action_mask": spaces.MultiBinary(6),
    "move": spaces.Discrete(3),
    "fire": spaces.Discrete(3),
}


class Members(gymnasium.Env):
    def __init__(self, sees=("coin", "mine"), does=("move", "fire")):
        self.observation_space, self.action_space = (
            spaces.Dict(OrderedDict((name, SPACES[name]) for name in names)) for names in (sees, does)
        )

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observe(), {}

    def step(self, action):
        return self.observe(), float(action["move"] == 1), False, False, {}

    def observe(self):
        seen = self.observation_space.sample()
        return seen | ({"action_mask": np.ones(6, np.int8)} if "action_mask" in seen else {})


gymnasium.register("Members-v0", Members, max_episode_steps=8)
SHORT = ["cartpole-ppo", "game={id: Members-v0}", "agent={kind: ppo, rollout: 8}", "evaluation.episodes=0", "steps=64"]


def choices(run):
    torch.manual_seed(0)
    seen = {"coin": torch.randn(200, 2), "mine": torch.randn(200, 2)}
    policy, greedy = run.load_last().policy(), torch.zeros(200, dtype=torch.bool)
    actions, _, _ = policy(seen, {}, torch.zeros(200), greedy, torch.rand(200, policy.noise_size))
    return {name: member.tolist() for name, member in actions.items()}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return learn(SHORT, tmp_path_factory.mktemp("first"))


def test_members_in_another_order_give_the_same_policy(first, tmp_path):
    frozen = [*SHORT, "agent.learning_rate=0", f"start_from={first.path}"]
    swapped = [*frozen, "game.options={sees: [mine, coin], does: [fire, move]}"]
    expected = choices(first)
    for steps in (64, 128):
        found = choices(learn([*swapped, f"steps={steps}"], tmp_path, resume=True))
        # Only the normalisers have moved.
        assert all(np.mean(np.equal(found[name], expected[name])) > 0.8 for name in expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("game.options.sees=[coin, trap]", r"members \['coin', 'mine'\], but this run's has \['coin', 'trap'\]"),
        ("network.activation=elu", '"network.activation" as tanh, and this recipe has elu'),
    ],
)
def test_weights_that_would_mean_something_else_are_refused(first, tmp_path, change, message):
    with pytest.raises(BadInput, match=message):
        learn([*SHORT, f"start_from={first.path}", change], tmp_path / "run")


def test_a_mask_is_never_read_in_the_wrong_order(tmp_path):
    masked = [*SHORT, "game.options.sees=[coin, action_mask]"]
    start = f"start_from={learn(masked, tmp_path / 'first').path}"
    with pytest.raises(BadInput, match="list them in the checkpoint's order"):
        learn([*masked, start, "game.options.does=[fire, move]"], tmp_path / "next")
