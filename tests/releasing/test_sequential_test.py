"""What `playcall release auto` concludes from the replicas' statistics."""

import pytest

from playcall.releasing.analysis import CanaryAnalysis, Verdict
from playcall.releasing.evidence import Evidence, Margin, Returns
from playcall.v1 import policy_service_pb2 as wire
from tests.releasing.simulation import KINDS, rates


@pytest.mark.parametrize("worse", [False, True], ids=["equal", "worse"])
@pytest.mark.parametrize("kind", KINDS)
def test_few_verdicts_are_wrong_and_most_come_within_the_documented_episodes(kind, worse):
    wrong, in_time = rates(KINDS[kind], worse, releases=100)
    assert wrong <= 0.05 and in_time >= 0.9


def constant(count, value):
    return Returns(count, count * value, count * value**2)


def test_a_change_of_players_between_stages_is_not_blamed_on_the_candidate():
    evidence = Evidence(Margin.parse("1"))
    evidence.add_block(constant(50, 100), constant(950, 100))
    evidence.add_block(constant(500, 10), constant(500, 10))
    assert evidence.candidate.mean < evidence.stable.mean - 40
    assert evidence.difference == 0 and not evidence.rejects


def analysis():
    return CanaryAnalysis(1, 2, (0.1, 0.5), Margin.parse("5%"), episode_timeout=60)


def report(now, periods, *, value=10, running=0, share=0.1, **fields):
    """In each period, both versions finished 100 episodes. Those of version 1 earned 10."""
    episodes = [
        wire.EpisodeStats(
            period=period,
            version=version,
            begun=100 + running,
            finished=100,
            return_sum=100 * each,
            return_squares=100 * each**2,
        )
        for period in periods
        for version, each in ((1, 10), (2, value))
    ]
    return wire.GetStatsResponse(server_id="a", period=now, candidate=2, share=share, episodes=episodes, **fields)


def test_a_period_counts_once_and_only_when_its_episodes_have_ended_or_timed_out():
    judge = analysis()
    for stats, counted in (
        (report(5, [5]), 0),
        (report(65, [5], running=1), 0),
        (report(66, [5], running=1), 100),
        (report(67, [5]), 100),
    ):
        judge.observe(stats)
        assert judge.evidence.candidate.count == counted
    assert judge.unfinished == {1: 1, 2: 1}


def test_even_a_better_candidate_plays_episodes_at_every_stage():
    judge, moves = analysis(), []
    for now, share in ((1, 0.1), (2, 0.1), (3, 0.1), (4, 0.5), (5, 0.5)):
        judge.observe(report(now, range(now), value=20, share=share))
        moves.append((judge.decide(), judge.share))
    assert moves == [(None, 0.1), (None, 0.5), (None, 0.5), (None, 0.5), (Verdict.PROMOTE, 0.5)]


def test_a_file_that_does_not_load_is_rolled_back_with_no_episode():
    (judge := analysis()).observe(report(1, [], faulty_versions=[2]))
    assert judge.decide() == Verdict.ROLL_BACK
