"""Turns the replicas' statistics into the next move of a release. It does no I/O."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import groupby

from playcall.releasing.evidence import Evidence, Margin, Returns
from playcall.v1 import policy_service_pb2 as wire

STAGE_EPISODES = 50
# Of each version. Smaller blocks would waste episodes, and larger ones would span more change.
_BLOCK_EPISODES = 5


class Verdict(Enum):
    PROMOTE = "promote"
    ROLL_BACK = "roll back"


@dataclass
class _ReplicaProgress:
    next_period: int = 0
    """Those before it have been counted."""
    has_begun: bool = False
    """The candidate has played here."""
    share: float = 0.0
    share_since: int = 0
    candidate: Returns = field(default_factory=Returns)
    stable: Returns = field(default_factory=Returns)


class CanaryAnalysis:
    def __init__(
        self, stable: int, candidate: int, stages: Sequence[float], margin: Margin, episode_timeout: float
    ) -> None:
        self.stable, self.candidate = stable, candidate
        self.evidence = Evidence(margin)
        self.share = stages[0]
        self.failure = ""
        self.unfinished = {stable: 0, candidate: 0}
        """Episodes that were abandoned or timed out, and so have no return."""
        self._stages = stages
        self._episode_timeout = episode_timeout
        self._stage_episodes = 0
        # By process, so that a restart is a new replica and its counts start from nothing.
        self._replicas: dict[str, _ReplicaProgress] = {}

    def next_period(self, server_id: str) -> int:
        return self._replicas[server_id].next_period if server_id in self._replicas else 0

    def observe(self, stats: wire.GetStatsResponse) -> None:
        replica = self._replicas.setdefault(stats.server_id, _ReplicaProgress())
        if self.candidate in stats.faulty_versions:
            self.failure = "a replica could not load its file"
        if any(each.failures for each in stats.episodes if each.version == self.candidate):
            self.failure = "its model failed"
        if (share := stats.share if stats.candidate == self.candidate else 0.0) != replica.share:
            replica.share, replica.share_since = share, stats.period
        entries = (each for each in stats.episodes if each.version in self.unfinished)
        for period, group in groupby(
            (each for each in entries if each.period >= replica.next_period), lambda each: each.period
        ):
            # In order, and only once all of a period's episodes have ended: the first to end are the shortest.
            episodes = list(group)
            running = any(each.begun > each.finished + each.abandoned for each in episodes)
            if period >= stats.period or (running and stats.period - period <= self._episode_timeout):
                break
            self._count(replica, period, episodes)

    def decide(self) -> Verdict | None:
        """With no verdict yet, it may raise `share`."""
        if self.failure or self.evidence.rejects:
            return Verdict.ROLL_BACK
        if self._stage_episodes < STAGE_EPISODES:
            return None
        if self.share >= self._stages[-1]:
            return Verdict.PROMOTE if self.evidence.accepts else None
        if self.evidence.log_ratio >= 0:
            self.set_share(min(stage for stage in self._stages if stage > self.share))
        return None

    def set_share(self, share: float) -> None:
        if share != self.share:
            self.share, self._stage_episodes = share, 0

    def _count(self, replica: _ReplicaProgress, period: int, episodes: Iterable[wire.EpisodeStats]) -> None:
        by_version = {each.version: each for each in episodes}
        replica.next_period = period + 1
        replica.has_begun |= self.candidate in by_version
        if not replica.has_begun:
            return
        for version, each in by_version.items():
            self.unfinished[version] += each.begun - each.finished
            returns = Returns(each.finished, each.return_sum, each.return_squares)
            if version == self.stable:
                replica.stable += returns
            else:
                replica.candidate += returns
                if replica.share == self.share and period >= replica.share_since:
                    self._stage_episodes += each.finished
        if min(replica.candidate.count, replica.stable.count) >= _BLOCK_EPISODES:
            self.evidence.add_block(replica.candidate, replica.stable)
            replica.candidate = replica.stable = Returns()
