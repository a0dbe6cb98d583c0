import asyncio

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import playcall
from tests.client.replicas import frozen


def run(address, play, **settings):
    async def connected():
        async with playcall.aio.connect(address, **settings) as client:
            return await play(client)

    return asyncio.run(connected())


def test_every_call_has_its_async_form(address):
    async def play(client):
        assert await client.describe("adder") in await client.policies()
        first = await client.act("adder", [[1, 2]])
        assert (await client.act("adder", [[1, 2]], state=first.state)).action.tolist() == [[2, 4]]
        async with client.agents("adder", 2) as agents:
            await agents.step(np.ones((2, 2)))
            saved = await agents.snapshot()
        again = await client.agents("adder", snapshot=saved)
        assert_array_equal((await again.step(np.ones((2, 2)), rewards=[1, 1])).action, 3)
        await again.close(rewards=[1, 1])
        with pytest.raises(playcall.UnknownPolicy):
            await client.agent("nobody")

    run(address, play)


@pytest.mark.parametrize(("games", "sizes"), [(40, [40]), (64, [32, 32])])
def test_game_loops_that_wait_together_share_one_message_or_two(address, step_messages, games, sizes):
    async def loop(agent, number):
        return [(await agent.step([number, 0])).action[0] for _ in range(5)]

    async def play(client):
        agents = await asyncio.gather(*(client.agent("adder") for _ in range(games)))
        return await asyncio.gather(*map(loop, agents, range(games)))

    assert_array_equal(run(address, play), np.outer(range(games), range(1, 6)))
    assert step_messages == sizes * 5


def test_only_like_steps_merge_and_never_beyond_a_message(address, step_messages):
    async def play(client):
        plain, curious = await client.agent("adder"), await client.agent("adder")
        wide = [await client.agent("wide") for _ in range(10)]
        steps = [plain.step([1, 1]), curious.step([1, 1], outputs=["value"])]
        return await asyncio.gather(*steps, *(agent.step(np.ones(1000)) for agent in wide))

    decisions = run(address, play)
    assert [decision.outputs for decision in decisions[:2]] == [{}, {"value": 2}]
    assert step_messages == [1, 1, 7, 3]


def test_when_one_merged_step_is_at_fault_the_others_are_sent_again(address, step_messages):
    async def play(client):
        agents = [await client.agents("adder", 2) for _ in range(3)]
        observations = np.ones((3, 2, 2))
        observations[1, 1] = np.nan
        results = await asyncio.gather(*map(playcall.aio.Agents.step, agents, observations), return_exceptions=True)
        assert isinstance(results[1], playcall.BadInput) and results[1].rows == (1,)
        assert step_messages == [6, 4, 2]
        return [(await vector.step(np.ones((2, 2)))).action[0, 0] for vector in agents]

    assert run(address, play) == [2, 1, 2]


def test_overlapping_steps_of_one_agent_are_taken_in_order(address):
    async def play(client):
        async with client.agent("adder") as agent:
            return await asyncio.gather(*(agent.step([value, 0]) for value in (1, 1, 10)))

    assert [decision.action[0] for decision in run(address, play)] == [1, 2, 12]


@pytest.mark.parametrize(("next_value", "total"), [(1, 1), (10, 11)], ids=["repeated", "skipped"])
def test_a_cancelled_step_is_taken_once(address, next_value, total):
    async def play(client):
        async with client.agent("adder") as agent:
            step = asyncio.create_task(agent.step([1, 0]))
            await asyncio.sleep(0)
            assert step.cancel()
            await asyncio.wait([step])
            return (await agent.step([next_value, 0])).action[0]

    assert run(address, play) == total


def test_each_step_has_its_own_timeout(server, address):
    async def play(client):
        hasty, slower, patient = [await client.agent("adder") for _ in range(3)]
        with frozen(server):
            waiting = asyncio.create_task(patient.step([5, 0]))
            steps = slower.step([1, 0], timeout=0.05), hasty.step([1, 0], timeout=0.01)
            failures = await asyncio.gather(*steps, return_exceptions=True)
        assert [type(failure) for failure in failures] == [playcall.TimedOut] * 2
        return (await waiting).action[0], (await hasty.step([2, 0])).action[0]

    assert run(address, play) == (5, 3)


def test_a_cancelled_open_leaves_no_games(server, address):
    async def play(client):
        opening = asyncio.ensure_future(client.agents("echo", 3))
        await asyncio.sleep(0)
        assert opening.cancel()
        # One round trip outlasts the open, and another the close that follows it.
        for _ in range(2):
            await client.act("adder", [[0, 0]])
        return server.metric("playcall_open_games", policy="echo")

    assert run(address, play) == 0
