"""The status page: one replica at a glance, with no script and no outside asset."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from importlib.resources import files
from xml.etree.ElementTree import Element

from playcall.releasing.evidence import Returns
from playcall_server.engine.engine import Engine
from playcall_server.engine.policy import ServedPolicy
from playcall_server.engine.stats import PeriodStats, current_period
from playcall_server.monitoring.chart import return_chart
from playcall_server.monitoring.markup import Child, document, tag
from playcall_server.monitoring.rates import RecentRates
from playcall_server.monitoring.refusals import RefusalLog
from playcall_server.repository.policy_watcher import PolicyWatcher
from playcall_server.repository.watcher import Repository

_HISTORY_SECONDS = 3600
_OTHER_VERSIONS = 6
_MAX_FAULTS = 50
# Fewer episodes than this say too little about their spread.
_MIN_COMPARED = 10


class StatusPage:
    """Rendered on the HTTP server's threads, so it copies what the event loop may change."""

    def __init__(
        self,
        engine: Engine,
        loop: asyncio.AbstractEventLoop,
        repository: Repository,
        rates: RecentRates,
        refusals: RefusalLog,
    ) -> None:
        self._engine, self._repository, self._rates, self._refusals = engine, repository, rates, refusals
        self._loop = loop

    def render(self) -> bytes:
        head = tag(
            "head",
            tag("meta", charset="utf-8"),
            tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
            tag("meta", http_equiv="refresh", content=5),
            tag("title", "Playcall status"),
            tag("link", rel="icon", href="data:,"),
            tag("style", (files(__package__) / "status.css").read_text()),
        )
        watchers = sorted(self._repository.watchers, key=lambda watcher: watcher.name)
        policies = [self._policy(watcher, watcher.policy) for watcher in watchers if watcher.policy]
        body = tag("body", self._header(), self._faults(), *policies, self._recent_refusals())
        return document(tag("html", head, body, lang="en"))

    def _header(self) -> Element:
        if self._engine.draining:
            state = tag("span", "Draining", class_="bad")
        elif self._repository.has_served:
            state = tag("span", "Serving", class_="good")
        else:
            state = tag("span", f"No policy yet in {', '.join(map(str, self._repository.sources))}", class_="bad")
        note = tag(
            "span", f"This replica at {_clock(time.time())} UTC · ", tag("a", "metrics", href="metrics"), class_="faint"
        )
        return tag("header", tag("h1", "Playcall"), state, note)

    def _faults(self) -> Child:
        lines = [tag("p", fault) for fault in self._repository.faults[:_MAX_FAULTS]]
        return tag("section", tag("h2", "Files that failed to load", class_="bad"), *lines) if lines else None

    def _recent_refusals(self) -> Element:
        rows = [
            (_clock(each.time), each.code, each.peer, each.cause) for each in reversed(self._refusals.recent.copy())
        ]
        table = _table("refusals", ("UTC", "Status", "Caller", "Cause"), rows)
        return tag("section", tag("h2", "Recent refusals"), table if rows else tag("p", "None.", class_="faint"))

    def _policy(self, watcher: PolicyWatcher, policy: ServedPolicy) -> Element:
        now = current_period()

        async def recent_periods() -> list[PeriodStats]:
            # The episodes of a file that has been replaced say nothing about the one that has its number now.
            digests = {version.number: version.digest for version in policy.versions if not version.retired}
            recent = policy.stats.periods(now - _HISTORY_SECONDS)
            return [each for each in recent if digests.get(each.version, each.digest) == each.digest]

        periods = list(map(copy, asyncio.run_coroutine_threadsafe(recent_periods(), self._loop).result(10)))
        roles = _roles(watcher, policy, {each.version for each in periods})
        section = tag("section", tag("h2", policy.name), _summary(watcher, policy, periods), self._figures(policy))
        section.append(_versions(policy, roles, periods))
        if any(each.finished for each in periods):
            note = "Mean return, by when episodes began. A hollow point has episodes that are still running."
            section.extend([return_chart(periods, now, roles), tag("p", note, class_="faint")])
        return section

    def _figures(self, policy: ServedPolicy) -> Element:
        figures = {
            "Open games": f"{len(policy.games):,}",
            "Steps per second": f"{self._rates.steps_per_second(policy):,.0f}",
            "Steps waiting": f"{self._engine.queued_steps.get(policy.name, 0):,}",
            "Median latency": _latency(self._rates.latency_bound(policy, 0.5)),
            "99th percentile": _latency(self._rates.latency_bound(policy, 0.99)),
        }
        return tag("dl", *(tag("div", tag("dt", name), tag("dd", value)) for name, value in figures.items()))


def _roles(watcher: PolicyWatcher, policy: ServedPolicy, played: set[int]) -> dict[int, str]:
    """The versions worth a row."""
    release, canary = watcher.follower.release, policy.canary
    roles = {policy.current.number: "stable"} | ({canary.version.number: "candidate"} if canary else {})
    others = dict.fromkeys(played, "earlier")
    if release:
        others |= dict.fromkeys(release.held(watcher.loader.files), "held")
        others |= dict.fromkeys(release.rejected, "rejected")
    others |= dict.fromkeys(policy.faulty_numbers, "faulty")
    latest = sorted(others.keys() - roles.keys(), reverse=True)[:_OTHER_VERSIONS]
    return roles | {number: others[number] for number in latest}


def _summary(watcher: PolicyWatcher, policy: ServedPolicy, periods: Sequence[PeriodStats]) -> Element:
    stable, canary = policy.current.number, policy.canary
    if policy.withdrawn:
        return tag("p", "All its files were deleted: open games continue, and new ones are refused.", class_="bad")
    if not canary:
        rule = "New versions are held." if watcher.follower.release else "A higher version goes live by itself."
        return tag("p", f"New episodes play version {stable}. {rule}")
    number = canary.version.number
    opening = f"Version {number} plays {canary.share * 100:g}% of new episodes. "
    if failures := sum(each.failures for each in periods if each.version == number):
        return tag("p", opening, tag("strong", f"Its model has failed {failures:,} times.", class_="bad"))
    # Only periods whose episodes have all ended, since the first to end are the shortest.
    running = {each.period for each in periods if each.begun > each.finished + each.abandoned}
    first = next((each.period for each in periods if each.version == number), math.inf)
    returns = _returns(each for each in periods if each.period >= first and each.period not in running)
    new, old = returns[number], returns[stable]
    if min(new.count, old.count) < _MIN_COMPARED:
        return tag("p", opening, "Too few have ended to compare it.")
    difference, error = new.mean - old.mean, 2 * math.sqrt(new.variance / new.count + old.variance / old.count)
    words, style = (
        ("level with", "")
        if abs(difference) <= error
        else ("ahead of", "good")
        if difference > 0
        else ("behind", "bad")
    )
    verdict = f"Its return is {words} version {stable}'s: {difference:+.4g} ± {error:.2g}."
    return tag("p", opening, tag("strong", verdict, class_=style))


def _versions(policy: ServedPolicy, roles: dict[int, str], periods: Sequence[PeriodStats]) -> Element:
    canary, returns, stats = policy.canary, _returns(periods), policy.stats.versions.copy()
    shares = {"candidate": canary.share, "stable": 1 - canary.share} if canary else {"stable": 1}
    rows = [
        (
            tag("span", tag("span", "● ", class_=role), str(number)),
            role,
            f"{shares[role] * 100:g}%" if role in shares else "",
            f"{returns[number].count:,}",
            f"{returns[number].mean:.4g}" if returns[number].count else "",
            f"{stats[number].failures if number in stats else 0:,}",
        )
        for number, role in roles.items()
    ]
    return _table(
        "versions", ("Version", "Role", "Share", "Episodes, last hour", "Mean return", "Model failures"), rows
    )


def _returns(periods: Iterable[PeriodStats]) -> dict[int, Returns]:
    returns: dict[int, Returns] = defaultdict(Returns)
    for each in periods:
        returns[each.version] += Returns(each.finished, each.return_sum, each.return_squares)
    return returns


def _table(style: str, headings: Sequence[str], rows: Iterable[Sequence[Child]]) -> Element:
    body = [tag("tr", *(tag("td", cell) for cell in row)) for row in rows]
    return tag("table", tag("tr", *(tag("th", heading) for heading in headings)), *body, class_=style)


def _latency(bound: float | None) -> str:
    return "none" if bound is None else "very slow" if math.isinf(bound) else f"≤ {bound * 1000:g} ms"


def _clock(moment: float) -> str:
    return time.strftime("%H:%M:%S", time.gmtime(moment))
