"""Turns the replicas' statistics into the next move of a release. It does no I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from playcall.releasing.evidence import Evidence, Margin, Returns
from playcall.v1 import policy_service_pb2 as wire

DEFAULT_MARGIN, DEFAULT_EPISODE_TIMEOUT = "5%", 600
STAGE_EPISODES = 50
# Of each version. Smaller blocks would waste episodes, and larger ones would span more change.
_BLOCK_EPISODES = 5
# The fall in the share of episodes that finish which matters. Players leave a longer episode somewhat more often, so a
# narrower margin would reject candidates for surviving longer.
_COMPLETION_MARGIN = Margin(0.1, relative=False)


class Verdict(Enum):
    PROMOTE = "promote"
    ROLL_BACK = "roll back"


class PolicyFile(NamedTuple):
    version: int
    digest: str


@dataclass
class _Block:
    """Gathers one replica's episodes until there are enough of both versions to compare."""

    candidate: Returns = field(default_factory=Returns)
    stable: Returns = field(default_factory=Returns)

    def add(self, candidate: Returns, stable: Returns, evidence: Evidence) -> None:
        self.candidate += candidate
        self.stable += stable
        if min(self.candidate.count, self.stable.count) >= _BLOCK_EPISODES:
            evidence.add_block(self.candidate, self.stable)
            self.candidate = self.stable = Returns()


@dataclass
class _ReplicaProgress:
    next_period: int = 0
    """Those before it have been counted."""
    has_begun: bool = False
    """The candidate has played here."""
    share: float = 0.0
    share_since: int = 0
    returns: _Block = field(default_factory=_Block)
    completions: _Block = field(default_factory=_Block)


class CanaryAnalysis:
    """Compares two files. It ignores the episodes of any other file, even one that had the same version number.

    `observe` takes each replica's statistics, and `decide` then gives a verdict or raises `share`.
    """

    def __init__(
        self, stable: PolicyFile, candidate: PolicyFile, stages: Sequence[float], margin: Margin, episode_timeout: float
    ) -> None:
        self.files = [stable, candidate]
        self.stable, self.candidate = stable.version, candidate.version
        self.evidence = Evidence(margin)
        """The returns of the episodes that finished."""
        self.completion = Evidence(_COMPLETION_MARGIN)
        """The same test on a score of 1 for an episode that finished, and 0 for one that was abandoned or timed out."""
        self.share = stages[0]
        self._failure = ""
        self._stages = stages
        self._episode_timeout = episode_timeout
        self._stage_episodes = 0
        # By process, so that a restart is a new replica and its counts start from nothing.
        self._replicas: dict[str, _ReplicaProgress] = {}

    @property
    def abandoned(self) -> str:
        return f"{1 - self.completion.candidate.mean:.1%} against {1 - self.completion.stable.mean:.1%}"

    @property
    def fault(self) -> str:
        """Why the candidate must be rolled back, if it must."""
        if self._failure:
            return self._failure
        if self.completion.rejects:
            return f"more of its episodes are abandoned, {self.abandoned}"
        return "its return is lower" if self.evidence.rejects or self.evidence.is_clearly_lower else ""

    def next_period(self, server_id: str) -> int:
        return self._replicas[server_id].next_period if server_id in self._replicas else 0

    def is_playing(self, stats: wire.GetStatsResponse) -> bool:
        """Whether the replica gives its new episodes to these two files."""
        return self.files == [(stats.version, stats.digest), (stats.candidate, stats.candidate_digest)]

    def observe(self, stats: wire.GetStatsResponse) -> None:
        replica, candidate = self._replicas.setdefault(stats.server_id, _ReplicaProgress()), self.files[1]
        if {candidate, (self.candidate, "")} & {*zip(stats.faulty_versions, stats.faulty_digests, strict=True)}:
            self._failure = "a replica could not load its file"
        if any(each.regressions and (each.version, each.digest) == candidate for each in stats.episodes):
            self._failure = "its model failed on an input that the stable version can answer"
        if (share := stats.share if self.is_playing(stats) else 0.0) != replica.share:
            replica.share, replica.share_since = share, stats.period
        entries = (each for each in stats.episodes if each.begun and each.period >= replica.next_period)
        for period, group in groupby(entries, lambda each: each.period):
            by_file = {PolicyFile(each.version, each.digest): each for each in group}
            # In order, and only once all of a period's episodes have ended: the first to end are the shortest.
            compared = (by_file[file] for file in self.files if file in by_file)
            running = any(each.begun > each.finished + each.abandoned for each in compared)
            if period >= stats.period or (running and stats.period - period <= self._episode_timeout):
                break
            self._count(replica, period, by_file)

    def decide(self) -> Verdict | None:
        """With no verdict yet, it may raise `share`."""
        if self.fault:
            return Verdict.ROLL_BACK
        if self._stage_episodes < STAGE_EPISODES:
            return None
        if self.share >= self._stages[-1]:
            return Verdict.PROMOTE if self.evidence.accepts and self.completion.accepts else None
        if self.evidence.leans_to_accept and self.completion.leans_to_accept:
            self.set_share(min(stage for stage in self._stages if stage > self.share))
        return None

    def set_share(self, share: float) -> None:
        if share != self.share:
            self.share, self._stage_episodes = share, 0

    def _count(self, replica: _ReplicaProgress, period: int, by_file: dict[PolicyFile, wire.EpisodeStats]) -> None:
        replica.next_period = period + 1
        stable, candidate = (by_file.get(file) or wire.EpisodeStats() for file in self.files)
        if by_file.keys() - self.files:
            # Another file was playing, so the episodes gathered so far have no counterparts from their own time.
            replica.returns, replica.completions = _Block(), _Block()
            replica.has_begun = bool(candidate.begun and stable.begun)
        elif candidate.begun:
            replica.has_begun = True
        if not replica.has_begun:
            return
        replica.returns.add(_returns(candidate), _returns(stable), self.evidence)
        replica.completions.add(_completions(candidate), _completions(stable), self.completion)
        if replica.share == self.share and period >= replica.share_since:
            self._stage_episodes += candidate.finished


def _returns(episodes: wire.EpisodeStats) -> Returns:
    return Returns(episodes.finished, episodes.return_sum, episodes.return_squares)


def _completions(episodes: wire.EpisodeStats) -> Returns:
    return Returns(episodes.begun, episodes.finished, episodes.finished)
