"""Any recipe gives a run or a one-line refusal."""

import copy
from contextlib import closing, suppress

import pytest
import torch
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from playcall.errors import BadInput, PolicyFailed
from playcall_trainer.recipe.files import load_recipe, parse_recipe, read_document, recipe_text, resolve_recipe
from playcall_trainer.runs.learner import Learner

GAME = "game: CartPole-v1\n"


def doubling(template):
    return GAME + "a0: &a0 {k: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {template.format(n)}\n" for n in range(14 * 2))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (GAME + "#" * 2**20, "limit of 1,048,576 bytes"),
        (GAME + "description: " + "[" * 20_000, "limit of 32 levels"),
        (GAME + "description: &loop [*loop]", "limit of 32 levels"),
        (doubling("[*a{0}, *a{0}]"), "limit of 200,000 values"),
        (doubling("{{<<: [*a{0}, *a{0}]}}"), "limit of (32 levels|200,000 values)"),
        (GAME + "seed: 0x" + "f" * 9000, "limit of 128 bits"),
        (GAME + "network: {units: [1e9]}", r'"network\.units\.0" .* 1048576'),
        (GAME + f"network: {{units: {[1] * 300}}}", "limit of 256 items"),
        (GAME + f"network: {{units: {[8192] * 20}}}", "the limit is 536,870,912"),
        (GAME + "network: {memory: {kind: lstm, size: 500000}}", "the limit is 536,870,912"),
        (GAME + "agent: {kind: nec, entries: 1e8, key_size: 1000}", "the limit is 536,870,912"),
        (GAME + "agent: {kind: dqn, replay: {capacity: 1e12}}", "134217728"),
        ("game: {id: CartPole-v1, copies: 1e6}", "65536"),
        ("game: {id: ALE/Pong-v5, options: {size: 100000}}", "from 1 to 1,024"),
        ("game: {id: ALE/Pong-v5, copies: 9999}\nagent: {rollout: 1e6}", r'"agent\.rollout" needs .* the limit is'),
        (
            "game: {id: ALE/Pong-v5, options: {size: 200, colour: true}}\nagent: {kind: dqn, replay: {capacity: 1e8}}",
            r'"agent\.replay\.capacity" needs 11,175\.9 GiB',
        ),
        (GAME + "agent: {kind: dqn, n_step: 1e6, replay: {batch: 1e6}}", r'"agent\.replay\.batch" needs'),
        ("episodes: e\nagent: bc\nspaces: {observations: {shape: [99999, 99999]}, actions: {choices: 2}}", "too large"),
    ],
    ids=lambda value: value[-40:],
)
def test_past_a_limit_the_refusal_names_it(tmp_path, text, limit):
    (path := tmp_path / "recipe.yaml").write_text(text)
    with pytest.raises(BadInput, match=limit):
        Learner(load_recipe(str(path)), torch.device("cpu"))


def test_a_key_of_set_has_a_limit_on_its_depth():
    with pytest.raises(BadInput, match="limit of 32 levels"):
        load_recipe("cartpole-ppo", ["game.options" + ".a" * 5000 + "=1"])


PIECES = [
    *"[]{},:-?|>'\"#\n\t\0",
    "  ",
    ": ",
    "&a ",
    "*a",
    "<<",
    "game",
    "agent",
    "steps",
    "CartPole-v1",
    "1e999",
    "0x",
]
TAGS = [f"!!{tag} " for tag in ("int", "bool", "float", "set", "map", "omap", "binary", "timestamp", "python/name:id")]


@settings(max_examples=300)
@given(
    st.binary(max_size=40) | st.lists(st.sampled_from(PIECES + TAGS), max_size=12).map(lambda p: "".join(p).encode())
)
def test_any_bytes_load_or_are_refused(tmp_path_factory, contents):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    for start in (b"", b"game: CartPole-v1\ndescription: "):
        path.write_bytes(start + contents)
        with suppress(BadInput):
            resolve_recipe(read_document(path), "any")


def small(game, **agent):
    recipe = {"format_version": 2, "game": {"id": game, "copies": 2}, "network": {"units": [4]}, "agent": agent}
    return parse_recipe(recipe, "small").model_dump(mode="json")


REPLAY = {"start": 0, "rollout": 6, "updates": 1, "replay": {"capacity": 64, "batch": 2}}
SOUND = [
    small("CartPole-v1", kind="ppo", rollout=4, epochs=1),
    small("CartPole-v1", kind="a2c", rollout=4, self_imitation={"updates": 1}),
    small("CartPole-v1", kind="dqn", **REPLAY),
    small("Pendulum-v1", kind="sac", **REPLAY),
]
WORDS = ["", "lstm", "mlp", "conv2d", "dqn", "a:b", ":", "auto", "kind", "id", "start", "size", "\ud800", "$[\n="]
SCALARS = st.sampled_from([None, True, -1, 0, 1, 3, 0.5, 1e-320, 1e308, float("nan"), -(2**70), 2**200, *WORDS])
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(SCALARS, inner, max_size=2), max_leaves=4
)


def places(node):
    for key, value in node.items():
        yield node, key
        if isinstance(value, dict):
            yield from places(value)


@settings(max_examples=400)
@given(st.sampled_from(SOUND), st.data())
def test_a_recipe_with_any_value_anywhere_trains_or_is_refused_in_one_line(sound, data):
    document = copy.deepcopy(sound)
    node, key = list(places(document))[data.draw(st.integers(0, len(list(places(document))) - 1))]
    node[key] = data.draw(VALUES)
    try:
        recipe = resolve_recipe(document, "any")
        assert parse_recipe(yaml.safe_load(recipe_text(recipe)), "saved") == recipe
        with closing(Learner(recipe, torch.device("cpu"))) as learner:
            learner.train_round()
    except (BadInput, PolicyFailed) as refusal:
        assert "\n" not in str(refusal)


@pytest.mark.parametrize("key", ["rewards.clip", "optimiser.clip_value", "learning_rate.start", "value_weight"])
def test_a_number_that_float32_cannot_hold_is_refused_by_its_key(key):
    with pytest.raises(BadInput, match=f'"{key}" is 1e.308, which is too large for float32'):
        load_recipe("cartpole-ppo", [f"agent.{key}=1e308"])
