"""Compiled policies against onnxruntime, in real .NET and real Godot."""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pytest
from onnx import helper

from playcall.formats.spec import PolicySpec, Space
from playcall_trainer.compiler import compile_policy
from playcall_trainer.compiler.limits import MAX_WEIGHTS
from playcall_trainer.recipe.files import bundled_recipes, parse_recipe
from tests.compiler.agreement import play
from tests.compiler.exported import bundled, exported, untrained
from tests.compiler.graphs import OPERATORS, WIDTH, Graph, policy_file, random_episode
from tests.compiler.languages import LANGUAGES, run
from tests.foreign.graphs import SAMPLES, Bench
from tests.support.policies import write_adder
from tests.trainer.kinds import CASES
from tests.trainer.learners import learner

# Between them, these have every kind of encoder, memory and head.
RECIPES = "arena", "beacon-dqn", "hydra-dqn", "tictactoe-selfplay", "trading-portfolio"
KINDS = "ppo", "dirichlet", "sac", "nec", "hierarchical"
NETWORKS = {
    "memories": {
        "spaces": {"observations": {"shape": [5]}, "actions": {"shape": [2], "low": -1, "high": 2}},
        "network": {"units": [9], "activation": "gelu", "memory": ["peephole_lstm", ["rnn", "gru"]]},
    },
    "entities": {
        "spaces": {
            "observations": {
                "self": {"shape": [3]},
                "enemies": {"shape": [5], "up_to": 4},
                "cards": {"choices": [3, 4], "up_to": 2},
                "hidden": {"shape": [2], "critic_only": True},
            },
            "actions": {"choices": [5, 2]},
        },
        "network": {"activation": "silu", "frames": 2},
    },
}
IMPORTS = {
    "sb3_ppo_cartpole": ["--game=CartPole-v1"],
    "sb3_lstm_cartpole_novel": ["--game=CartPole-v1"],
    "sb3_sac_pendulum": ["--game=Pendulum-v1", "--rescale"],
    "rsl_rl_gru": ["--game=Pendulum-v1"],
    "mlagents_lstm_2branch": [],
}
TEXTS = (
    '"); boom(); ("',
    "back\\slash\\",
    "line\nbreak\r\u2028\x85",
    "*/ # // $step {0} %s",
    '"""',
    "враг 敵 😀\u202e\ufeff",
)
FILE_STEMS = "class", "policy", "Step", "System", "3 bots", "x { } class y", "враг 😀", "²class", "my-npc.v2"
RANDOM = [f"{operator} {seed}" for operator in OPERATORS for seed in range(2)]
AGREEING = [*RECIPES, *KINDS, *NETWORKS, *IMPORTS, "largest", "stacked", "texts", "types", *FILE_STEMS]


def largest():
    """It has all the weights that are allowed, and a layer that is too wide for one function."""
    g, units = Graph(np.random.default_rng(0)), 4095
    hidden = g("Tanh", g("Gemm", "observation", g.weights(WIDTH, units)))
    last = g.weights(units, (MAX_WEIGHTS - (WIDTH + 1) * units) // (units + 2))
    content = g.policy(g("Gemm", hidden, last))
    assert compile_policy(content, "gdscript", "largest").cost.weights > 0.995 * MAX_WEIGHTS
    return content


def stacked():
    """Layers that feed layers, with each activation, several rows, and results that something else reads too."""
    g = Graph(np.random.default_rng(0))
    x, results = g("Reshape", "observation", [3, 4]), []
    sizes = 4, 8, 4, 12, 8, 6, 8, 4
    for inputs, outputs, activation in zip(sizes, sizes[1:], ["Relu", "Tanh", "Sigmoid", "Identity"] * 2, strict=False):
        results.append(x := g(activation, g("Gemm", x, g.weights(inputs, outputs), g.weights(outputs))))
    not_numbers = g("Relu", g("MatMul", g("Sqrt", g("Reshape", "observation", [12, 1])), g.weights(1, 4)))
    regrouped = g("MatMul", g("Reshape", results[5], [6, 4]), g.weights(4, 3))
    return g.policy(x, results[1], regrouped, g("MatMul", not_numbers, g.weights(4, 2)))


def echo(spaces, **about):
    nodes = [helper.make_node("Identity", [f"observation.{each.name}"], [f"action.{each.name}"]) for each in spaces]
    return policy_file(nodes, {}, PolicySpec(spaces, spaces, about=about))


@pytest.fixture(scope="module")
def episodes(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("policies"))
    files = {name: exported(bundled(name)) for name in RECIPES}
    files |= {name: exported(learner(*CASES[name][:2], **CASES[name][2]).policy) for name in KINDS}
    files |= {name: exported(untrained(parse_recipe(recipe, name))) for name, recipe in NETWORKS.items()}
    files |= {
        name: bench.imports(SAMPLES / f"{name}.onnx", *flags).path.read_bytes() for name, flags in IMPORTS.items()
    }
    files |= dict.fromkeys([*FILE_STEMS, "mistakes"], write_adder(bench.policy).read_bytes())
    files |= {"largest": largest(), "stacked": stacked()}
    files["texts"] = echo(tuple(Space(text, np.dtype("float32")) for text in TEXTS), note="\0".join(TEXTS))
    types = "bool", "uint8", "int32", "int64", "float32", "float64"
    files["types"] = echo(
        tuple(Space(name, np.dtype(name), (2, 3), (0,), (1 if name == "bool" else 200,)) for name in types)
    )

    played = {name: play(content) for name, content in files.items()}
    played |= {name: random_episode(name.split()[0], int(name.split()[1])) for name in RANDOM}
    good = played["mistakes"].inputs[0]
    missing = {name: array for name, array in good.items() if name != "noise"}
    inputs = [missing, good | {"observation": np.zeros(3, np.float32)}, good | {"unknown": np.zeros(1)}]
    played["mistakes"] = replace(played["mistakes"], inputs=inputs, outputs=played["mistakes"].outputs[:1])
    return played


@pytest.fixture(scope="module", params=LANGUAGES)
def ran(request, episodes, tmp_path_factory):
    jobs = {name: (episode.content, episode.inputs) for name, episode in episodes.items()}
    return run(request.param, jobs, tmp_path_factory.mktemp(request.param))


@pytest.mark.parametrize("name", AGREEING)
def test_a_policy_agrees_with_onnxruntime(episodes, ran, name):
    episodes[name].check(ran[name].results)


@pytest.mark.parametrize("operator", OPERATORS)
def test_random_graphs_agree_with_onnxruntime(episodes, ran, operator):
    for name in f"{operator} 0", f"{operator} 1":
        episodes[name].check(ran[name].results)


def test_the_source_holds_the_spec_and_the_digest(episodes, ran):
    for name, episode in episodes.items():
        assert json.loads(ran[name].spec) == json.loads(episode.spec.to_json())
        assert type(message := episode.spec.to_proto()).FromString(ran[name].message) == message
        assert ran[name].digest == hashlib.sha256(episode.content).hexdigest()


def test_a_bad_input_is_named_and_an_unknown_one_is_ignored(episodes, ran):
    missing, too_long, with_unknown = ran["mistakes"].results
    assert missing.startswith('input "noise" is missing')
    assert too_long in (
        'input "observation" is Single[3], but the policy takes Single[2]',
        'input "observation" is an array of 3, but the policy takes an array of 2',
    )
    episodes["mistakes"].check([with_unknown])


@pytest.mark.parametrize("ran", ["csharp"], indirect=True)
def test_a_steady_step_allocates_nothing(ran):
    assert {each.allocated for each in ran.values()} == {0}


@pytest.mark.learning
def test_every_bundled_recipe_but_those_of_atari_agrees_with_onnxruntime(tmp_path_factory):
    names = [name for name, path in bundled_recipes().items() if "ALE/" not in path.read_text()]
    played = {name: play(exported(bundled(name)), steps=30) for name in names}
    jobs = {name: (episode.content, episode.inputs) for name, episode in played.items()}
    for language in LANGUAGES:
        for name, found in run(language, jobs, tmp_path_factory.mktemp(language)).items():
            played[name].check(found.results)
