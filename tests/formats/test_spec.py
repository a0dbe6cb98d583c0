import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from playcall.errors import BadInput
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.spec import GameSpec, PolicySpec, Space, list_members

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
        (lambda: Space("x", FLOAT, (2**32 - 1,) * 3), "too large.*the limit is 67,108,864"),
        (lambda: Space("x", FLOAT, (2**32 - 1,) * 10**5), "100000 axes, but the limit is 31"),
        (lambda: Space("x." * 2000, FLOAT), "the limit of 32 levels"),
        (lambda: replace(SPEC, state=tuple(Space(f"s{at}", FLOAT) for at in range(2**14))), "limit is 16,384"),
        (lambda: replace(SPEC, state=tuple(Space(name, FLOAT, (2**26,)) for name in "abcd")), "limit is 268,435,456"),
        (lambda: replace(SPEC, actions=(Space("", WHOLE, (2**26,), (0,), (1,), True),)), "limit is 1,048,576"),
        (lambda: replace(SPEC, noise_size=2**32 - 1), "random numbers for one step, but the limit"),
        (lambda: PolicySpec.from_json("[" * 33 + "]" * 33), "the limit of 32 levels"),
        (lambda: GameSpec.from_proto(GameSpec("x", {"a": json.loads("[" * 32 + "]" * 32)}).to_proto()), "32 levels"),
        (lambda: Space("x", WHOLE, (), (-1e308,), (1e308,), discrete=True), "whole numbers"),
        (lambda: Space("x", FLOAT, (3,), (0, 0)), "2 bounds for 3"),
        (lambda: Space("x", FLOAT, (), (1,), (0,)), "lower bound"),
        (lambda: Space("x", WHOLE, discrete=True), "whole numbers"),
        (lambda: replace(SPEC, actions=()), "at least one"),
        (lambda: replace(SPEC, state=SPEC.state * 2), "distinct names"),
        (lambda: replace(SPEC, observations=(Space("action_mask", FLOAT, (4,)),)), "4 elements for 5 choices"),
        (lambda: PolicySpec.from_json("{"), "cannot be read"),
        (lambda: PolicySpec.from_json('{"format_version": 3}'), "format version 3"),
    ],
)
def test_a_contradictory_spec_is_explained(build, words):
    with pytest.raises(BadInput, match=words):
        build()


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "options", "name"]), inner),
    max_leaves=4,
)
BOUNDS = st.lists(st.sampled_from([0, 1, 4, 0.5, -1e308, 1e308, "NaN", "Infinity"]), max_size=2)
SPACES = st.fixed_dictionaries(
    {"name": st.sampled_from(["", "x", "action_mask"]), "dtype": st.integers(0, 7)},
    optional={
        "shape": st.lists(st.sampled_from([0, 1, 2, 5, 2**32 - 1]), max_size=3) | st.just([1] * 70),
        "low": BOUNDS,
        "high": BOUNDS,
        "discrete": st.booleans(),
    },
)
FIELDS = json.loads(SPEC.to_json())
CHANGES = st.dictionaries(st.sampled_from(sorted(FIELDS)), JSON, max_size=1) | st.dictionaries(
    st.sampled_from(["observations", "actions", "state", "outputs"]), st.lists(SPACES, max_size=2), max_size=2
)


@given((CHANGES.map(lambda changes: FIELDS | changes) | JSON).map(json.dumps) | st.text())
@example("[" * 100_000)
def test_any_spec_is_read_whole_or_refused(text):
    try:
        spec = PolicySpec.from_json(text)
    except BadInput as error:
        assert any(word in str(error) for word in ("space", "policy", "game", "action_mask"))
    else:
        assert PolicySpec.from_json(spec.to_json()) == spec
        assert all(space.bounds[0].shape == space.shape for space in graph_inputs(spec))
        assert all(count >= 1 for count in spec.branches)


SELF, HIDDEN = Space("self", FLOAT, (2,)), Space("hidden", FLOAT, (2,), critic_only=True)
ENEMIES = list_members(Space("enemies", FLOAT, (2,), (-1, -2), (1,)), 3)


def seeing(*observations):
    return PolicySpec(observations, SPEC.actions)


@pytest.mark.parametrize(
    ("spec", "in_a_file", "on_the_wire"),
    [(seeing(SELF), 1, 1), (seeing(SELF, HIDDEN).for_serving(), 2, 1), (seeing(*ENEMIES), 2, 2)],
)
def test_only_a_policy_that_needs_format_2_has_it(spec, in_a_file, on_the_wire):
    assert (json.loads(spec.to_json())["format_version"], spec.to_proto().format_version) == (in_a_file, on_the_wire)
    assert PolicySpec.from_json(spec.to_json()) == PolicySpec.from_proto(spec.to_proto()) == spec


def test_critic_only_members_are_no_difference_and_no_input_but_a_list_is_both():
    served = seeing(SELF, HIDDEN).for_serving()
    assert served.differences(seeing(SELF)) == seeing(SELF).differences(seeing(SELF, HIDDEN)) == []
    assert [space.name for space in graph_inputs(served)] == ["observation.self"]
    assert seeing(*ENEMIES).differences(seeing(replace(ENEMIES[0], count=""))) == [
        'observation "enemies" is a list, not an array'
    ]
    bare = seeing(*list_members(Space("", FLOAT, (2,)), 3))
    assert [space.name for space in graph_inputs(bare)] == ["observation", "observation.count"]
    assert ENEMIES[0].bounds[0].tolist() == [[-1, -2]] * 3


@pytest.mark.parametrize(
    ("observations", "words"),
    [
        (ENEMIES[:1], 'needs the observation "enemies.count"'),
        ((ENEMIES[0], replace(ENEMIES[1], high=(4,))), "from 0 to 3"),
        (list_members(Space("kinds", WHOLE, (), (1,), (4,), discrete=True), 3), "0 must be one of its choices"),
        ((HIDDEN,), "not critic-only"),
        ((SELF, Space("action_mask", FLOAT, (5,), critic_only=True)), "neither a list nor critic-only"),
    ],
)
def test_a_contradictory_list_or_critic_only_member_is_explained(observations, words):
    with pytest.raises(BadInput, match=words):
        seeing(*observations)
