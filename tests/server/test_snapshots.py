"""Snapshots and versions. Version 2 of "tiers" adds what it sees, and version 10 adds ten times as much."""

import pytest

from playcall.formats.tensors import decode
from playcall.v1 import policy_service_pb2 as wire
from tests.support.wire import actions, open_games, refusal, step, step_request


def snapshot_of(stub, policy):
    return stub.Step(step_request(open_games(stub, policy), [[1, 1]], want_snapshots=True)).snapshots[0]


def test_a_snapshot_continues_a_sampling_game_exactly(stub):
    original = open_games(stub, sample=True, seeds=[3])
    step(stub, original, [[1, 2]])
    (snapshot,) = stub.Step(step_request(original, [[1, 2]], rewards=[4], want_snapshots=True)).snapshots
    assert (snapshot.version, snapshot.seed, snapshot.step_number, snapshot.episode_return) == (1, 3, 2, 4)
    copy = open_games(stub, sample=True, snapshots=[snapshot])
    refusal("ABORTED", step, stub, copy, [[1, 2]], step_numbers=[2])
    assert step(stub, copy, [[5, 6]], step_numbers=[3]) == step(stub, original, [[5, 6]], step_numbers=[3])


def test_closing_counts_the_last_reward_or_ends_the_episode(stub):
    handles = open_games(stub, count=2)
    step(stub, handles, [[1, 1]] * 2)
    request = wire.CloseRequest(handles=handles, want_snapshots=True, rewards=[2, 3], episode_ends=[False, True])
    snapshots = stub.Close(request).snapshots
    assert [snapshot.episode_return for snapshot in snapshots] == [2, 0]
    assert step(stub, open_games(stub, snapshots=snapshots), [[1, 1]] * 2, step_numbers=[2, 2]) == [[2, 2], [1, 1]]


@pytest.mark.parametrize("damage", [lambda state: state[:-1], lambda state: b"x", lambda state: state[::-1]])
def test_a_damaged_snapshot_opens_nothing(stub, server, damage):
    sound, damaged = snapshot_of(stub, "adder"), snapshot_of(stub, "adder")
    damaged.state = damage(damaged.state)
    before = server.metric("playcall_open_games", policy="adder")
    assert refusal("INVALID_ARGUMENT", open_games, stub, snapshots=[sound, damaged]).rows == [1]
    assert server.metric("playcall_open_games", policy="adder") == before


@pytest.mark.parametrize("version", [10, 5])
def test_a_snapshot_needs_the_very_file_that_made_it(stub, version):
    snapshot = snapshot_of(stub, "tiers@2")
    snapshot.version = version
    error = refusal("FAILED_PRECONDITION", open_games, stub, "tiers", snapshots=[snapshot])
    assert error.reason == wire.REASON_VERSION_GONE


def test_any_version_stands_in_at_an_episode_start(stub):
    handles = open_games(stub, "tiers", snapshots=[wire.Snapshot(version=5, step_number=8)])
    assert step(stub, handles, [[1, 1]], step_numbers=[9]) == [[10, 10]]


def test_one_call_spans_versions_and_games_move_at_episode_starts(stub):
    old, new = snapshot_of(stub, "tiers@2"), snapshot_of(stub, "tiers")
    handles = open_games(stub, "tiers", snapshots=[new, old, new, old])
    request = step_request(handles, [[1, 0], [2, 0], [3, 0], [4, 0]], step_numbers=[2] * 4, outputs=["value"])
    reply = stub.Step(request)
    assert (reply.versions, actions(reply)) == ([10, 2, 10, 2], [[20, 10], [3, 1], [40, 10], [5, 1]])
    assert decode(reply.outputs[0]).tolist() == [30, 4, 50, 6]
    assert stub.Step(request) == reply
    reply = stub.Step(step_request(handles, [[1, 0]] * 4, episode_starts=[False, True, False, False]))
    assert (reply.versions, actions(reply)) == ([10, 10, 10, 2], [[30, 10], [10, 0], [50, 10], [6, 1]])


def test_a_pinned_game_never_moves(stub):
    assert stub.Step(step_request(open_games(stub, "tiers@2"), [[1, 1]], episode_starts=[True])).versions == [2]
    refusal("INVALID_ARGUMENT", open_games, stub, "tiers@2", snapshots=[snapshot_of(stub, "tiers")])


def test_a_replay_rebuilds_state_without_counting_or_moving(stub, server):
    handles = open_games(stub, "tiers", snapshots=[wire.Snapshot(version=2)])
    before = server.metric("playcall_steps_total", policy="tiers")
    step(stub, handles, [[1, 1]], episode_starts=[True], replay=True)
    assert server.metric("playcall_steps_total", policy="tiers") == before
    assert step(stub, handles, [[1, 1]]) == [[2, 2]]


def test_the_current_version_is_the_highest_that_loads_with_the_same_spaces(stub, server):
    listed = {policy.name: policy.version for policy in stub.ListPolicies(wire.ListPoliciesRequest()).policies}
    assert listed == {"adder": 1, "chooser": 1, "dawdler": 1, "recurrent": 1, "tiers": 10, "wide": 1}
    policy = stub.GetPolicy(wire.GetPolicyRequest(policy="tiers@2")).policy
    assert (policy.version, policy.spec.observations[0].shape) == (2, [2])
    assert "it has [2, 10]" in refusal("NOT_FOUND", stub.GetPolicy, wire.GetPolicyRequest(policy="tiers@11")).message
    assert "11.onnx: its spaces differ" in server.log()
    assert "the observation has shape [3], not [2]" in server.log()
    assert "12.onnx: it is not an ONNX model" in server.log()
    assert server.metric("playcall_load_failures_total", policy="tiers") == 2
