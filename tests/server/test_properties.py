"""Whatever a caller sends, the server either takes it or refuses it clearly."""

import zlib

import grpc
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playcall.formats.tensors import DTYPES, decode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.tensor_pb2 import Tensor
from tests.support.wire import actions, open_games, step, step_request

NAMES = st.sampled_from(["", "", "", "other"])
SHAPES = st.just([1, 2]) | st.lists(st.sampled_from([0, 1, 2, 2**32 - 1]), max_size=4)
PAIRS = st.sampled_from(list(DTYPES)).flatmap(
    lambda code: st.builds(
        Tensor,
        dtype=st.just(code),
        shape=SHAPES,
        data=st.binary(min_size=(size := 2 * DTYPES[code].itemsize), max_size=size),
    )
)
PLAIN = st.builds(Tensor, name=NAMES, shape=SHAPES, values=st.lists(st.floats(), max_size=3))
NOISE = st.builds(Tensor, name=NAMES, dtype=st.integers(0, 8), shape=SHAPES, data=st.binary(max_size=16))


@pytest.fixture(scope="module")
def sound(stub):
    return stub.Step(step_request(open_games(stub), [[1, 2]], want_snapshots=True)).snapshots[0]


@given(tensors=st.lists(PAIRS | PLAIN | NOISE, min_size=1, max_size=1) | st.lists(NOISE, max_size=2))
def test_any_tensor_is_played_as_sent_or_refused(stub, tensors):
    handles = open_games(stub)
    try:
        reply = stub.Step(wire.StepRequest(handles=handles, observations=tensors))
    except grpc.RpcError as error:
        assert (error.code().name, "observation" in error.details()) == ("INVALID_ARGUMENT", True)
        assert step(stub, handles, [[1, 1]], step_numbers=[1]) == [[1, 1]]
    else:
        sent = decode(tensors[0])
        sent = sent.view(np.uint8) != 0 if sent.dtype == bool else sent
        assert actions(reply) == sent.astype(np.float32).reshape(1, 2).tolist()


@given(start=st.integers(0, 28), length=st.integers(0, 4), patch=st.binary(max_size=4), resealed=st.booleans())
def test_any_change_to_a_snapshot_is_refused_unless_it_is_sound_again(stub, sound, start, length, patch, resealed):
    state = sound.state[:start] + patch + sound.state[start + length :]
    if resealed:
        state = state[:-4] + zlib.crc32(state[:-4]).to_bytes(4, "little")
    try:
        handles = open_games(stub, snapshots=[wire.Snapshot(version=1, state=state)])
    except grpc.RpcError as error:
        assert error.code().name in ("INVALID_ARGUMENT", "FAILED_PRECONDITION")
        assert "snapshot in row 0" in error.details()
        assert state != sound.state
    else:
        assert resealed or state == sound.state
        assert step(stub, handles, [[0, 0]]) == [np.frombuffer(state[16:-4], np.float32).tolist()]


@given(
    version=st.integers(0, 2) | st.integers(0, 2**32 - 1),
    number=st.integers(0, 2**64 - 1),
    episode_return=st.floats(),
    with_state=st.booleans(),
)
def test_any_fields_of_a_snapshot_are_played_or_refused(stub, sound, version, number, episode_return, with_state):
    state = sound.state if with_state else b""
    snapshot = wire.Snapshot(version=version, step_number=number, episode_return=episode_return, state=state)
    try:
        handles = open_games(stub, snapshots=[snapshot])
    except grpc.RpcError as error:
        # A bare file is found by its digest, whatever the version.
        assert error.code().name == "INVALID_ARGUMENT"
        assert "snapshot in row 0" in error.details()
    else:
        assert step(stub, handles, [[1, 1]]) == [[2, 3] if with_state else [1, 1]]
