"""Which defaults a recipe takes, by its version and when it resumes a run."""

import pytest

from playcall.errors import BadInput
from playcall_trainer import train
from playcall_trainer.recipe.files import (
    bundled_recipes,
    read_document,
    resolve_recipe,
    stored_recipe,
    with_keys_of_run,
)
from tests.support.checkout import STORED
from tests.trainer.commands import learn, settings


def meant(**document):
    return resolve_recipe(document, "mine")


def resumed(begun, **document):
    return meant(**with_keys_of_run(document, "mine", begun))


@pytest.mark.parametrize(
    ("stated", "copies", "rollout"),
    [
        ({}, 16, 32),
        ({"game": {"id": "CartPole-v1", "copies": 1}}, 1, 128),
        ({"game": {"id": "CartPole-v1", "copies": 8}}, 8, 64),
        ({"game": {"id": "CartPole-v1", "copies": 256}}, 256, 32),
        ({"agent": {"rollout": 256}}, 8, 256),
    ],
)
def test_ppos_copies_and_rollout_suit_each_other_in_a_recipe_with_no_version(stated, copies, rollout):
    recipe = meant(**{"game": "CartPole-v1"} | stated)
    assert (recipe.game.copies, recipe.agent.rollout, recipe.agent.epochs) == (copies, rollout, 4)


@pytest.mark.parametrize(
    "stated",
    [
        {"game": "CartPole-v1", "agent": "a2c"},
        {"game": "CartPole-v1", "network": {"memory": "lstm"}},
        {"game": "CartPole-v1", "network": {"units": [512, 512]}},
        {"game": "CartPole-v1", "start_from": "runs/clone"},
        {"game": "Pendulum-v1"},
        {"game": {"id": "CarRacing-v3", "options": {"continuous": False}}},
        {"game": "pettingzoo:pettingzoo.classic.tictactoe_v3:raw_env"},
        {"spaces": {"observations": {"shape": [4]}, "actions": {"choices": 2}}},
    ],
)
def test_whatever_short_rounds_are_not_known_to_suit_has_the_defaults_of_version_2(stated):
    assert meant(**stated) == meant(**stated, format_version=2)


@pytest.mark.parametrize("version", [1, 2])
def test_a_recipe_with_no_version_takes_the_defaults_that_its_run_began_with(version):
    begun = meant(format_version=version, game="CartPole-v1")
    assert resumed(begun, game="CartPole-v1", agent="ppo") == begun != meant(game="CartPole-v1")


def test_resuming_takes_every_unset_key_from_the_run_and_refuses_a_changed_one(tmp_path):
    brief = settings(steps=32, seed=5, agent__rollout=4, evaluation__episodes=0)
    run = learn([str(STORED / "recipe-2/acrobot.yaml"), *brief], tmp_path)
    expected = stored_recipe(run.config).model_copy(update={"steps": 64})
    assert train(game="Acrobot-v1", out=tmp_path, steps=64, resume=True).steps == 64
    assert stored_recipe(run.config) == expected
    with pytest.raises(BadInput, match=r"""begun with "agent\.kind" as 'ppo', so it cannot be resumed with 'dqn'"""):
        train({"game": "Acrobot-v1", "agent": "dqn"}, out=tmp_path, resume=True)


def test_every_bundled_recipe_means_the_same_when_it_resumes_its_own_run():
    for name, path in bundled_recipes().items():
        document = read_document(path) | {"format_version": 1}  # This version makes few environments.
        if name != "cartpole-clone":
            assert resumed(begun := meant(**document), **document) == begun, name


def test_resuming_keeps_a_change_of_kind_or_of_the_spaces_for_the_run_to_refuse():
    spaces = {"observations": {"me": {"shape": [2]}, "you": {"shape": [2]}}, "actions": {"choices": 2}}
    begun = meant(spaces=spaces, agent="dqn")
    fewer = spaces | {"observations": {"me": {"shape": [2]}}}
    assert resumed(begun, spaces=fewer).spaces == meant(spaces=fewer).spaces
    assert resumed(begun, agent={"exploration": {"kind": "boltzmann"}}).agent.exploration.kind == "boltzmann"
