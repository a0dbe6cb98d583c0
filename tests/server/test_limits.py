import grpc
import numpy as np
import pytest

from playcall.errors import OverLimit
from playcall.formats.tensors import encode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub
from playcall.v1.tensor_pb2 import Tensor
from playcall_server.engine.admission import Limits
from playcall_server.engine.calls import StepCall
from tests.server.engines import adder_engine, step_together
from tests.server.engines import open_games as open_engine_games
from tests.support.policies import write_dawdler
from tests.support.wire import (
    Play,
    WebSocketStub,
    actions,
    connect,
    floats,
    open_games,
    refusal,
    step,
    step_request,
    wait_until,
)

# A game of "wide" keeps 800,004 bytes: its state, its last action and its value.
LIMITS = {"games": 50, "state-bytes": 2_000_000, "message-bytes": 500_000, "queued-steps": 10, "calls-per-stream": 4}


@pytest.fixture(scope="module")
def tight(serve, policies, tmp_path_factory):
    fickle = write_dawdler(tmp_path_factory.mktemp("fickle") / "fickle.onnx", threshold=1)
    flags = [f"--max-{name}={value}" for name, value in LIMITS.items()]
    return serve(*(policies / f"{name}.onnx" for name in ("adder", "wide", "dawdler")), fickle, *flags)


def names_its_flag(error, name):
    return error.reason == wire.REASON_OVER_LIMIT and f"--max-{name} from {LIMITS[name]}" in error.message


def test_games_and_their_state_are_limited_until_some_close(tight, transport):
    stub = connect(tight, transport)
    assert names_its_flag(refusal("RESOURCE_EXHAUSTED", open_games, stub, count=51), "games")
    handles = open_games(stub, "wide", count=2)
    assert names_its_flag(refusal("RESOURCE_EXHAUSTED", open_games, stub, "wide"), "state-bytes")
    stub.Close(wire.CloseRequest(handles=handles))
    stub.Close(wire.CloseRequest(handles=open_games(stub, "wide", count=2)))


def test_the_state_of_an_act_counts_against_the_limit(tight, transport):
    stub, row = connect(tight, transport), np.ones((1, 100_000), np.uint8)

    def act(observations):
        return stub.Act(wire.ActRequest(policy="wide", observations=[observations]))

    assert names_its_flag(refusal("RESOURCE_EXHAUSTED", act, encode("", row.repeat(3, axis=0))), "state-bytes")
    assert len(actions(act(encode("", row.repeat(2, axis=0))))) == 2


def test_a_reply_in_plain_numbers_counts_against_the_state_limit(policies):
    engine = adder_engine(policies, Limits(state_bytes=50))
    handles = open_engine_games(engine, 1)
    steps = [StepCall(handles, [("", [1.0, 0.0])], plain=plain) for plain in (True, False)]
    assert step_together(engine, steps) == [OverLimit, 1]


def test_an_oversized_message_is_refused_without_being_parsed(tight):
    damaged = wire.PlayRequest(id=9).SerializeToString() + b"\x1a\x80\x80\x40" + b"\xff" * 2**20
    with WebSocketStub(tight.websocket_address).dial() as connection:
        connection.send(damaged)
        refused = wire.PlayResponse.FromString(connection.recv(30))
    assert (refused.id, names_its_flag(refused.error, "message-bytes")) == (9, True)


def test_repeats_that_wait_count_against_the_state_limit(policies):
    engine = adder_engine(policies, Limits(state_bytes=50))
    step = StepCall(open_engine_games(engine, 1), [("", np.float32([[1, 0]]))], step_numbers=[1])
    assert step_together(engine, [step] * 5) == [1, 1, 1, OverLimit, OverLimit]
    assert step_together(engine, [step] * 3) == [1, 1, 1]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"episode_starts": [False] * 51}, "`episode_starts` has 51 entries, over both --max-games"),
        ({"outputs": [""] * 5000}, "over the limit of 4096"),
        ({"observations": [Tensor()] * 5000}, "over the limit of 4096"),
        ({"observations": [Tensor(shape=[2**32 - 1] * 50_000)]}, "has 50000 axes, but the limit is 32"),
        ({"observations": [floats([[1, 1]])], "outputs": ["x" * 100_000]}, "has no output"),
    ],
)
def test_counts_and_ranks_are_limited_and_a_refusal_is_short(tight, transport, fields, words):
    with Play(connect(tight, transport)) as play:
        handles = play.open("adder")
        error = play.call(step=wire.StepRequest(handles=handles, **fields)).error
        assert words in error.message and len(error.message) < 5000
        assert actions(play.call(step=step_request(handles, [[1, 2]])).step) == [[1, 2]]


def test_an_oversized_message_is_refused_and_its_stream_goes_on(tight, transport):
    stub = connect(tight, transport)
    assert stub.GetPolicy(wire.GetPolicyRequest(policy="adder")).max_message_bytes == LIMITS["message-bytes"]
    with Play(stub) as play:
        opened = play.call(open=wire.OpenRequest(policy="adder")).open
        assert opened.max_message_bytes == LIMITS["message-bytes"]
        oversized = step_request(opened.handles, np.ones((1, 2_000_000)))
        assert names_its_flag(refusal("RESOURCE_EXHAUSTED", stub.Step, oversized), "message-bytes")
        refused = play.call(id=9, step=oversized)
        assert (refused.id, names_its_flag(refused.error, "message-bytes")) == (9, True)
        assert actions(play.call(step=step_request(opened.handles, [[1, 2]])).step) == [[1, 2]]


def test_bytes_that_are_no_message_are_refused(tight):
    call = grpc.insecure_channel(tight.address).unary_unary("/playcall.v1.PolicyService/Step")
    assert "not a valid StepRequest" in refusal("INVALID_ARGUMENT", call, b"\xff\xff").message


def test_a_full_queue_refuses_at_once_and_only_for_its_own_policy(tight, transport):
    with Play(connect(tight, transport)) as play:
        slow, quick = play.open("dawdler", count=11), play.open("adder")
        play.send(id=1, step=step_request(slow[:10], [[100]] * 10))
        play.send(id=2, step=step_request(slow[10:], [[1]]))
        play.send(id=3, step=step_request(quick, [[1, 1]]))
        refused, other, awaited = (play.receive() for _ in range(3))
        assert (refused.id, names_its_flag(refused.error, "queued-steps")) == (2, True)
        assert (actions(other.step), actions(awaited.step)) == ([[1, 1]], [[100]] * 10)
        assert actions(play.call(step=step_request(slow[10:], [[1]], step_numbers=[1])).step) == [[1]]


def test_a_stream_may_have_only_so_many_calls_unanswered(tight, transport):
    with Play(connect(tight, transport)) as play:
        handles = play.open("dawdler", count=5)
        for index, (handle, seen) in enumerate(zip(handles, [100, 1, 1, 1, 1], strict=True)):
            play.send(id=index, step=step_request([handle], [[seen]]))
        refused, *answered = (play.receive() for _ in handles)
        assert (refused.id, names_its_flag(refused.error, "calls-per-stream")) == (4, True)
        assert [actions(response.step) for response in answered] == [[[100]], [[1]], [[1]], [[1]]]
        assert actions(play.call(step=step_request(handles[4:], [[1]])).step) == [[1]]


def test_a_model_that_turns_out_slow_leaves_the_event_loop(tight, transport):
    with Play(connect(tight, transport)) as play:
        slow, quick = play.open("fickle"), play.open("adder")
        play.call(step=step_request(slow, [[60]]))
        play.send(id=1, step=step_request(slow, [[100]]))
        assert [play.call(id=2, step=step_request(quick, [[1, 1]])).id for _ in range(3)] == [2] * 3
        assert actions(play.receive().step) == [[160]]


def test_a_client_that_stops_reading_is_held_back_and_stalls_nobody(tight):
    # Without probing, the client's window stays small, and so the server soon cannot write.
    deaf = PolicyServiceStub(grpc.insecure_channel(tight.address, [("grpc.http2.bdp_probe", 0)]))
    stub, request = connect(tight), wire.ActRequest(policy="wide", observations=[floats(np.ones((1, 100_000)))])
    refusals_before = tight.metric("playcall_errors_total", code="RESOURCE_EXHAUSTED")
    with Play(deaf) as play, Play(stub) as other:
        for index in range(40):
            play.send(id=index, act=request)
        wait_until(lambda: tight.metric("playcall_errors_total", code="RESOURCE_EXHAUSTED") > refusals_before)
        handles = other.open()
        assert [step(stub, handles, [[1, 1]]) for _ in range(50)][-1] == [[50, 50]]
        assert tight.metric("playcall_errors_total", code="RESOURCE_EXHAUSTED") - refusals_before < 20
        assert sorted(play.receive().id for _ in range(40)) == list(range(40))
