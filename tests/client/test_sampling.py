"""An unset `sample` plays each episode as its version was scored. Shown 0, an adder sums only its noise."""

import asyncio
from pathlib import Path

import numpy as np
import pytest

import playcall
import playcall.aio
from playcall.formats.noise import noise
from playcall.v1 import policy_service_pb2 as wire
from tests.support.wire import connect, open_games, step_request

VERSION_2 = Path(__file__).parents[1] / "stored/saved-game-2/adder.json"


def drawn(seed, step_number):
    return noise([seed], [step_number], 1).item()


@pytest.mark.parametrize(
    ("policy", "choice", "samples"),
    [
        ("sampled", {}, True),
        ("sampled", {"sample": False}, False),
        ("greedy", {}, False),
        ("greedy", {"sample": True}, True),
    ],
)
def test_every_call_follows_the_policy_unless_told_otherwise(any_client, policy, choice, samples):
    group = any_client.group(policy, seed=7, **choice)
    group.submit("npc", [0])
    decisions = [
        any_client.agent(policy, seed=7, **choice).step([0]),
        any_client.agents(policy, 1, seed=7, **choice).step([[0]]),
        any_client.act(policy, [[0]], seed=7, step_number=1, **choice),
        group.poll()["npc"],
    ]
    assert [decision.action.item() for decision in decisions] == [drawn(7, 1) if samples else 0] * 4


def test_asyncio_agents_that_open_together_keep_their_own_choices(server):
    async def first_actions():
        async with playcall.aio.connect(server.address) as client:
            agents = await asyncio.gather(*(client.agent("sampled", seed=7, sample=each) for each in [None, False] * 4))
            return [(await agent.step([0])).action.item() for agent in agents]

    assert asyncio.run(first_actions()) == [drawn(7, 1), 0] * 4


def test_each_episode_of_a_canary_is_played_as_its_version_was_scored_even_after_a_restore(any_client):
    agents, versions = any_client.agents("mixed", 16, seed=0), set()
    for number in (1, 2, 3, 4):
        decision = agents.step(np.zeros((16, 1)), episode_starts=[number % 2 == 1] * 16)
        so_far = [number] if number % 2 else [number - 1, number]
        totals = sum(noise(range(16), [each] * 16, 1).ravel() for each in so_far)
        assert decision.action.ravel().tolist() == np.where(decision.version == 2, totals, 0).tolist()
        versions.add(tuple(decision.version))
        agents = any_client.agents("mixed", snapshot=playcall.Snapshot.from_bytes(agents.snapshot().to_bytes()))
    assert len(versions) == 2


def test_a_request_without_the_new_field_stays_greedy(server):
    stub = connect(server)
    handles = open_games(stub, "sampled")
    assert not any(stub.Step(step_request(handles, [[0]])).actions[0].data)
    stub.Close(wire.CloseRequest(handles=handles))


def test_a_saved_game_of_format_version_2_follows_the_policy_and_an_explicit_choice_is_kept(any_client):
    assert playcall.Snapshot.load(VERSION_2).to_bytes() == VERSION_2.read_bytes()
    saved = playcall.Snapshot.from_bytes(VERSION_2.read_bytes().replace(b"adder", b"sampled"))
    assert any_client.agent("sampled", snapshot=saved).step([0]).action.item() == drawn(7, 13)
    greedy = any_client.agent("sampled", snapshot=saved, sample=False).snapshot().to_bytes()
    assert b'"sample": false' in greedy
    assert any_client.agent("sampled", snapshot=playcall.Snapshot.from_bytes(greedy)).step([0]).action.item() == 0


def test_text_is_not_taken_for_a_choice(any_client):
    with pytest.raises(playcall.BadInput, match="`sample` is True, False or None, not 'false'"):
        any_client.agent("greedy", sample="false")
