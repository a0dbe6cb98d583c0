import json

import pytest

from playcall.errors import BadInput
from playcall_trainer.runs.recipe_files import bundled_recipes, load_recipe, recipe_text
from playcall_trainer.runs.sources import game_spaces

CLEAN = "game: CartPole-v1\ndescription: café\nsteps: 1000000\nagent:\n  kind: ppo\n  learning_rate: 0.0003\n"
AS_JSON = {"game": "CartPole-v1", "description": "café", "steps": 1e6, "agent": {"kind": "ppo", "learning_rate": 3e-4}}


@pytest.fixture
def load(tmp_path):
    def load(contents, *assignments):
        path = tmp_path / "recipe.yaml"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return load_recipe(str(path), assignments)

    return load


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("0.0003", "3e-4").replace("1000000", "1e6"),
        CLEAN.replace("0.0003", "3.0E-4").replace("1000000", "1_000_000"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("1000000", '"1000000"') + 'format_version: "1"',
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("  ", "\N{NO-BREAK SPACE}" * 2),
        json.dumps(AS_JSON, indent="\t"),
    ],
)
def test_a_recipe_as_people_type_it_loads_the_same(load, typed):
    assert load(typed) == load(CLEAN)


def test_set_reaches_nested_keys_lists_and_shorthands(load):
    changes = ["agent.learning_rate.floor=1e-5", "network.units=[8, 8]", "network.units.1=4", "game.options.x=1e-3"]
    recipe = load(CLEAN, *changes, "network.memory=lstm", "network.memory.size=5")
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
        (CLEAN + "zzz: 1", 'unknown key "zzz"; the keys are format_version,'),
        (CLEAN + "  discount: 1.5", '"agent.discount" is 1.5, but should be less than or equal to 1'),
        (CLEAN + "  sequence_length: 7", 'in "agent", a sequence_length of 7 does not divide a rollout of 128'),
        (CLEAN + "steps: 5", 'recipe.yaml, line 7: the key "steps" is given twice'),
        (CLEAN + "format_version: 2", '"format_version" is 2, but should be 1'),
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
    recipe = load_recipe(name)
    if recipe.game or recipe.spaces:
        spaces = game_spaces(recipe)
        assert recipe.build_policy(spaces.observations, spaces.actions).spec().actions == spaces.actions
    assert load(recipe_text(recipe)) == recipe
