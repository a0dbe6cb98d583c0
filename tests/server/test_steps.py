import numpy as np
import pytest

from playcall.formats.noise import noise
from playcall.formats.tensors import decode, encode
from playcall.v1 import policy_service_pb2 as wire
from tests.languages.reference import Reference
from tests.support.wire import Play, actions, floats, open_games, refusal, step, step_request


@pytest.mark.parametrize("sample", [False, True])
def test_64_interleaved_games_act_as_each_does_alone(stub, policies, sample):
    random, games, length = np.random.default_rng(1), 64, 30
    observations = random.normal(size=(games, length, 4)).astype(np.float32)
    rewards = random.normal(size=(games, length)).astype(np.float32)
    starts = random.random((games, length)) < 0.15
    starts[:, 0] = True
    taken = np.zeros(games, int)
    chosen, logits = np.zeros((games, length), int), np.zeros((games, length, 4))
    with Play(stub) as play:
        handles = np.array(play.open("recurrent", sample=sample, seeds=range(games)))
        while len(unfinished := random.permutation(np.flatnonzero(taken < length))):
            moving = unfinished[: random.integers(1, games + 1)]
            calls = np.array_split(moving, random.integers(1, len(moving) + 1))
            for index, rows in enumerate(calls):
                now = rows, taken[rows]
                request = step_request(
                    handles[rows],
                    observations[now],
                    rewards=rewards[now],
                    episode_starts=starts[now].tolist(),
                    step_numbers=taken[rows] + 1,
                    outputs=["logits"],
                )
                play.send(id=index, step=request)
            for response in [play.receive() for _ in calls]:
                rows = calls[response.id]
                chosen[rows, taken[rows]] = actions(response.step)
                logits[rows, taken[rows]] = decode(response.step.outputs[0])
                taken[rows] += 1

    alone = Reference(0, sample)
    alone.publish(1, policies / "recurrent.onnx")
    for now in np.ndindex(games, length):
        game = now[0]
        alone.submit(game, rewards[now])
        if starts[now]:
            alone.forget(game)
        action, alone_logits, _ = alone.step(game, observations[now])
        assert [chosen[now]] == action
        np.testing.assert_allclose(logits[now], alone_logits, atol=1e-5)
    assert (chosen != logits.argmax(axis=-1)).any() == sample


def test_rows_stay_right_as_batch_sizes_change_and_the_table_grows(stub):
    handles = open_games(stub, count=10)
    totals = np.zeros((10, 2))
    for rows in (range(10), [7, 2], range(10)):
        seen = [[row, 1] for row in rows]
        totals[rows] += seen
        assert step(stub, [handles[row] for row in rows], seen) == totals[rows].tolist()
        open_games(stub, count=500)


def test_a_reused_slot_inherits_nothing(stub):
    old = open_games(stub)
    step(stub, old, [[5, 5]], step_numbers=[1])
    stub.Close(wire.CloseRequest(handles=old))
    new = open_games(stub)
    refusal("ABORTED", step, stub, new, [[1, 1]], step_numbers=[0])
    assert step(stub, new, [[1, 1]], step_numbers=[1]) == [[1, 1]]


def test_repeats_and_new_steps_share_a_call(stub):
    handles = open_games(stub, count=3)
    step(stub, handles, [[1, 1], [2, 2], [3, 3]], step_numbers=[1, 1, 1])
    mixed = step(stub, handles, [[9, 9]] * 3, step_numbers=[1, 2, 1], episode_starts=[True, False, False])
    assert mixed == [[1, 1], [11, 11], [3, 3]]
    assert step(stub, handles, [[0, 0]] * 3, step_numbers=[2, 3, 2]) == mixed


def test_a_wrong_step_number_stops_the_whole_call(stub):
    handles = open_games(stub, count=2)
    error = refusal("ABORTED", step, stub, handles, [[1, 1]] * 2, step_numbers=[1, 3])
    assert (error.reason, error.rows) == (wire.REASON_OUT_OF_STEP, [1])
    assert step(stub, handles, [[1, 1]] * 2, step_numbers=[1, 1]) == [[1, 1]] * 2


def test_a_model_that_overflows_fails_the_call_and_keeps_state(stub):
    handles = open_games(stub, count=2)
    step(stub, handles, [[1, 1], [2.0**127, 0]])
    error = refusal("INTERNAL", step, stub, handles, [[1, 1], [2.0**127, 0]], step_numbers=[1, 2])
    assert (error.reason, error.rows) == (wire.REASON_POLICY_FAILED, [1])
    assert step(stub, handles, [[1, 1], [0, 1]], step_numbers=[2, 2]) == [[2, 2], [2.0**127, 1]]


def test_closed_and_unknown_handles_are_not_found(stub):
    live, closed = open_games(stub, count=2)
    stub.Close(wire.CloseRequest(handles=[closed]))
    assert refusal("NOT_FOUND", step, stub, [live, closed, "made up"], [[1, 1]] * 3).rows == [1, 2]
    refusal("NOT_FOUND", stub.Close, wire.CloseRequest(handles=[live, closed], want_snapshots=True))
    assert step(stub, [live], [[1, 1]]) == [[1, 1]]
    stub.Close(wire.CloseRequest(handles=[closed, live]))
    refusal("NOT_FOUND", step, stub, [live], [[1, 1]])


def test_act_samples_what_step_does(stub):
    handles, state = open_games(stub, sample=True, seeds=[7, 8]), []
    for number, starts in enumerate(([False, False], [False, False], [False, True]), 1):
        fields = {"observations": [floats([[1, 2], [3, 4]])], "rewards": [1, 2], "episode_starts": starts}
        fields |= {"step_numbers": [number] * 2, "outputs": ["value"]}
        stepped = stub.Step(wire.StepRequest(handles=handles, **fields))
        acted = stub.Act(wire.ActRequest(policy="adder@1", state=state, sample=True, seeds=[7, 8], **fields))
        assert (acted.actions, acted.outputs, acted.version) == (stepped.actions, stepped.outputs, 1)
        state = acted.state


def test_games_without_seeds_draw_different_noise(stub):
    request = wire.ActRequest(policy="adder", observations=[floats([[0, 0]])], sample=True)
    assert actions(stub.Act(request)) != actions(stub.Act(request))
    opened = stub.Open(wire.OpenRequest(policy="adder", count=2, sample=True))
    assert step(stub, opened.handles, [[0, 0]] * 2) == noise(opened.seeds, [1, 1], 2).tolist()
    assert len(set(opened.seeds)) == 2


def test_a_call_may_be_larger_than_the_default_limit_of_grpc(stub):
    doubles = encode("", np.ones((8, 100_000), np.float64))
    request = wire.StepRequest(handles=open_games(stub, "wide", count=8), observations=[doubles], outputs=["value"])
    assert request.ByteSize() > 4 * 2**20
    assert decode(stub.Step(request).outputs[0]).tolist() == [100_000] * 8
