"""How the engine routes episodes to a candidate, and what it counts of them."""

import hashlib

import numpy as np
import pytest

from playcall.errors import BadInput, PolicyFailed
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.engine import stats
from playcall_server.engine.calls import ActCall, CloseCall, OpenCall, StepCall
from playcall_server.engine.canary import Canary
from playcall_server.engine.onnx_model import OnnxModel
from playcall_server.engine.runtime import Device
from playcall_server.engine.snapshots import GameSnapshot
from tests.server.engines import adder_engine, step_together
from tests.support.policies import write_adder, write_doubler
from tests.support.wire import open_games, refusal, step


class Replica:
    """Version 1 of the adder, with `candidate` as version 2."""

    def __init__(self, policies, candidate, share):
        self.engine = adder_engine(policies)
        (self.policy,) = self.engine.policies
        self.policy.add(2, OnnxModel(candidate.read_bytes(), Device.CPU))
        self.policy.set_current(self.policy.current, [1, 2], Canary(self.policy.find(2), share))

    def call(self, method, call):
        replies = []
        getattr(self.engine, method)(call, replies.append)
        self.engine.flush()
        return replies[0]

    def open(self, policy="adder", **fields):
        return self.call("open", OpenCall(policy, **fields)).handles

    def step(self, handles, seen=1, **fields):
        return self.call("step", StepCall(handles, [("", np.full((len(handles), 2), seen, np.float32))], **fields))

    def total(self, field, version):
        return sum(getattr(each, field) for each in self.policy.stats.compared.since(0) if each.version == version)


@pytest.fixture
def tenfold(tmp_path):
    return write_adder(tmp_path / "2.onnx", gain=10)


def test_replicas_agree_on_each_episode_and_a_larger_share_only_adds_some(policies, tenfold):
    def chosen(share):
        replica = Replica(policies, tenfold, share)
        replica.policy.free_unused(idle_seconds=0)
        handles = replica.open(seeds=range(1000))
        return np.array([replica.step(handles, episode_starts=[True] * 1000).versions for _ in range(3)]) == 2

    tenth, half = chosen(0.1), chosen(0.5)
    assert (tenth == chosen(0.1)).all() and half[tenth].all()
    assert abs(tenth.mean() - 0.1) < 0.02 and abs(half.mean() - 0.5) < 0.03
    assert abs((half[0] == half[1]).mean() - 0.5) < 0.05


def test_an_episode_is_counted_in_the_period_that_it_began_in(policies, tenfold, monkeypatch):
    replica = Replica(policies, tenfold, 1)
    handles = replica.open(count=3)
    monkeypatch.setattr(stats, "current_period", lambda: 100)
    replica.step(handles)
    monkeypatch.setattr(stats, "current_period", lambda: 105)
    replica.step(handles[:1], rewards=[3], episode_starts=[True])
    replica.call("close", CloseCall(handles[1:], rewards=[4, 9], episode_ends=[True, False]))
    digest = hashlib.sha256(tenfold.read_bytes()).hexdigest()
    assert replica.engine.get_stats("adder", 0).episodes == [
        stats.PeriodStats(100, 2, digest, begun=3, finished=2, abandoned=1, return_sum=7, return_squares=25),
        stats.PeriodStats(105, 2, digest, begun=1),
    ]
    assert len(replica.engine.get_stats("adder", 101).episodes) == 1


def test_only_the_latest_periods_are_kept(monkeypatch):
    monkeypatch.setattr(stats, "current_period", iter(range(10_000)).__next__)
    policy = stats.PolicyStats()
    for _ in range(10_000):
        policy.compared.current(1, "")
    assert [each.period for each in policy.compared.since(0)] == list(range(2800, 10_000))


def test_pinned_resumed_and_replayed_episodes_keep_their_version_and_are_not_counted(policies, tenfold):
    first, second = Replica(policies, tenfold, 0), Replica(policies, tenfold, 1)
    saved = first.step(first.open(), want_snapshots=True).snapshots
    pinned, resumed = second.open("adder@1"), second.open(snapshots=saved)
    replayed = second.open(snapshots=[GameSnapshot(7, version=1)])
    assert second.step(replayed, replay=True).versions == [1]
    assert second.step(pinned + resumed + replayed).versions == [1, 1, 1]
    assert second.step(pinned + resumed + replayed, episode_starts=[True] * 3).versions == [1, 2, 2]
    assert [(second.total("begun", number), second.total("finished", number)) for number in (1, 2)] == [(0, 0), (2, 0)]
    assert second.call("act", ActCall("adder", [("", np.ones((1, 2), np.float32))])).version == 1


def test_a_game_that_samples_avoids_a_candidate_that_cannot(policies, tmp_path):
    replica = Replica(policies, write_doubler(tmp_path / "2.onnx"), 1)
    assert replica.step(replica.open(sample=True) + replica.open()).versions == [1, 2]
    assert [replica.total("begun", number) for number in (1, 2)] == [0, 1]


def test_a_failure_counts_once_against_the_version_that_ran(policies, tmp_path):
    replica = Replica(policies, write_adder(tmp_path / "2.onnx", gain=1e30), 1)
    calls = [StepCall(replica.open(), [("", np.full((1, 2), seen, np.float32))]) for seen in (0, 1e30, 0, 0)]
    assert step_together(replica.engine, calls) == [0, PolicyFailed, 0, 0]
    assert [replica.total("failures", number) for number in (1, 2)] == [0, 1]
    assert replica.total("regressions", 2) == 1


def test_inputs_that_break_both_versions_are_no_regression_even_through_the_state(policies):
    replica = Replica(policies, policies / "adder.onnx", 1)
    handles = replica.open(count=2)
    replica.step(handles, seen=[[1e38], [1]])
    for _ in range(2):
        assert replica.step(handles, seen=[[3e38], [1]]).rows == (0,)
    assert [replica.total(field, 2) for field in ("failures", "regressions", "abandoned")] == [2, 0, 1]


@pytest.mark.parametrize(("seen", "regressions"), [([[3e38], [1]], 0), ([[3e38], [1e38]], 1)])
def test_a_candidate_regresses_by_failing_any_row_that_the_stable_version_answers(
    policies, tmp_path, seen, regressions
):
    replica = Replica(policies, write_adder(tmp_path / "2.onnx", gain=10), 1)
    handles = replica.open(count=2)
    replica.step(handles)
    assert isinstance(replica.step(handles, seen, rewards=[3e38, 0]), PolicyFailed)
    assert replica.total("regressions", 2) == regressions


def test_a_failed_input_is_tried_on_a_stable_version_with_other_state(policies, tmp_path):
    replica = Replica(policies, write_doubler(tmp_path / "2.onnx"), 1)
    assert isinstance(replica.step(replica.open(), seen=3e38), PolicyFailed)
    assert replica.total("regressions", 2) == 1


def test_a_candidate_fails_by_lacking_an_output_of_the_stable_version(policies, tmp_path):
    replica = Replica(policies, write_doubler(tmp_path / "2.onnx"), 1)
    for output, failures in (("typo", 0), ("value", 1)):
        assert isinstance(replica.step(replica.open(), outputs=[output]), BadInput)
        assert replica.total("failures", 2) == replica.total("regressions", 2) == failures


def test_stats_are_served_on_each_transport(stub):
    before = stub.GetStats(wire.GetStatsRequest(policy="tiers"))
    handles = open_games(stub, "tiers")
    step(stub, handles, [[1, 1]])
    stub.Close(wire.CloseRequest(handles=handles, rewards=[-3], episode_ends=[True]))
    after = stub.GetStats(wire.GetStatsRequest(policy="tiers"))
    assert (after.server_id, after.version, after.candidate) == (before.server_id, 10, 0)
    assert (
        sum(each.return_squares for each in after.episodes) - sum(each.return_squares for each in before.episodes) == 9
    )
    assert (
        'ask for "tiers"' in refusal("INVALID_ARGUMENT", stub.GetStats, wire.GetStatsRequest(policy="tiers@2")).message
    )
