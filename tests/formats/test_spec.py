import json
from dataclasses import replace

import numpy as np
import pytest

from playcall.errors import BadInput
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.spec import GameSpec, PolicySpec, Space

FLOAT, WHOLE = np.dtype(np.float32), np.dtype(np.int64)
SPEC = PolicySpec(
    observations=(Space("view", FLOAT, (2,), (-np.inf,), (1.0, np.inf)), Space("action_mask", np.dtype(bool), (5,))),
    actions=(Space("", WHOLE, (2,), (0, 1), (1, 3), discrete=True),),
    state=(Space("cell", FLOAT, (4,)),),
    outputs=(Space("value", FLOAT),),
    noise_size=5,
    uses_reward=True,
    game=GameSpec("CartPole-v1", {"skip": 4}),
    about={"agent": "ppo"},
)


def test_a_spec_survives_json_with_fields_from_the_future():
    assert PolicySpec.from_json(json.dumps(json.loads(SPEC.to_json()) | {"novelty": 1})) == SPEC


def test_branches_count_the_choices_of_each_element():
    assert SPEC.branches == (2, 3)


def test_graph_names_follow_the_spec():
    inputs = ["observation.view", "observation.action_mask", "state.cell", "reward", "sample", "noise"]
    assert [space.name for space in graph_inputs(SPEC)] == inputs
    assert [space.name for space in graph_outputs(SPEC)] == ["action", "next_state.cell", "output.value"]


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: Space("x", FLOAT, (0,)), "holds nothing"),
        (lambda: Space("x", FLOAT, (3,), (0, 0)), "2 bounds for 3"),
        (lambda: Space("x", FLOAT, (), (1,), (0,)), "lower bound"),
        (lambda: Space("x", WHOLE, discrete=True), "whole numbers"),
        (lambda: replace(SPEC, actions=()), "at least one"),
        (lambda: replace(SPEC, state=SPEC.state * 2), "distinct names"),
        (lambda: replace(SPEC, observations=(Space("action_mask", FLOAT, (4,)),)), "4 elements for 5 choices"),
        (lambda: PolicySpec.from_json("{"), "cannot be read"),
        (lambda: PolicySpec.from_json('{"format_version": 2}'), "format version 2"),
    ],
)
def test_a_contradictory_spec_is_explained(build, words):
    with pytest.raises(BadInput, match=words):
        build()
