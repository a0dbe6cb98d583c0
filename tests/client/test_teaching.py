"""Lists, demonstrations, statistics and parameters on `Agent` and `Agents`. tests/languages covers the group."""

import json
from contextlib import closing

import numpy as np
import pytest

import playcall
import playcall_server
from playcall.formats.recordings import Recording
from playcall.formats.spec import PolicySpec, Space, list_members
from tests.languages.scout import SIGHT, write_scout
from tests.support.hosts import ListeningHost
from tests.support.policies import FLOAT, write_adder, write_policy
from tests.support.processes import python
from tests.support.recordings import episodes_in
from tests.support.servers import Server
from tests.support.wire import wait_until

SHOWN = {"move": 3, "aim": [4, 1]}


def sights(count, **members):
    return {name: [values] * count for name, values in SIGHT.items()} | members


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching")
    write_scout(folder / "scout.onnx")
    write_adder(folder / "adder.onnx")
    spec = PolicySpec(list_members(Space("", FLOAT, (2,)), 3), (Space("", np.dtype(np.int32)),))
    graph = """counter (float[batch, 3, 2] observation, int32[batch] "observation.count") => (int32[batch] action)
        { action = Identity("observation.count") }"""
    write_policy(folder / "counter.onnx", spec, graph)
    return folder


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return tmp_path_factory.mktemp("recorded")


@pytest.fixture(scope="module")
def server(folder, recorded):
    with Server(folder, "--max-message-bytes", 2048, "--record", recorded) as running:
        yield running


@pytest.fixture(scope="module", params=["remote", "in-process"])
def client(request, server, folder):
    with playcall.connect(server.address) if request.param == "remote" else playcall_server.load(folder) as each:
        yield each


@pytest.fixture
def host(folder):
    with closing(ListeningHost(folder / "scout.onnx", {"enemies": 2, "fog": 0.5})) as host:
        yield host


def test_a_vector_takes_each_agents_rows_or_padded_rows_with_their_count(client):
    def seen(**members):
        return agents.step(sights(3, **members), outputs=["seen"]).outputs["seen"][:, 1:].tolist()

    with client.agents("scout", 3) as agents:
        assert seen(enemies=[[[1, 2], [3, 4]], [], None], hidden="anything") == [[10, 2], [0, 0], [0, 0]]
        assert seen(enemies=np.ones((3, 1, 2))) == [[2, 1]] * 3
        assert seen(**{"enemies": np.zeros((3, 3, 2)), "enemies.count": [3, 0, 1]}) == [[0, 3], [0, 0], [0, 1]]
        assert seen() == [[0, 0]] * 3
        with pytest.raises(playcall.BadInput, match=r'"enemies" of game 1 has 4 rows, .* takes up to 3') as caught:
            seen(enemies=[[], np.ones((4, 2)), []])
        assert list(caught.value.rows) == [1]
        with pytest.raises(playcall.BadInput, match="one list of rows for each of 3"):
            seen(enemies=[[]])
    assert client.act("scout", sights(2, enemies=[[], [[1, 1]]]), outputs=["seen"]).outputs["seen"][1, 2] == 1


def test_an_observation_may_be_one_bare_list(client):
    with client.agent("counter") as agent, client.group("counter") as group:
        for rows in ([], None, (np.ones(2),), np.ones((2, 2)), np.ones((3, 2), np.float32)):
            group.submit("orc", rows)
            assert agent.step(rows).action == group.poll()["orc"].action == (0 if rows is None else len(rows))
        with pytest.raises(playcall.BadInput, match=r"has shape \[2\], .* takes \[rows, 2\]"):
            agent.step([1, 2])
    assert client.act("counter", [[], [[1, 1]]]).action.tolist() == [0, 1]


def test_a_vector_demonstrates_for_some_agents_however_its_step_is_split(client):
    marked, rows = np.arange(60) % 3 == 0, np.arange(60)[::-1]
    aims = np.linspace(0, 4, 40, dtype=np.float32).reshape(20, 2)
    with client.agents("scout", 60, keys=[f"npc {row}" for row in range(60)]) as agents:
        action = agents.step(sights(60), rows=rows, actions={"move": [2] * 20, "aim": aims}, demonstrated=marked).action
        assert np.array_equal(action["move"], 1 + marked) and np.array_equal(action["aim"][marked], aims)
        assert np.array_equal(agents.step(sights(60), rows=rows, outputs=["last"]).outputs["last"][:, 1], marked)
        with pytest.raises(playcall.BadInput, match="outside its bounds") as caught:
            agents.step(sights(2), rows=[7, 4], actions={"move": [1, 9], "aim": np.ones((2, 2))})
        assert list(caught.value.rows) == [4]
        agents.close(None, [True] * 60, stats=[{"w" * 120: row} for row in range(60)])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"demonstrated": [True, False]}, "needs a row of `actions`"),
        ({"actions": {"move": [1, 1]}}, "the action has the members"),
        ({"actions": SHOWN}, r'action "aim" has shape \[2\]'),
        ({"stats": {"won": 1}}, "a dictionary or None for each of 2"),
        ({"stats": [None, {"won": 1}]}, "need `episode_starts` set"),
        ({"stats": [None, {"won": "yes"}]}, '"won" must be a finite number'),
        ({"stats": [None, [1]]}, "map names to numbers"),
    ],
)
def test_a_mistaken_argument_is_explained(client, options, words):
    with client.agents("scout", 2) as agents, pytest.raises(playcall.BadInput, match=words):
        agents.step(sights(2), **options)


def test_a_trainer_hears_from_single_agents_and_vectors_and_sends_them_parameters(host):
    with playcall.connect(host.address) as client:
        agent, agents = client.agent("scout", key="orc"), client.agents("scout", 2, keys=[1, 2])
        assert agent.parameters == agents.parameters == {"enemies": 2, "fog": 0.5}
        assert type(agent.parameters["enemies"]) is int
        host.set_parameters("scout", {"enemies": 3})
        agent.step(SIGHT, action=SHOWN)
        agents.step(sights(2))
        assert agent.parameters == agents.parameters == {"enemies": 3}
        agent.step(SIGHT, 5, True, stats={"won": np.True_})
        agents.step(sights(2), [1, 2], [False, True], stats=[None, {"won": 0}])
        assert host.endings == {"orc": (5, None, {"won": 1}), "2": (2, None, {"won": 0})}
        agent.close(6, True, stats={"hits": np.float32(2)})
        agents.close([3, 4], [True, False], stats=[{"hits": 7}, {}])
        assert (host.endings["orc"], host.endings["1"]) == ((6, None, {"hits": 2}), (3, None, {"hits": 7}))
        assert host.steps[:3] == [("orc", True), ("1", False), ("2", False)]


def test_a_vectors_demonstrations_and_keys_are_replayed(folder):
    with Server(folder) as doomed, closing(ListeningHost(folder / "scout.onnx", {}, start=False)) as heir:
        with playcall.connect([doomed.address, heir.address]) as client:
            agents = client.agents("scout", 2, keys=["orc", "elf"])
            for _ in range(2):
                agents.step(sights(2), actions={"move": [3], "aim": [[4, 1]]}, demonstrated=[False, True])
            heir.start()
            doomed.kill()
            sums = agents.step(sights(2), outputs=["sum"]).outputs["sum"]
        assert sums.tolist() == [[2, 0, 0, 0, 0], [0, 0, 2, 2, -1]]
        assert heir.steps == [("orc", False), ("elf", False)]


def test_each_unseeded_agent_of_a_client_gets_its_own_seed_from_the_environment(client, monkeypatch):
    monkeypatch.setenv("PLAYCALL_SEED", "7")
    seeds = [[game.seed for game in client.agents("adder", 2).snapshot().games] for _ in range(2)]
    assert seeds == [[7, 8], [2**32 + 7, 2**32 + 8]]


def test_the_commands_take_lists_and_verify_repeats_sampled_and_demonstrated_steps(server, recorded, monkeypatch):
    def command(*arguments, status=0):
        done = python("-m", "playcall", *arguments, status=status)
        return done.stdout + done.stderr

    monkeypatch.setenv("PLAYCALL_SERVER", server.address)
    described = command("describe", "scout")
    assert "enemies: up to 3 of float32[2]" in described and "hidden" in described and "count" not in described
    assert json.loads(command("bench", "scout", "--seconds", 0, "--games", 4, "--json"))["calls"] == 1

    with playcall.connect() as client:
        for sample in (True, False, True):
            with client.agent("adder", sample=sample) as agent:
                for step in range(6):
                    agent.step([step, 1], step, step == 3, action=[0, 0] if step == 1 else None)
                agent.close(episode_end=True)
    wait_until(lambda: len(episodes_in(recorded / "adder")) == 6)
    for path in recorded.glob("adder/*.npz"):
        assert "took all" in command("verify", "adder", path)
    path = next(path for path in recorded.glob("adder/*.npz") if Recording.load(path).sampled.any())
    (recording := Recording.load(path)).seeds[:] += 1
    with (recorded / "reseeded.npz").open("wb") as file:
        recording.save(file)
    assert "but the recording has" in command("verify", "adder", recorded / "reseeded.npz", status=1)
