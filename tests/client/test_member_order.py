"""Versions that list the same members in another order are one policy."""

import numpy as np
import pytest

import playcall
import playcall_server
from playcall.formats.releases import Candidate, Release
from playcall.formats.spec import PolicySpec, Space
from tests.client.policies import CHOICE
from tests.support.policies import FLOAT, write_policy
from tests.support.servers import Server

SEEN = {"coin": [0.0, 1.0], "mine": [5.0, 4.0, 3.0]}


def write_picker(path, order, *, bounds=((), ()), mines=3):
    """`take` is the best coin and `avoid` the best mine, and the logits are those observations, end to end."""
    seen = {"coin": Space("coin", FLOAT, (2,), *bounds), "mine": Space("mine", FLOAT, (mines,))}
    done = {"coin": Space("take", CHOICE, (), (0,), (1,), True), "mine": Space("avoid", CHOICE, (), (0,), (2,), True)}
    logits = (Space("logits", FLOAT, (2 + mines,)),)
    spec = PolicySpec(tuple(map(seen.get, order)), tuple(map(done.get, order)), outputs=logits)
    graph = f"""
        picker (float[batch, 2] "observation.coin", float[batch, {mines}] "observation.mine")
            => (int64[batch] "action.take", int64[batch] "action.avoid", float[batch, {2 + mines}] "output.logits")
        {{
            "action.take" = ArgMax<axis = 1, keepdims = 0>("observation.coin")
            "action.avoid" = ArgMax<axis = 1, keepdims = 0>("observation.mine")
            "output.logits" = Concat<axis = 1>("observation.{order[0]}", "observation.{order[1]}")
        }}"""
    write_policy(path, spec, graph)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    write_picker(folder / "npc/1.onnx", ["coin", "mine"])
    write_picker(folder / "npc/2.onnx", ["mine", "coin"], bounds=((-np.inf,), (np.inf,)))
    (folder / "npc/release.json").write_text(Release(1, Candidate(2, 0.5)).to_json())
    write_picker(folder / "wider/1.onnx", ["coin", "mine"])
    write_picker(folder / "wider/2.onnx", ["mine", "coin"], mines=4)
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with Server(folder) as running:
        yield running


@pytest.mark.parametrize("transport", ["grpc", "websocket", "in-process"])
def test_games_get_the_same_answers_from_both_orders(server, folder, transport):
    local = transport == "in-process"
    with playcall_server.load(folder) if local else playcall.connect(server.address_for(transport)) as client:
        seen = {name: [values] * 16 for name, values in SEEN.items()}
        mixed = client.agents("npc", 16, seed=0).step(seen, outputs=["logits"])
        assert set(mixed.version) == {1, 2}
        for decision in (mixed, client.act("npc@2", seen, outputs=["logits"])):
            assert [(name, set(array)) for name, array in decision.action.items()] == [("take", {1}), ("avoid", {0})]
            assert decision.outputs["logits"].tolist() == [SEEN["coin"] + SEEN["mine"]] * 16
        assert client.describe("npc@2").spec.actions == client.describe("npc@1").spec.actions


def test_the_log_says_how_a_skipped_version_differs(server):
    with playcall.connect(server.address) as client:
        assert client.describe("wider").version == 1
    assert 'differ from those of policy "wider@1": observation "mine" has shape [4], not [3]' in server.log()
