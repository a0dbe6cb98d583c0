"""What the status page knows of one policy, and what in that needs attention."""

from collections import defaultdict
from copy import copy
from functools import cached_property

from playcall.drift.detection import Drift
from playcall.figures import counted
from playcall.releasing.evidence import Returns
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.engine.engine import Engine
from playcall_server.engine.policy import ServedPolicy
from playcall_server.engine.stats import PeriodStats, current_period
from playcall_server.engine.version import Version
from playcall_server.monitoring.comparison import Comparison, compare
from playcall_server.repository.policy_watcher import PolicyWatcher
from playcall_server.transport.responses import write_stats

HISTORY_SECONDS = 3600
# One call can fail for its input. A model that fails this often, with no step between, is at fault itself.
_FAILURES_IN_A_ROW = 3


class PolicyStatus:
    """It is made on the event loop, where it only takes references. The page's thread works out the rest."""

    def __init__(self, engine: Engine, watcher: PolicyWatcher, policy: ServedPolicy) -> None:
        self.name, self.policy, self.watcher = policy.name, policy, watcher
        self.now, self.stable, self.canary = current_period(), policy.current, policy.canary
        self._versions = [version for version in policy.versions if not version.retired or version is self.stable]
        since = self.now - HISTORY_SECONDS
        self._periods = policy.stats.compared.since(since) + policy.stats.uncompared.since(since)
        self._stats = engine.get_stats(policy.name, 0) if self.canary and not policy.withdrawn else None

    @cached_property
    def periods(self) -> list[PeriodStats]:
        """Of the latest file of each version, since a file that it replaced says nothing about it."""
        periods = sorted(map(copy, self._periods), key=lambda each: each.period)
        digests = {each.version: each.digest for each in periods} | {v.number: v.digest for v in self._versions}
        return [each for each in periods if digests[each.version] == each.digest]

    @cached_property
    def returns(self) -> dict[int, Returns]:
        returns: dict[int, Returns] = defaultdict(Returns)
        for each in self.periods:
            returns[each.version] += Returns(each.finished, each.return_sum, each.return_squares)
        return returns

    def failures(self, number: int) -> int:
        return sum(each.failures for each in self.periods if each.version == number)

    @cached_property
    def comparison(self) -> Comparison | None:
        return compare(wire.GetStatsResponse(**write_stats(self._stats))) if self._stats else None

    @cached_property
    def drift(self) -> list[tuple[Version, Drift]]:
        games = len(self.policy.games)
        return [(version, each) for version in self._versions if version.sample for each in version.sample.drift(games)]

    @cached_property
    def failing(self) -> list[Version]:
        """The versions that new episodes play, and whose model answers no call."""
        live = [self.stable, *([self.canary.version] if self.canary else [])]
        return [each for each in live if each.failures_in_a_row >= (_FAILURES_IN_A_ROW if each.stats.steps else 1)]

    @cached_property
    def problems(self) -> list[str]:
        """Sentences, the gravest first."""
        found = ["All its files were deleted: open games continue, and new ones are refused."] * self.policy.withdrawn
        for version in self.failing:
            calls = counted(version.failures_in_a_row, "call")
            found.append(f"The model of version {version.number} is failing: it has answered none of its last {calls}.")
        if self.canary and self.comparison and self.comparison.style == "bad":
            found.append(f"Version {self.canary.version.number} is the candidate. {self.comparison.sentence}")
        if self.drift:
            version, worst = self.drift[0]
            more = f" {len(self.drift) - 1:,} more drifted too." if len(self.drift) > 1 else ""
            found.append(f"An input of version {version.number} has drifted: {worst}{more}")
        return found

    @cached_property
    def roles(self) -> dict[int, str]:
        """The versions worth a row: the live ones, and then the others from the newest on."""
        release, canary = self.watcher.follower.release, self.canary
        roles = {self.stable.number: "stable"} | ({canary.version.number: "candidate"} if canary else {})
        others = {each.version: "earlier" for each in self.periods}
        if release:
            others |= dict.fromkeys(release.held(self.watcher.loader.files), "held")
            others |= dict.fromkeys(release.rejected, "rejected")
        others |= dict.fromkeys(self.policy.faulty_numbers, "faulty")
        return roles | {number: others[number] for number in sorted(others.keys() - roles.keys(), reverse=True)}
