"""Says how a candidate compares with the stable version, by the test that `playcall release auto` runs."""

import time
from dataclasses import dataclass

from playcall.figures import counted, figure
from playcall.releasing.analysis import DEFAULT_EPISODE_TIMEOUT, DEFAULT_MARGIN, CanaryAnalysis, PolicyFile
from playcall.releasing.evidence import Margin
from playcall.v1 import policy_service_pb2 as wire


@dataclass(frozen=True)
class Comparison:
    sentence: str
    style: str = ""
    """Either "good" or "bad", once the evidence is clear."""


def compare(stats: wire.GetStatsResponse) -> Comparison:
    files = PolicyFile(stats.version, stats.digest), PolicyFile(stats.candidate, stats.candidate_digest)
    analysis = CanaryAnalysis(*files, [stats.share], Margin.parse(DEFAULT_MARGIN), DEFAULT_EPISODE_TIMEOUT)
    analysis.observe(stats)
    evidence, stable = analysis.evidence, f"version {stats.version}"
    difference = f"{figure(evidence.difference, signed=True)} ± {figure(evidence.standard_error, 2)}"
    measured = f"{difference}, over {counted(evidence.candidate.count, 'episode')}"
    if analysis.fault:
        figures = f" Its return against {stable}'s is {measured}." if evidence.candidate.count else ""
        return Comparison(f"It should be rolled back, because {analysis.fault}.{figures}", "bad")
    if not evidence.candidate.count:
        return Comparison(_why_none_is_compared(stats, analysis))
    if evidence.is_all_zero:
        return Comparison("Every return is 0, so there is nothing to compare.")
    if evidence.accepts and analysis.completion.accepts:
        words = "ahead of" if evidence.is_clearly_higher else "no worse than"
        return Comparison(f"Its return is {words} {stable}'s: {measured}.", "good")
    return Comparison(f"The test is undecided. So far its return against {stable}'s is {measured}.")


def _why_none_is_compared(stats: wire.GetStatsResponse, analysis: CanaryAnalysis) -> str:
    waiting = [
        each
        for each in stats.episodes
        if each.period >= analysis.next_period(stats.server_id) and (each.version, each.digest) in analysis.files
    ]
    running = next((each for each in waiting if each.begun > each.finished + each.abandoned), None)
    if running and any(each.finished for each in waiting):
        began = time.strftime("%H:%M:%S", time.gmtime(running.period))
        return f"The comparison waits for an episode that began at {began}, since the first to end are the shortest."
    if any(each.finished for each in waiting):
        return "The episodes that have just ended will be compared in a moment."
    return "The comparison waits for more episodes of both versions. Pinned and restored games do not count in it."
