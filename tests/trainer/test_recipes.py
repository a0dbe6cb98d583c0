import json
from pathlib import Path

import pytest
import torch

from playcall.errors import BadInput
from playcall_trainer.recipe.files import (
    bundled_recipes,
    load_recipe,
    parse_recipe,
    recipe_text,
    resolve_recipe,
)
from playcall_trainer.recipe.spaces import game_spaces
from playcall_trainer.runs.learner import Learner
from tests.games.mistaken import MISTAKEN
from tests.trainer.own import OWN

RECORDING = Path(__file__).parents[1] / "stored/recording-1/version-1-episodes.npz"
CLEAN = "game: CartPole-v1\ndescription: café\nsteps: 1000000\nagent:\n  kind: ppo\n  learning_rate: 0.0003\n"
AS_JSON = {"game": "CartPole-v1", "description": "café", "steps": 1e6, "agent": {"kind": "ppo", "learning_rate": 3e-4}}


@pytest.fixture
def load(tmp_path):
    def load(contents):
        path = tmp_path / "recipe.yaml"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return load_recipe(str(path))

    return load


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("0.0003", "3e-4").replace("1000000", "1e6"),
        CLEAN.replace("0.0003", "3.0E-4").replace("1000000", "1_000_000"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("1000000", '"1000000"') + 'format_version: "3"',
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("  ", "\N{NO-BREAK SPACE}" * 2),
        json.dumps(AS_JSON, indent="\t"),
    ],
)
def test_a_recipe_as_people_type_it_loads_the_same(load, typed):
    assert load(typed) == load(CLEAN)


def test_set_reaches_nested_keys_lists_and_shorthands():
    changes = ["agent.learning_rate.floor=1e-5", "network.units=[8, 8]", "network.units.1=4", "game.options.x=1e-3"]
    recipe = parse_recipe(AS_JSON, "mine", [*changes, "network.memory=lstm", "network.memory.size=5"])
    assert (recipe.agent.learning_rate.start, recipe.agent.learning_rate.floor) == (3e-4, 1e-5)
    assert (recipe.game.id, recipe.game.options) == ("CartPole-v1", {"x": 0.001})
    assert recipe.network.units == (8, 4)
    assert recipe.network.memory[0][0].size == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            CLEAN.replace("learning_rate", "learning_rte"),
            'recipe.yaml: unknown key "agent.learning_rte"; did you mean "agent.learning_rate"?',
        ),
        (CLEAN + "network: {memory: {kind: lstm, sise: 3}}", 'did you mean "network.memory.size"?'),
        (CLEAN + "  gamma: 0.9", 'unknown key "agent.gamma"; did you mean "agent.discount"?'),
        (CLEAN + "gamma: 0.9", 'unknown key "gamma"; did you mean "agent.discount"?'),
        (CLEAN + "  batch_size: 64", 'did you mean "agent.minibatches"?'),
        (CLEAN.replace("ppo", "dqn") + "  batch_size: 64", 'did you mean "agent.replay.batch"?'),
        (CLEAN + "learning_rate: 0.1", 'did you mean "agent.learning_rate"?'),
        (CLEAN.replace("game", "gmae"), 'did you mean "game"?'),
        (CLEAN + "zzz: 1", 'unknown key "zzz"; the keys are format_version,'),
        (CLEAN + "  discount: 1.5", '"agent.discount" is 1.5, but should be less than or equal to 1'),
        (CLEAN + "  sequence_length: 7", 'in "agent", a sequence_length of 7 does not divide a rollout of 32'),
        (CLEAN + "steps: 5", 'recipe.yaml, line 7: the key "steps" is given twice'),
        (CLEAN + "format_version: 4", '"format_version" is 4, but should be 1, 2 or 3'),
        (CLEAN + "network: {units: 64}", '"network.units" is 64, but should be a list'),
        (CLEAN.replace("ppo", "pop"), "\"agent.kind\" is 'pop', but should be one of"),
        (CLEAN.replace("0.0003", ".nan"), '"agent.learning_rate" is nan'),
        (CLEAN.replace("  kind", "\tkind"), "recipe.yaml, line 5"),
        ("steps: 5", '"game" is missing'),
        ("", "a recipe is a mapping"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(BadInput) as error:
        load(text)
    assert message in str(error.value)


def test_a_misspelt_recipe_name_gets_a_suggestion():
    with pytest.raises(BadInput, match='did you mean "pong-ppo"'):
        load_recipe("pong-pp")


@pytest.mark.parametrize("name", bundled_recipes())
def test_a_bundled_recipe_builds_and_survives_being_saved(load, name):
    recipe = load_recipe(name, [f"episodes.path={RECORDING}"] if name == "cartpole-clone" else [])
    spaces = game_spaces(recipe)
    assert recipe.build_policy(spaces.observations, spaces.actions).spec().actions == spaces.actions
    assert load(recipe_text(recipe)) == recipe


def meant(**document):
    return resolve_recipe(document, "mine")


def test_a_recipe_takes_the_defaults_that_suit_its_game_unless_it_is_of_version_1():
    pong = {"game": "ALE/Pong-v5", "agent": {"epochs": 2, "learning_rate": {"floor": 1e-5, "start": 1e-4}}}
    old, new = meant(format_version=1, **pong), meant(**pong)
    assert (old.network.frames, old.network.activation, old.agent.shared_trunk) == (1, "tanh", False)
    assert (new.network.frames, new.network.activation, new.agent.shared_trunk) == (4, "relu", True)
    assert (new.agent.epochs, new.agent.learning_rate) == (2, old.agent.learning_rate)
    assert meant(**old.model_dump(mode="json")) == old


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({"kind": "reinforce", "elite_percentile": 70}, {"centre_returns": False}),
        ({"kind": "dqn", "target": None}, {"double": False, "n_step": 3}),
        ({"kind": "hierarchical", "target": None}, {"double": False, "n_step": 3}),
        ({"kind": f"{OWN}:Patient"}, {"epochs": 2, "shared_trunk": True}),
    ],
)
def test_a_default_gives_way_to_what_the_user_chose(stated, expected):
    assert meant(game="playcall/FourRooms-v0", agent=stated).agent.model_dump(include=set(expected)) == expected


@pytest.mark.parametrize(
    ("stated", "channels", "sides"),
    [
        ({}, 111, "8 by 8"),
        ({"format_version": 1}, 8, "8 by 111"),
        ({"network": {"image_layout": "channels_last"}}, 111, "8 by 8"),
        ({"network": {"image_layout": "channels_first"}}, 8, "8 by 111"),
    ],
)
def test_a_boards_layout_is_chosen_and_printed(capsys, stated, channels, sides):
    learner = Learner(meant(game={"id": MISTAKEN, "options": {"fault": "board"}}, **stated), torch.device("cpu"))
    assert next(learner.policy.parameters()).shape[1] == channels
    assert f"as {channels} channels of {sides}" in capsys.readouterr().err


def test_an_emoji_survives_jsons_escapes(load):
    assert load(json.dumps(AS_JSON | {"description": "\N{VIDEO GAME}"})).description == "\N{VIDEO GAME}"


def test_a_date_needs_no_quotes():
    assert parse_recipe(AS_JSON, "mine", ["game.options.split=2011-01-31"]).game.options == {"split": "2011-01-31"}
