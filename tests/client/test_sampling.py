"""An unset `sample` plays each episode as its version was scored. The dice's action is its noise, or 0 if greedy."""

import asyncio
from pathlib import Path

import numpy as np
import pytest

import playcall
import playcall.aio
import playcall_server
from playcall.formats.noise import noise
from playcall.formats.releases import Candidate, Release
from playcall.formats.spec import PolicySpec, Space
from playcall.v1 import policy_service_pb2 as wire
from tests.support.policies import FLOAT, write_policy
from tests.support.servers import Server
from tests.support.wire import connect, open_games, step_request

VERSION_2 = Path(__file__).parents[1] / "stored/saved-game-2/adder.json"


def write_dice(path, **about):
    """The state `total` is the sum of the episode's actions, and is also an output."""
    one = Space("", FLOAT, (1,))
    total = (Space("total", FLOAT, (1,)),)
    spec = PolicySpec((one,), (one,), state=total, outputs=total, noise_size=1, about=about)
    graph = """
        dice (float[batch, 1] observation, float[batch, 1] "state.total", bool[batch] sample, float[batch, 1] noise)
          => (float[batch, 1] action, float[batch, 1] "next_state.total", float[batch, 1] "output.total")
        <int64[1] last = {1}>
        {
            sampling = Unsqueeze(sample, last)
            action = Where(sampling, noise, observation)
            "next_state.total" = Add("state.total", action)
            "output.total" = Identity("next_state.total")
        }"""
    write_policy(path, spec, graph)


def drawn(seed, step_number):
    return noise([seed], [step_number], 1).item()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    write_dice(folder / "sampled.onnx", sample="true")
    write_dice(folder / "greedy.onnx", sample="false")
    write_dice(folder / "mixed/1.onnx")
    write_dice(folder / "mixed/2.onnx", sample="true")
    (folder / "mixed/release.json").write_text(Release(1, Candidate(2, 0.5)).to_json())
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with Server(folder) as running:
        yield running


@pytest.fixture(params=["grpc", "websocket", "in-process"])
def client(request, server, folder):
    local = request.param == "in-process"
    with playcall_server.load(folder) if local else playcall.connect(server.address_for(request.param)) as client:
        yield client


@pytest.mark.parametrize(
    ("policy", "choice", "samples"),
    [
        ("sampled", {}, True),
        ("sampled", {"sample": False}, False),
        ("greedy", {}, False),
        ("greedy", {"sample": True}, True),
    ],
)
def test_every_call_follows_the_policy_unless_told_otherwise(client, policy, choice, samples):
    group = client.group(policy, seed=7, **choice)
    group.submit("npc", [0])
    decisions = [
        client.agent(policy, seed=7, **choice).step([0]),
        client.agents(policy, 1, seed=7, **choice).step([[0]]),
        client.act(policy, [[0]], seed=7, step_number=1, **choice),
        group.poll()["npc"],
    ]
    assert [decision.action.item() for decision in decisions] == [drawn(7, 1) if samples else 0] * 4


def test_asyncio_agents_that_open_together_keep_their_own_choices(server):
    async def first_actions():
        async with playcall.aio.connect(server.address) as client:
            agents = await asyncio.gather(*(client.agent("sampled", seed=7, sample=each) for each in [None, False] * 4))
            return [(await agent.step([0])).action.item() for agent in agents]

    assert asyncio.run(first_actions()) == [drawn(7, 1), 0] * 4


def test_each_episode_of_a_canary_is_played_as_its_version_was_scored_even_after_a_restore(client):
    agents, versions = client.agents("mixed", 16, seed=0), set()
    for number in (1, 2, 3, 4):
        decision = agents.step(np.zeros((16, 1)), episode_starts=[number % 2 == 1] * 16)
        expected = [drawn(seed, number) if version == 2 else 0 for seed, version in enumerate(decision.version)]
        assert decision.action.ravel().tolist() == expected
        versions.add(tuple(decision.version))
        agents = client.agents("mixed", snapshot=playcall.Snapshot.from_bytes(agents.snapshot().to_bytes()))
    assert len(versions) == 2


def test_a_request_without_the_new_field_stays_greedy(server):
    stub = connect(server)
    handles = open_games(stub, "sampled")
    assert not any(stub.Step(step_request(handles, [[0]])).actions[0].data)
    stub.Close(wire.CloseRequest(handles=handles))


def test_a_saved_game_of_format_version_2_follows_the_policy_and_an_explicit_choice_is_kept(client):
    assert playcall.Snapshot.load(VERSION_2).to_bytes() == VERSION_2.read_bytes()
    saved = playcall.Snapshot.from_bytes(VERSION_2.read_bytes().replace(b"adder", b"sampled"))
    assert client.agent("sampled", snapshot=saved).step([0]).action.item() == drawn(7, 13)
    greedy = client.agent("sampled", snapshot=saved, sample=False).snapshot().to_bytes()
    assert b'"sample": false' in greedy
    assert client.agent("sampled", snapshot=playcall.Snapshot.from_bytes(greedy)).step([0]).action.item() == 0


def test_text_is_not_taken_for_a_choice(client):
    with pytest.raises(playcall.BadInput, match="`sample` is True, False or None, not 'false'"):
        client.agent("greedy", sample="false")
