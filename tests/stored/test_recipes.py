"""What a recipe leaves out is part of its format, so a stored recipe resolves as it did."""

import json

import pytest

from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs.sweeps import study_name
from tests.support.checkout import STORED


@pytest.mark.parametrize(
    ("name", "study"), [("pong-ppo", "dff16b3a"), ("flappy-maml", "df851161"), ("cartpole-remote", "e94d1004")]
)
def test_a_version_1_recipe_finds_the_study_that_its_sweep_began(name, study):
    """The name is a hash of every resolved value. A new recipe key belongs in `_LATER_KEYS` of sweeps.py."""
    assert study_name(load_recipe(str(STORED / f"recipe-1/{name}.yaml")), version=1) == f"study-{study}"


def test_a_version_2_recipe_keeps_its_meaning():
    recipe = load_recipe(str(STORED / "recipe-2/four-rooms.yaml"))
    network, agent = recipe.network, recipe.agent
    assert (network.activation, network.units, network.encoder.options) == ("relu", (256,), {"width": 32})
    assert (agent.epochs, agent.shared_trunk, agent.rewards.normalise, agent.target_kl) == (3, True, True, 0.02)
    assert (agent.learning_rate.kind, agent.learning_rate.start, agent.entropy_weight.start) == ("linear", 5e-4, 0.01)
    assert json.loads(recipe.game.spec.to_proto().options)["playcall.wrappers"] == [
        {"id": "gymnasium.wrappers:RecordEpisodeStatistics", "options": {}},
        {"id": "gymnasium.wrappers:TimeLimit", "options": {"max_episode_steps": 20}},
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("recipe-2/acrobot", (8, 128, 10, 1e-3)),
        ("recipe-3/acrobot", (16, 32, 4, 1.5e-3)),
        ("recipe-3/four-rooms", (8, 64, 3, 2.5e-3)),
    ],
)
def test_a_recipe_keeps_the_ppo_defaults_of_its_version(name, expected):
    recipe = load_recipe(str(STORED / f"{name}.yaml"))
    agent = recipe.agent
    assert (recipe.game.copies, agent.rollout, agent.epochs, agent.learning_rate.start) == expected
