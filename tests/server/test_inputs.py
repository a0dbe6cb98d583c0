import numpy as np
import pytest

from playcall.formats.tensors import encode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.tensor_pb2 import DATA_TYPE_BOOL, DATA_TYPE_FLOAT32, Tensor
from tests.support.wire import actions, floats, open_games, refusal, step

ONES = floats([[1, 1], [1, 1]])


def choice(**changes):
    members = {"level": [1, 4], "action_mask": [[1, 1, 0], [1, 1, 1]], "scores": [[1, 2, 3], [1, 2, 3]]} | changes
    tensors = [encode(name, np.array(rows)) for name, rows in members.items()]
    return wire.ActRequest(policy="chooser", observations=tensors)


def truncated(rows, *final):
    return {"episode_starts": [False, True], "truncations": wire.Truncations(rows=rows, final_observations=final)}


@pytest.mark.parametrize(
    ("fields", "words", "rows"),
    [
        ({"observations": [floats([[1, 1, 1]] * 2)]}, "shape [2, 3], but the policy takes [2, 2]", []),
        ({"observations": [floats([1, 1, 1, 1])]}, "shape [4]", []),
        ({"observations": [Tensor(values=[1, 2, 3])]}, "shape [3]", []),
        ({"observations": [floats([[1, 1]] * 2, "screen")]}, "named ['screen']", []),
        ({"observations": [ONES, ONES]}, "named ['', '']", []),
        ({"observations": []}, "named []", []),
        ({"observations": [Tensor(dtype=DATA_TYPE_FLOAT32, shape=[2, 2], data=b"1234")]}, "has 1 elements", []),
        ({"observations": [floats([[1, 1], [1, np.nan]])]}, "observation has NaN or infinity in row 1", [1]),
        ({"observations": [Tensor(values=[1e300, 1, 1, 1])]}, "must be a finite float32", [0]),
        ({"rewards": [0, np.inf]}, "reward has NaN or infinity in row 1", [1]),
        ({"rewards": [1]}, "`rewards` has 1 entries", []),
        ({"episode_starts": [True] * 3}, "`episode_starts` has 3 entries", []),
        ({"step_numbers": [1]}, "`step_numbers` has 1 entries", []),
        ({"outputs": ["goal"]}, "no output \"goal\"; it has ['value']", []),
        (truncated([2], floats([[1, 1]])), "distinct and below 2", []),
        (truncated([0], floats([[1, 1]])), "where no episode ends", [0]),
        (truncated([1], ONES), "final observation has shape [2, 2]", []),
        (truncated([1], floats([[np.nan, 1]])), "final observation has NaN", [1]),
        (truncated([], ONES), "no rows", []),
    ],
)
def test_a_bad_step_is_explained_and_advances_nothing(stub, fields, words, rows):
    handles = open_games(stub, count=2)
    request = wire.StepRequest(handles=handles, **{"observations": [ONES]} | fields)
    error = refusal("INVALID_ARGUMENT", stub.Step, request)
    assert words in error.message
    assert (error.reason, error.rows) == (wire.REASON_BAD_INPUT, rows)
    assert step(stub, handles, [[2, 2]] * 2, step_numbers=[1, 1]) == [[2, 2]] * 2


def test_sound_truncations_are_accepted(stub):
    handles, final = open_games(stub, count=2), truncated([1], floats([[9, 9]]))
    assert step(stub, handles, [[1, 1]] * 2, **final) == [[1, 1]] * 2
    refusal("INVALID_ARGUMENT", stub.Close, wire.CloseRequest(handles=handles, truncations=final["truncations"]))
    stub.Close(wire.CloseRequest(handles=handles, episode_ends=[False, True], truncations=final["truncations"]))


def test_a_call_takes_distinct_games_of_one_policy(stub):
    (first, second), (other,) = open_games(stub, count=2), open_games(stub, "tiers")
    assert refusal("INVALID_ARGUMENT", step, stub, [first, second, first], [[1, 1]] * 3).rows == [0, 2]
    assert refusal("INVALID_ARGUMENT", step, stub, [first, other], [[1, 1]] * 2).rows == [1]
    assert "`handles` is empty" in refusal("INVALID_ARGUMENT", step, stub, [], [[1, 1]]).message


@pytest.mark.parametrize("dtype", [np.float64, np.int64, np.int32, np.uint8])
def test_other_number_types_are_converted(stub, dtype):
    request = wire.StepRequest(handles=open_games(stub), observations=[encode("", np.array([[1, 2]], dtype))])
    assert stub.Step(request).actions[0] == floats([[1, 2]])


def test_any_byte_but_zero_is_true(stub):
    tensor = Tensor(dtype=DATA_TYPE_BOOL, shape=[1, 2], data=bytes([0, 7]))
    assert actions(stub.Act(wire.ActRequest(policy="adder", observations=[tensor]))) == [[0, 1]]


def test_plain_numbers_are_answered_in_kind(stub):
    reply = stub.Act(wire.ActRequest(policy="adder", observations=[Tensor(values=[1, 2, 3, 4])], outputs=["value"]))
    assert (reply.actions[0].values, reply.actions[0].shape, reply.actions[0].data) == ([1, 2, 3, 4], [2, 2], b"")
    assert (reply.state[0].values, reply.outputs[0].values) == ([1, 2, 3, 4], [3, 7])


def test_members_are_matched_by_name(stub):
    assert actions(stub.Act(choice())) == [1, 2]


@pytest.mark.parametrize(
    ("changes", "words", "rows"),
    [
        ({"level": [0, 5]}, 'observation "level" is outside its choices, 1 to 4, in rows 0, 1', [0, 1]),
        ({"level": [1, 1.5]}, "int64 cannot hold exactly", [1]),
        ({"action_mask": [[0, 0, 0], [1, 0, 0]]}, '"action_mask" allows nothing in row 0', [0]),
        ({"scores": [[1, 2, 3]] * 3}, "one row per game", []),
    ],
)
def test_bad_choices_are_refused(stub, changes, words, rows):
    error = refusal("INVALID_ARGUMENT", stub.Act, choice(**changes))
    assert words in error.message
    assert error.rows == rows


def test_nan_behind_a_discrete_action_fails_the_call(stub):
    error = refusal("INTERNAL", stub.Act, choice(scores=[[1, 2, 3], [1, -2, 3]]))
    assert 'output "logits" in row 1' in error.message


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"policy": "adder", "state": [floats([[1, 1]] * 2, "total")]}, 'name it, as "adder@1"'),
        ({"policy": "adder@1", "state": [floats([[np.nan, 1]] * 2, "total")]}, 'state "total" has NaN'),
        ({"policy": "adder@1", "state": [floats([[1, 1]], "total")]}, 'state "total" has shape [1, 2]'),
        ({"policy": "adder", "sample": True, "seeds": [1, 2]}, "need `step_numbers`"),
        ({"policy": "adder@latest"}, "NAME@VERSION"),
    ],
)
def test_a_bad_act_is_explained(stub, fields, words):
    assert words in refusal("INVALID_ARGUMENT", stub.Act, wire.ActRequest(observations=[ONES], **fields)).message


def test_a_bad_open_is_explained(stub):
    assert "cannot sample" in refusal("INVALID_ARGUMENT", open_games, stub, "chooser", sample=True).message
    assert "`seeds` has 1 entries" in refusal("INVALID_ARGUMENT", open_games, stub, count=2, seeds=[1]).message
    assert "this server has adder, chooser" in refusal("NOT_FOUND", open_games, stub, "ader").message


def test_an_error_too_large_for_a_status_still_arrives(grpc_stub):
    stub = grpc_stub
    assert refusal("NOT_FOUND", open_games, stub, "é" * 50_000).reason == wire.REASON_UNKNOWN_POLICY
    assert refusal("NOT_FOUND", stub.Step, wire.StepRequest(handles=["gone"] * 50_000)).rows == list(range(1000))
