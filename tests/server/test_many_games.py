"""Many games coming and going hold up no other caller, and leave no memory behind."""

import asyncio
import gc
import weakref
from array import array

import numpy as np
import pytest

import playcall_server
from playcall.errors import BadInput
from playcall_server.engine.calls import CloseCall, OpenCall, StepCall
from playcall_server.engine.snapshots import GameSnapshot
from tests.server.engines import adder_engine, open_games
from tests.support.policies import write_adder
from tests.support.wire import wait_until

GAMES = 5000


async def answer(method, call, *arguments):
    future = asyncio.get_running_loop().create_future()
    method(call, future.set_result, *arguments)
    return await future


def test_a_neighbour_steps_while_many_games_are_restored_and_while_their_stream_ends(policies):
    async def play():
        engine = adder_engine(policies, loop=asyncio.get_running_loop())
        step = StepCall((await answer(engine.open, OpenCall("adder"))).handles, [("", np.float32([[1, 1]]))])
        await answer(engine.step, step)
        saved = await answer(engine.snapshots, step.handles)

        async def counts_seen_until(games):
            counts = {engine.open_games}
            while engine.open_games != games:
                await answer(engine.step, step)
                counts.add(engine.open_games)
            return sorted(counts)

        stream, replies = engine.open_stream(lambda: None), []
        engine.open(OpenCall("adder", snapshots=saved * GAMES), replies.append, stream)
        opening = await counts_seen_until(1 + GAMES)
        last = StepCall(replies[0].handles[-1:], step.observations)
        assert (await answer(engine.step, last)).actions[""].tolist() == [[2, 2]]
        engine.close_stream(stream)
        return opening, await counts_seen_until(1)

    opening, closing = asyncio.run(play())
    assert opening[0] < 500 and max(np.diff(opening)) < 500
    assert len(closing) > 2


def test_an_answered_open_is_freed_with_no_garbage_collection(policies):
    seeds = array("Q", range(10))
    engine, kept = adder_engine(policies), weakref.ref(seeds)
    gc.disable()
    try:
        engine.open(OpenCall("adder", seeds=seeds), lambda _: None)
        del seeds
        assert (engine.open_games, kept()) == (10, None)
    finally:
        gc.enable()


def test_a_late_fault_names_its_row_and_leaves_none_of_the_games_open(policies):
    async def play():
        engine = adder_engine(policies, loop=asyncio.get_running_loop())
        snapshots = [GameSnapshot(seed) for seed in range(GAMES)]
        snapshots[4000].episode_return = np.nan
        return await answer(engine.open, OpenCall("adder", snapshots=snapshots)), engine.open_games

    error, games = asyncio.run(play())
    assert (type(error), error.rows, games) == (BadInput, (4000,), 0)


@pytest.mark.parametrize("kept", [[], [39], [0, 17, 39]])
def test_closed_games_give_their_state_back_whichever_games_stay(policies, kept):
    engine = adder_engine(policies, file="wide.onnx")
    handles = open_games(engine, 40)
    engine.close(CloseCall([handle for row, handle in enumerate(handles) if row not in kept]), print)
    assert [len(array) for array in engine.policies[0].current.state.values()] == [len(kept)]


def test_the_games_that_stay_keep_their_state_on_each_version(tmp_path):
    write_adder(tmp_path / "wide/1.onnx", size=50_000)
    with playcall_server.load(tmp_path) as client:
        crowd, old = client.agents("wide", 20), client.agent("wide")
        old.step(np.ones(50_000))
        write_adder(tmp_path / "wide/2.onnx", size=50_000, gain=10)
        wait_until(lambda: client.describe("wide").version == 2)
        new = client.agent("wide")
        new.step(np.ones(50_000))
        crowd.close()
        assert [agent.step(np.ones(50_000)).action[-1] for agent in (old, new)] == [2, 20]
