"""What `playcall release auto` concludes from the replicas' statistics."""

import pytest

from playcall.releasing.analysis import CanaryAnalysis, PolicyFile, Verdict
from playcall.releasing.evidence import Evidence, Margin, Returns
from playcall.v1 import policy_service_pb2 as wire
from tests.releasing.simulation import KINDS, STAGES, UNDECIDABLE_KINDS, outcomes, rates


@pytest.mark.parametrize("worse", [False, True], ids=["equal", "worse"])
@pytest.mark.parametrize("kind", KINDS)
def test_few_verdicts_are_wrong_and_most_come_within_the_documented_episodes(kind, worse):
    wrong, in_time = rates(KINDS[kind], worse, releases=100)
    assert wrong <= 0.05 and in_time >= 0.9


@pytest.mark.parametrize("kind", UNDECIDABLE_KINDS)
def test_with_no_evidence_a_candidate_stays_at_the_first_stage_unless_it_is_clearly_worse(kind):
    assert outcomes(UNDECIDABLE_KINDS[kind], worse=False, releases=10) == {(None, STAGES[0]): 10}
    assert outcomes(UNDECIDABLE_KINDS[kind], worse=True, releases=10) == {(Verdict.ROLL_BACK, STAGES[0]): 10}


def constant(count, value):
    return Returns(count, count * value, count * value**2)


def test_a_change_of_players_between_stages_is_not_blamed_on_the_candidate():
    evidence = Evidence(Margin.parse("1"))
    evidence.add_block(constant(50, 100), constant(950, 100))
    evidence.add_block(constant(500, 10), constant(500, 10))
    assert evidence.candidate.mean < evidence.stable.mean - 40
    assert evidence.difference == 0 and not evidence.rejects


def analysis(margin="5%"):
    return CanaryAnalysis(PolicyFile(1, "a"), PolicyFile(2, "b"), (0.1, 0.5), Margin.parse(margin), episode_timeout=60)


def episodes(period, version, digest, value, *, running=0, **fields):
    """A hundred that finished with the same return, beside any others."""
    return wire.EpisodeStats(
        period=period,
        version=version,
        digest=digest,
        begun=100 + running + fields.get("abandoned", 0),
        finished=100,
        return_sum=100 * value,
        return_squares=100 * value**2,
        **fields,
    )


def report(now, periods, *, value=10, stable_value=10, share=0.1, digests="ab", **candidate):
    """`digests` are those of the files that played in the periods."""
    entries = [
        each
        for period in periods
        for each in (episodes(period, 1, digests[0], stable_value), episodes(period, 2, digests[1], value, **candidate))
    ]
    files = {"version": 1, "digest": "a", "candidate": 2, "candidate_digest": "b"}
    return wire.GetStatsResponse(server_id="a", period=now, share=share, episodes=entries, **files)


def release(judge, **fields):
    """The verdict and the share after ten periods of such episodes."""
    for now in range(10):
        judge.observe(report(now, range(now), share=judge.share, **fields))
        if verdict := judge.decide():
            break
    return verdict, judge.share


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
    assert judge.abandoned == "1.0% against 0.0%"


def test_even_a_better_candidate_plays_episodes_at_every_stage():
    judge, moves = analysis(), []
    for now, share in ((1, 0.1), (2, 0.1), (3, 0.1), (4, 0.5), (5, 0.5)):
        judge.observe(report(now, range(now), value=20, share=share))
        moves.append((judge.decide(), judge.share))
    assert moves == [(None, 0.1), (None, 0.5), (None, 0.5), (None, 0.5), (Verdict.PROMOTE, 0.5)]


@pytest.mark.parametrize("margin", ["5%", "1e-9", "1000"])
@pytest.mark.parametrize("stable_value", [0, 10, -10])
def test_a_clear_difference_decides_whatever_the_margin(margin, stable_value):
    lower, higher = ({"stable_value": stable_value, "value": stable_value + change} for change in (-100, 100))
    assert release(analysis(margin), **lower) == (Verdict.ROLL_BACK, 0.1)
    assert release(analysis(margin), **higher) == (Verdict.PROMOTE, 0.5)


def test_a_difference_of_rounding_is_not_a_lower_return():
    assert release(analysis(), stable_value=0.1, value=0.1 - 1e-8) == (Verdict.PROMOTE, 0.5)


def test_a_higher_return_does_not_excuse_many_abandoned_episodes_and_a_few_do_no_harm():
    judge = analysis()
    assert release(judge, value=20, abandoned=150) == (Verdict.ROLL_BACK, 0.1)
    assert judge.fault == "more of its episodes are abandoned, 60.0% against 0.0%"
    assert release(analysis(), abandoned=2) == (Verdict.PROMOTE, 0.5)


def test_episodes_that_never_end_count_as_abandoned():
    (judge := analysis()).observe(report(100, [5], running=150))
    assert judge.decide() == Verdict.ROLL_BACK


@pytest.mark.parametrize("digests", ["ax", "xb"], ids=["candidate", "stable"])
@pytest.mark.parametrize("value", [1, 20])
def test_the_episodes_of_a_replaced_file_are_no_evidence(digests, value):
    judge = analysis()
    assert release(judge, value=value, digests=digests) == (None, 0.1)
    judge.observe(report(11, [10]))
    assert (judge.evidence.candidate.count, judge.evidence.difference) == (100, 0)


def test_only_a_failure_of_this_file_that_the_stable_version_does_not_share_rolls_back():
    assert release(analysis(), failures=1)[0] == Verdict.PROMOTE
    assert release(analysis(), failures=1, regressions=1, digests="ax")[0] is None
    assert release(analysis(), failures=1, regressions=1)[0] == Verdict.ROLL_BACK


@pytest.mark.parametrize(("digest", "verdict"), [("b", Verdict.ROLL_BACK), ("", Verdict.ROLL_BACK), ("x", None)])
def test_a_file_that_does_not_load_is_rolled_back_with_no_episode_but_its_replacement_is_not(digest, verdict):
    (judge := analysis()).observe(wire.GetStatsResponse(faulty_versions=[2], faulty_digests=[digest]))
    assert judge.decide() == verdict
