"""Any request gets a result or a named refusal, and a bystander's game on the same stream stays exact."""

import json
from contextlib import suppress

import numpy as np
import pytest
from google.protobuf import json_format
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays, scalar_dtypes

import playcall
import playcall_server
from playcall.formats.tensors import encode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.tensor_pb2 import Tensor
from tests.support.wire import Play, WebSocketStub, actions, step_request

VICTIM = "the handle of an open game"


def few(elements):
    return st.lists(elements, max_size=1) | st.lists(elements, max_size=3)


def some(message, **fields):
    return st.fixed_dictionaries({}, optional=fields).map(lambda chosen: message(**chosen))


NUMBERS = st.integers(0, 3) | st.integers(0, 2**64 - 1)
COUNTS = st.integers(0, 3) | st.sampled_from([10**6, 2**32 - 1])
POLICIES = st.sampled_from(["adder", "chooser", "recurrent", "tiers@2", "tiers@12", "adder@", ""]) | st.text(max_size=5)
TENSORS = few(
    st.sampled_from([encode("", np.float32([[1, 2]])), Tensor(values=[1, 2]), Tensor(values=[1e300, 0])])
    | some(Tensor, name=st.text(max_size=2), dtype=st.integers(0, 8), shape=few(COUNTS), data=st.binary(max_size=8))
)
FLAGS, REWARDS = few(st.booleans()), few(st.floats(width=32))
OUTPUTS = few(st.sampled_from(["value", "logits", ""]))
HANDLES = st.just([VICTIM]) | few(st.sampled_from([VICTIM, "", "stranger"]))
TRUNCATIONS = some(wire.Truncations, rows=few(COUNTS), final_observations=TENSORS)
DEMONSTRATIONS = some(wire.Demonstrations, rows=few(COUNTS), actions=TENSORS)
STATISTICS = some(wire.Statistics, rows=few(COUNTS), names=few(st.text(max_size=2)), values=few(st.floats()))
SNAPSHOTS = some(wire.Snapshot, version=COUNTS, seed=NUMBERS, step_number=NUMBERS, state=st.binary(max_size=30))
STEPPING = {"rewards": REWARDS, "episode_starts": FLAGS, "step_numbers": few(NUMBERS), "outputs": OUTPUTS}
CALLS = {
    "open": some(
        wire.OpenRequest,
        policy=POLICIES,
        count=COUNTS,
        sample=st.booleans(),
        seeds=few(NUMBERS),
        snapshots=few(SNAPSHOTS),
        keys=few(st.text(max_size=2)),
    ),
    "step": some(
        wire.StepRequest,
        handles=HANDLES,
        observations=TENSORS,
        want_snapshots=st.booleans(),
        replay=st.booleans(),
        truncations=TRUNCATIONS,
        demonstrations=DEMONSTRATIONS,
        statistics=STATISTICS,
        **STEPPING,
    ),
    "close": some(
        wire.CloseRequest,
        handles=HANDLES,
        want_snapshots=st.booleans(),
        rewards=REWARDS,
        episode_ends=FLAGS,
        truncations=TRUNCATIONS,
        statistics=STATISTICS,
    ),
    "act": some(
        wire.ActRequest,
        policy=POLICIES,
        observations=TENSORS,
        state=TENSORS,
        sample=st.booleans(),
        seeds=few(NUMBERS),
        **STEPPING,
    ),
    "get_policy": some(wire.GetPolicyRequest, policy=POLICIES),
    "get_stats": some(wire.GetStatsRequest, policy=POLICIES, since=NUMBERS),
}
# Each starts from a sound call, so that the deeper checks are reached too.
SOUND = {
    "open": wire.OpenRequest(policy="adder"),
    "step": step_request([VICTIM], [[1, 2]]),
    "close": wire.CloseRequest(handles=[VICTIM]),
    "act": wire.ActRequest(policy="adder", observations=[Tensor(values=[1, 2])]),
}


@st.composite
def requests(draw):
    name = draw(st.sampled_from(list(CALLS)))
    call = draw(CALLS[name])
    fields = {field.name: value for message in (SOUND.get(name, call), call) for field, value in message.ListFields()}
    return wire.PlayRequest(id=7, **{name: type(call)(**fields)})


def aimed_at(victim, request):
    request = wire.PlayRequest.FromString(request.SerializeToString())
    if (name := request.WhichOneof("call")) in ("step", "close"):
        handles = getattr(request, name).handles
        handles[:] = [victim if handle == VICTIM else handle for handle in handles]
    return request


def check(response, name):
    assert response.id == 7
    if not response.HasField(name):
        assert response.error.reason and "its log has the cause" not in response.error.message


@pytest.fixture(scope="module")
def play(stub):
    with Play(stub) as stream:
        yield stream


@given(request=requests())
def test_any_call_is_answered_and_one_in_the_same_batch_is_exact(play, request):
    victim, bystander = play.open(count=2)
    play.call(step=step_request([victim, bystander], [[1, 1], [3, 4]]))
    name = request.WhichOneof("call")
    play.send(id=7, **{name: getattr(aimed_at(victim, request), name)})
    play.send(id=8, step=step_request([bystander], [[10, 10]]))
    response, exact = sorted((play.receive(), play.receive()), key=lambda each: each.id)
    check(response, name)
    assert actions(exact.step) == [[13, 14]]


@pytest.fixture(scope="module")
def socket(server):
    with WebSocketStub(server.websocket_address).dial() as connection:
        yield connection


def ask(socket, text):
    socket.send(text)
    return json_format.Parse(socket.recv(60), wire.PlayResponse())


@given(request=requests())
def test_any_call_in_json_is_answered(socket, request):
    (victim,) = ask(socket, '{"open": {"policy": "adder"}}').open.handles
    check(ask(socket, json_format.MessageToJson(aimed_at(victim, request))), request.WhichOneof("call"))


KEYS = st.sampled_from(["id", "step", "open", "act", "policy", "handles", "observations", "values", "data", "count"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=5,
)


@given(call=KEYS, fields=st.dictionaries(KEYS, JSON, max_size=2) | JSON)
def test_any_json_is_answered(socket, call, fields):
    assert "its log has the cause" not in ask(socket, json.dumps({call: fields})).error.message


@pytest.mark.parametrize(
    ("text", "words"), [("[" * 100_000, "nested beyond the limit"), (" " * 2**21, "over the limit of 1048576")], ids=len
)
def test_json_is_limited_in_depth_and_size(socket, text, words):
    assert words in ask(socket, text).error.message
    assert ask(socket, '{"id": 3, "close": {}}').id == 3


@pytest.fixture(scope="module")
def local(policies):
    with playcall_server.load(policies / "adder.onnx") as client:
        yield client


VALUES = arrays(scalar_dtypes(), array_shapes(min_dims=0, max_side=2)) | JSON | st.just([1, 2])


@given(observation=VALUES, reward=VALUES | st.floats(), outputs=JSON | OUTPUTS)
@pytest.mark.filterwarnings("ignore")
def test_any_step_in_process_is_taken_or_refused(local, observation, reward, outputs):
    with local.agent("adder") as victim, local.agent("adder") as bystander:
        bystander.step([3, 4])
        with suppress(playcall.BadInput, playcall.PolicyFailed):
            victim.step(observation, reward, outputs=outputs)
        assert bystander.step([10, 10]).action.tolist() == [13, 14]
