"""A list of entities is read by attention, which ignores their order and the padding."""

import numpy as np
import pytest
import torch

from playcall.errors import BadInput
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.export.writing import export_policy
from playcall_trainer.networks.normaliser import Normaliser
from tests.trainer.commands import learn
from tests.trainer.patched_games import SHORT, as_if_trained, feeds_for, stated

SEEN = {"self": {"shape": [3]}, "foes": {"shape": [5], "up_to": 16}, "cards": {"choices": [3, 4], "up_to": 5}}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The export includes the parity check, whose lists have every length from none to full."""
    torch.manual_seed(0)
    policy, path = as_if_trained(stated(SEEN, {"choices": 9})[1]), tmp_path_factory.mktemp("lists") / "policy.onnx"
    export_policy(policy, policy.spec(), path)
    return open_policy_file(path), feeds_for(policy, batch=256)


def test_neither_the_order_of_the_rows_nor_the_padding_changes_an_action(exported):
    graph, feeds = exported
    changed, random = {name: array.copy() for name, array in feeds.items()}, np.random.default_rng(0)
    for name, padding in (("observation.foes", 1e30), ("observation.cards", 2)):
        for rows, count in zip(changed[name], feeds[f"{name}.count"], strict=True):
            random.shuffle(rows[:count])
            rows[count:] = padding
    expected, found = graph.run(feeds), graph.run(changed)
    assert len(set(expected["action"])) > 2 and np.array_equal(found["action"], expected["action"])
    np.testing.assert_allclose(found["output.logits"], expected["output.logits"], atol=1e-4)


def test_a_row_of_zeros_is_an_entity_and_an_empty_list_gives_numbers(exported):
    graph, feeds = exported
    feeds = feeds | {"observation.foes": np.zeros_like(feeds["observation.foes"])}
    none, one = (graph.run(feeds | {"observation.foes.count": np.full(256, n, np.int32)}) for n in (0, 1))
    assert all(np.isfinite(array).all() for array in none.values())
    assert np.abs(none["output.logits"] - one["output.logits"]).max(1).min() > 1e-3


def test_statistics_leave_the_padding_out():
    torch.manual_seed(0)
    normaliser, rows, present = Normaliser((2,), 1e-6), 5000 + torch.randn(90, 2), torch.rand(90) < 0.3
    present[:30] = False
    for part in torch.arange(90).chunk(3):
        normaliser.update_where(rows[part] * present[part, None], present[part])
    variance, mean = torch.var_mean(rows[present].double(), 0, correction=0)
    torch.testing.assert_close((normaliser.moments.mean, normaliser.moments.variance), (mean, variance))


@pytest.mark.parametrize(
    "changes",
    [
        ["network.frames=2", "network.memory=gru"],
        ["agent={kind: dqn, start: 8, updates: 1}", "network.frames=2"],
        ["agent={kind: sac, start: 8, updates: 1}"],
        ["agent={kind: a2c, auxiliary: {}}"],
        ["agent={kind: nec, start: 8, updates: 1}", "game.options.does=[move]", "steps=160"],
    ],
)
def test_any_algorithm_learns_from_lists(changes, tmp_path):
    last = learn([*SHORT, "game.options.sees=[enemies, coin]", *changes], tmp_path).load_last()
    # The game's rows are uniform from -1 to 1, and most of each list is padding.
    variance = last.policy().preprocessor.members[0].normaliser.moments.variance
    assert ((variance > 0.2) & (variance < 0.5)).all()


@pytest.mark.parametrize(
    ("observations", "actions", "network", "message"),
    [
        (SEEN, {"choices": 2, "up_to": 3}, {}, '"spaces.actions".*"up_to" is for observations'),
        ({"shape": [2], "up_to": 0}, {"choices": 2}, {}, "up_to"),
        ({"shape": [2**20], "up_to": 2**20}, {"choices": 2}, {}, "too large"),
        (SEEN | {"foes.count": {"choices": 17}}, {"choices": 2}, {}, "is the count of the list"),
        (SEEN, {"choices": 2}, {"encoders": {"foes": {"kind": "mlp"}}}, '"network.encoders" gives mlp to the list'),
        (SEEN, {"choices": 2}, {"encoders": {"self": {"kind": "attention"}}}, '"self", which is not a list'),
        ({"shape": [2]}, {"choices": 2}, {"encoder": {"kind": "attention"}}, "holds no list"),
    ],
)
def test_a_mistake_is_refused_by_its_key(observations, actions, network, message):
    with pytest.raises(BadInput, match=message):
        stated(observations, actions, network=network)
