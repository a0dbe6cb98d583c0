"""Whatever arrives, the readers agree with protobuf's own, and a stream answers without an internal error."""

import asyncio
import json

import pytest
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from hypothesis import given, seed
from hypothesis import strategies as st

from playcall.errors import BadInput, OverLimit, PlaycallError
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.tensor_pb2 import Tensor
from playcall_server.engine.admission import Limits
from playcall_server.transport.buffers import Account, BufferBudget
from playcall_server.transport.fields import UNCOUNTED_BYTES, count_fields, parse, read_id
from playcall_server.transport.json_requests import parse_json
from playcall_server.transport.stream import PlayStream
from tests.server.engines import adder_engine, open_games
from tests.server.test_any_request import JSON, aimed_at, requests
from tests.support.wire import length_delimited

# An unknown field, which makes any request large enough to be counted.
PADDING = length_delimited(15, bytes(UNCOUNTED_BYTES))
EDITS = st.lists(st.tuples(st.integers(0, 200), st.integers(0, 3), st.binary(max_size=3)), max_size=3)


@pytest.fixture(scope="module")
def engine(policies):
    return adder_engine(policies, Limits())


async def receive(stream, message, as_json):
    stream.receive(message, as_json=as_json)
    while stream.congested and not stream.responses:
        await asyncio.sleep(0)


def answer(engine, message, as_json=False):
    """The one response to a message, once the stream has given back all of its memory."""
    budget = BufferBudget(engine.limits.buffer_bytes)
    stream = PlayStream(engine, Account(budget), "a test", lambda: None)
    asyncio.run(receive(stream, message, as_json))
    engine.flush()
    content = stream.next_response()
    stream.written()
    assert (stream.unanswered, stream.owed_bytes, budget.used) == (0, 0, 0)
    stream.close()
    response = json_format.Parse(content, wire.PlayResponse()) if as_json else wire.PlayResponse.FromString(content)
    assert "its log has the cause" not in response.error.message
    return response


def count_and_parse(request_type, content, rows):
    list(count_fields(request_type, content, rows))
    return parse(request_type, content)


def damaged(content, edits):
    for position, length, replacement in edits:
        position %= len(content) + 1
        content = content[:position] + replacement + content[position + length :]
    return content


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@seed(1)
@given(request=requests(), edits=EDITS, padded=st.booleans())
def test_damaged_protobuf_is_answered_and_sound_protobuf_is_read_whole(engine, request, edits, padded):
    sound = aimed_at(open_games(engine, 1)[0], request).SerializeToString()
    assert count_and_parse(wire.PlayRequest, sound + PADDING, 10) == wire.PlayRequest.FromString(sound + PADDING)
    content = damaged(sound, edits) + PADDING * padded
    response = answer(engine, content)
    try:
        wire.PlayRequest.FromString(content)
    except DecodeError:
        assert response.HasField("error")


@seed(2)
@given(request=requests(), place=st.integers(0, 100), value=JSON | st.sampled_from([1e39, -1, 2**64, "7", [1, True]]))
def test_json_with_any_value_in_any_place_is_answered_and_means_what_protobuf_says(engine, request, place, value):
    sound = json_format.MessageToDict(aimed_at(open_games(engine, 1)[0], request))
    changed = json.loads(json.dumps(sound))
    found = list(places(changed))
    container, key = found[place % len(found)]
    container[key] = value
    for fields in (sound, changed):
        answer(engine, text := json.dumps(fields).encode(), as_json=True)
        try:
            parse_json(text, read := wire.PlayRequest())
        except PlaycallError:
            assert fields is changed
        else:
            assert read.SerializeToString() == json_format.ParseDict(fields, wire.PlayRequest()).SerializeToString()


@seed(3)
@given(request=requests(), edits=EDITS)
def test_damaged_json_is_answered(engine, request, edits):
    answer(engine, damaged(json_format.MessageToJson(request, indent=None).encode(), edits), as_json=True)


def nested(*numbers, content):
    for number in reversed(numbers):
        content = length_delimited(number, content)
    return content


MANY = UNCOUNTED_BYTES


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (nested(3, content=b"\x12\x00" * MANY), "`observations` has too many"),
        (nested(3, content=b"\x12\x00") * MANY, "`observations` has too many"),
        (nested(3, content=b"\x92\x00\x00" * MANY), "`observations` has too many"),
        (nested(3, content=b"\x0a\x00" * MANY), "`handles` has more than 1000"),
        (nested(3, content=b"\x28\x01" * MANY), "`step_numbers` has more than 1000"),
        (nested(3, 5, content=bytes(2 * MANY)), "`step_numbers` has more than 1000"),
        (nested(3, 2, 3, content=bytes(2 * MANY)), "too many axes"),
        (nested(3, 2, 5, content=bytes(2**23 + 8)), "plain `values`"),
        (nested(4, 5, content=b"\x12\x00" * MANY), "`final_observations` has too many"),
        (nested(5, content=b"\x1a\x00" * MANY), "`state` has too many"),
        (nested(2, content=b"\x2a\x00" * MANY), "`snapshots` has more than 1000"),
        (nested(2, 5, content=b"\x2a\x01x" * MANY), "duplicate fields"),
        (b"\x78\x00" * MANY, "unknown or duplicate fields"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_request_that_would_expand_is_refused_by_its_field(content, words):
    with pytest.raises((BadInput, OverLimit), match=words):
        count_and_parse(wire.PlayRequest, content, 1000)


def test_a_request_at_every_limit_is_read():
    tensors = [Tensor(shape=[1] * 32, data=bytes(64))] * 4096
    step = wire.StepRequest(handles=["h"] * 1000, step_numbers=[2**64 - 1] * 1000, observations=tensors)
    assert count_and_parse(wire.StepRequest, step.SerializeToString(), 1000) == step


@pytest.mark.parametrize("closed", [False, True])
def test_a_long_request_is_counted_between_other_calls_and_gives_its_memory_back(engine, closed):
    message = wire.PlayRequest(id=9, close=wire.CloseRequest(handles=["stranger"] * 50_000)).SerializeToString()
    budget = BufferBudget(engine.limits.buffer_bytes)

    async def count_turns():
        stream, turns = PlayStream(engine, Account(budget), "a test", lambda: None), 0
        stream.receive(message)
        assert stream.congested and budget.used > len(message)
        if closed:
            stream.close()
        while stream.congested:
            turns += 1
            await asyncio.sleep(0)
        engine.flush()
        assert [wire.PlayResponse.FromString(each).id for each in stream.responses] == ([] if closed else [9])
        stream.close()
        return turns

    assert (asyncio.run(count_turns()) > 10) != closed
    assert budget.used == 0


def test_the_id_is_found_before_or_after_the_call():
    identity, call = wire.PlayRequest(id=300).SerializeToString(), nested(3, content=b"\xff" * 200)
    assert [read_id(each) for each in (identity + call, call + identity, call, b"\xff" * 20)] == [300, 300, 0, 0]


@pytest.mark.parametrize(
    "call",
    [
        {"step": {"observations": [{}] * 20_000}},
        {"open": {"snapshots": [{"seed": 1}] * 10_000}},
        {"step": {"rewards": ["1"] * 20_000}},
        {"open": {"policy": "adder", "count": 100_000}},
    ],
    ids=["tensors", "snapshots", "numbers as text", "a long reply"],
)
def test_json_that_would_hold_the_event_loop_is_refused(engine, call):
    response = answer(engine, json.dumps({"id": 4} | call).encode(), as_json=True)
    assert (response.id, "for JSON; send binary" in response.error.message) == (4, True)


def test_json_may_be_full_of_plain_lists():
    step = {"handles": ["h"] * 30_000, "stepNumbers": ["3"] * 30_000, "observations": [{"values": [0.5, 1] * 60_000}]}
    parse_json(json.dumps({"step": step}).encode(), request := wire.PlayRequest())
    assert (sum(request.step.step_numbers), sum(request.step.observations[0].values)) == (90_000, 90_000)
