"""Demonstrations, statistics, keys, lists and critic-only members, as a client of the bare protocol sends them."""

import hashlib
import json
import math
import time

import numpy as np
import pytest
from google.protobuf import json_format

import playcall
import playcall_server
from playcall.formats.noise import noise
from playcall.formats.releases import Candidate, Release
from playcall.formats.tensors import decode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.tensor_pb2 import Tensor
from tests.languages.scout import SIGHT, write_scout
from tests.support.policies import write_adder
from tests.support.recordings import episodes_in
from tests.support.servers import Server
from tests.support.wire import WebSocketStub, connect, open_games, refusal, wait_until

SHOWN = {"move": 3, "aim": [4, 1]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching")
    write_scout(folder / "policies/scout.onnx")
    for name in ("abandoned", "resumed", "origins", "canary/1", "canary/2"):
        write_adder(folder / f"policies/{name}.onnx", gain=1 + name.endswith("2"))
    (folder / "policies/canary/release.json").write_text(Release(1, Candidate(2, 0.5)).to_json())
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with Server(folder / "policies", "--record", folder / "recorded") as running:
        yield running
        assert "Traceback" not in running.log()


@pytest.fixture(scope="module")
def stub(server, transport):
    return connect(server, transport)


@pytest.fixture
def client(server):
    with playcall.connect(server.address) as connected:
        yield connected


def plain(members):
    return [Tensor(name=name, values=np.ravel(values).astype(float)) for name, values in members.items()]


def scouting(handles, changes=None, **fields):
    sight = {"self": [1, 2], "enemies": np.zeros((3, 2)), "enemies.count": 0, "action_mask": [1, 0, 1]}
    members = {name: [values] * len(handles) for name, values in sight.items()} | (changes or {})
    return wire.StepRequest(handles=handles, observations=plain(members), **fields)


def shown(rows, **changes):
    return wire.Demonstrations(
        rows=rows, actions=plain({name: [each] * len(rows) for name, each in SHOWN.items()} | changes)
    )


def moves(reply):
    return decode(next(tensor for tensor in reply.actions if tensor.name == "move")).tolist()


def recorded(folder, name, count):
    wait_until(lambda: len(episodes_in(folder / "recorded" / name)) >= count)
    return episodes_in(folder / "recorded" / name)


def test_demonstrated_rows_come_in_any_order_and_a_repeat_gets_the_first_answer(stub):
    handles = open_games(stub, "scout", count=3)
    request = scouting(handles, demonstrations=shown([2, 0], move=[3, 1], aim=[[4, 4], [0, 0]]), step_numbers=[1] * 3)
    assert moves(stub.Step(request)) == [1, 1, 3]
    mixed = stub.Step(scouting(handles, demonstrations=shown([0, 1]), step_numbers=[1, 2, 2], outputs=["last"]))
    assert moves(mixed) == [1, 3, 1]
    assert decode(mixed.outputs[0]).tolist() == [[0] * 5, [1, 0, 0, 0, 0], [0, 0, 1, 1, 1]]


@pytest.mark.parametrize(
    ("fields", "words", "rows"),
    [
        ({"demonstrations": shown([1], move=[2])}, '"move" is forbidden by "action_mask" in row 1', [1]),
        ({"demonstrations": shown([1, 0], move=[4, 3])}, "outside its bounds, 1 to 3, in row 1", [1]),
        ({"demonstrations": shown([1], move=[1.5])}, "cannot hold exactly", [1]),
        ({"demonstrations": shown([1], aim=[0, -0.01])}, '"aim" is outside its bounds, 0 to 4,', [1]),
        ({"demonstrations": shown([0], aim=[0, math.inf])}, "NaN or infinity", [0]),
        ({"demonstrations": shown([1, 1])}, "must be distinct and below 2", []),
        ({"demonstrations": shown([2])}, "must be distinct and below 2", []),
        ({"demonstrations": {"rows": [0]}}, "tensors are named []", []),
        ({"demonstrations": {"actions": plain(SHOWN)}}, "no rows", []),
        ({"statistics": {"rows": [0], "names": ["won"], "values": [1]}}, "where no episode ends", [0]),
        ({"statistics": {"rows": [2], "names": ["won"], "values": [1]}}, "below 2", []),
        ({"statistics": {"rows": [1], "names": ["won"]}}, "as many", []),
        ({"statistics": {"rows": [1, 1], "names": ["won"] * 2, "values": [1, 0]}}, "twice", [1]),
        ({"statistics": {"rows": [1], "names": ["won"], "values": [math.nan]}}, "finite", [1]),
        ({"statistics": {"rows": [1], "names": ["a\nb"], "values": [1]}}, "control characters", [1]),
        (
            {"statistics": {"rows": [1] * 65, "names": list(map(str, range(65))), "values": [1] * 65}},
            "limit is 64",
            [1],
        ),
        ({"changes": {"enemies.count": [3, 4]}}, '"enemies.count" is outside its choices, 0 to 3', [1]),
        ({"changes": {"secret": [1, 2]}}, "secret", []),
    ],
)
def test_a_fault_is_named_with_its_row_and_nothing_advances(stub, fields, words, rows):
    handles = open_games(stub, "scout", count=2)
    error = refusal("INVALID_ARGUMENT", stub.Step, scouting(handles, episode_starts=[False, True], **fields))
    assert words in error.message and error.rows == rows
    assert stub.Step(scouting(handles, want_snapshots=True)).snapshots[1].step_number == 1


def test_a_close_checks_its_statistics_and_an_open_its_keys(stub):
    handles = open_games(stub, "scout", count=2, keys=["orc", "orc"])
    stub.Step(scouting(handles))
    statistics = {"rows": [1], "names": [""], "values": [1]}
    close = wire.CloseRequest(handles=handles, episode_ends=[True, True], statistics=statistics)
    assert refusal("INVALID_ARGUMENT", stub.Close, close).rows == [1]
    assert (
        "`keys` has 1 entries" in refusal("INVALID_ARGUMENT", open_games, stub, "scout", count=2, keys=["orc"]).message
    )


def test_a_flood_of_statistics_or_actions_is_refused_before_it_is_read(stub):
    handles, many = open_games(stub, "scout"), 300_000
    flood = scouting(handles, statistics={"names": [""] * many})
    assert "`names` has more than" in refusal("RESOURCE_EXHAUSTED", stub.Step, flood).message
    flood = scouting(handles, demonstrations={"actions": [Tensor()] * many})
    assert "`actions` has too many" in refusal("INVALID_ARGUMENT", stub.Step, flood).message


def test_all_of_it_works_in_json(server):
    def call(**request):
        socket.send(json.dumps(request))
        return json_format.Parse(socket.recv(30), wire.PlayResponse())

    with WebSocketStub(server.websocket_address).dial() as socket:
        handles = call(open={"policy": "scout", "keys": ["orc"]}).open.handles[:]
        step = json_format.MessageToDict(scouting(handles, {"hidden": [7]}, demonstrations=shown([0])))
        assert moves(call(step=step).step) == [3]
        close = {"handles": handles, "episodeEnds": [True], "statistics": {"rows": [0], "names": ["won"]}}
        assert "finite" in call(close=close | {"statistics": close["statistics"] | {"values": ["NaN"]}}).error.message
        assert call(close=close | {"statistics": close["statistics"] | {"values": [1]}}).HasField("close")


def test_act_ignores_a_critic_only_member(stub):
    request = wire.ActRequest(policy="scout", observations=scouting([""], {"hidden": [math.nan]}).observations)
    assert moves(stub.Act(request)) == [1]


def test_a_demonstrated_episode_is_no_evidence_about_a_version(server, client):
    with client.agents("canary", 40, seed=0) as agents:
        agents.step(np.ones((40, 2)))
        agents.step(np.ones((40, 2)), actions=np.ones((30, 2)), demonstrated=np.arange(40) < 30)
        # The next episodes are the policy's own again.
        agents.step(np.ones((40, 2)), [1000] * 30 + [1] * 10, [True] * 40)
        agents.close([2] * 40, [True] * 40)
    episodes = connect(server).GetStats(wire.GetStatsRequest(policy="canary")).episodes
    totals = [
        sum(getattr(each, name) for each in episodes) for name in ("begun", "finished", "abandoned", "return_sum")
    ]
    assert totals == [50, 50, 0, 90] and {each.version for each in episodes} == {1, 2}
    assert server.score(policy="canary") == [50, 90]


def test_a_recording_has_what_it_takes_to_repeat_an_episodes_noise(folder, client):
    began = time.time()
    with client.agents("origins", 2, sample=True, seed=2**63, keys=[17, "x" * 200]) as agents:
        for step in range(5):
            agents.step(np.zeros((2, 2)), None, [step == 2, step == 3])
        agents.close(None, [True, True])
    with client.agent("origins", seed=5) as agent:
        agent.step([0, 0])
        agent.close(episode_end=True)
    found = recorded(folder, "origins", 5)
    origins = sorted((each.keys[0], each.seeds[0], each.first_step_numbers[0], each.sampled[0]) for each in found)
    assert origins == [
        ("", 5, 1, False),
        *[("17", 2**63, number, True) for number in (1, 3)],
        *[("x" * 128, 2**63 + 1, number, True) for number in (1, 4)],
    ]
    for each in found:
        assert began <= each.start_times[0] <= time.time() and not each.demonstrated.any()
        assert each.digests[0] == hashlib.sha256((folder / "policies/origins.onnx").read_bytes()).hexdigest()
        assert np.array_equal(each.actions[""][:1], noise(each.seeds, each.first_step_numbers, 2) * each.sampled)


def test_the_demonstrations_of_a_player_who_quits_are_kept(folder, client):
    for shown_at in (None, 2, 1):
        with client.agent("abandoned", key=str(shown_at)) as agent:
            for step in range(3):
                agent.step([step, 0], step, action=[9, 9] if step == shown_at else None)
    (episode,) = recorded(folder, "abandoned", 1)
    assert (episode.keys[0], episode.demonstrated.tolist(), episode.rewards.tolist()) == ("1", [False, True], [1, 2])
    assert episode.truncated[-1] and episode.final_observations[""].tolist() == [[2, 0]]


def test_each_run_of_demonstrations_in_a_resumed_game_is_recorded(folder, client):
    with client.agent("resumed") as agent:
        agent.step([0, 0])
        saved = agent.snapshot()
    with client.agent("resumed", snapshot=saved) as agent:
        for step in range(2, 9):
            agent.step([step, 0], step, action=[step, 9] if step in (3, 4, 7, 8) else None)
        agent.step([9, 0], 9, True)
        agent.close(10, True)
    first, second, whole = recorded(folder, "resumed", 3)
    assert (first.actions[""][:, 0].tolist(), first.rewards.tolist(), first.first_step_numbers) == ([3, 4], [4, 5], 3)
    assert first.final_observations[""].tolist() == [[5, 0]]
    assert (second.actions[""][:, 0].tolist(), second.rewards.tolist(), second.terminated[-1]) == ([7, 8], [8, 9], True)
    assert (whole.rewards.tolist(), whole.demonstrated.tolist()) == ([10], [False])


def test_a_version_that_lists_its_actions_in_another_order_remembers_a_demonstration_alike(tmp_path):
    write_scout(tmp_path / "scout/1.onnx")
    write_scout(tmp_path / "scout/2.onnx", reordered=True)
    with playcall_server.load(tmp_path) as client, client.agent("scout") as agent:
        assert agent.step(SIGHT, action=SHOWN).version == 2
        assert agent.step(SIGHT, outputs=["last"]).outputs["last"].tolist() == [0, 0, 1, 1, -0.5]


def test_a_game_may_send_the_critic_only_members_of_any_version(tmp_path):
    for version, names in enumerate([(), ("hidden",), ("map",), ()], 1):
        write_scout(tmp_path / f"scout/{version}.onnx", critic_only=names)
    sight = SIGHT | {"hidden": [1, 2], "map": [3]}
    with Server(tmp_path, "--watch-interval", 0.05) as server, playcall.connect(server.address) as client:
        earlier = client.group("scout")
        assert client.agent("scout").step(sight).version == 4
        write_scout(tmp_path / "scout/5.onnx", critic_only=["fog"])
        wait_until(lambda: client.describe("scout").version == 5)
        earlier.submit("orc", sight)
        assert earlier.poll()["orc"].version == 5
        assert client.agent("scout@1").step(sight | {"fog": [1, 2]}).version == 1
