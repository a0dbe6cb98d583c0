"""The status page: one replica at a glance, with no script and no outside asset."""

import asyncio
import socket
import time
from collections.abc import Iterator, Sequence
from importlib.resources import files
from urllib.parse import quote
from xml.etree.ElementTree import Element

from playcall.figures import counted, figure
from playcall.markup import Child, document, head, table, tag
from playcall_server.engine.engine import Engine
from playcall_server.monitoring.policy_card import left_out, policy_card
from playcall_server.monitoring.policy_status import PolicyStatus
from playcall_server.monitoring.rates import RecentRates
from playcall_server.monitoring.refusals import RefusalLog
from playcall_server.repository.watcher import Repository

_STUCK_SECONDS = 3
_MOST_PROBLEMS, _MOST_CARDS, _MOST_REFUSALS = 20, 3, 12


class StatusPage:
    """It is rendered on the HTTP server's threads. What needs attention comes first."""

    def __init__(
        self,
        engine: Engine,
        loop: asyncio.AbstractEventLoop,
        repository: Repository,
        rates: RecentRates,
        refusals: RefusalLog,
        address: str,
    ) -> None:
        self._engine, self._repository, self._rates, self._refusals = engine, repository, rates, refusals
        self._loop, self._replica = loop, f"{socket.gethostname()} ({address})"

    def render(self, chosen: str | None) -> bytes:
        """`chosen` names the one policy to show in full."""
        reading = asyncio.run_coroutine_threadsafe(self._read_policies(), self._loop)
        try:
            policies = reading.result(_STUCK_SECONDS)
        except TimeoutError:
            reading.cancel()
            return self._page(f"Stuck: it has answered no call for {_STUCK_SECONDS} s", "bad")
        # Those with a problem, and then those in a release.
        policies.sort(key=lambda each: (not each.problems, not each.canary, each.name))
        faults = self._repository.faults
        shown = [each for each in policies if each.name == chosen]
        if not shown:
            shown = [each for each in policies if len(policies) <= _MOST_CARDS or each.problems or each.canary]
        cards = [policy_card(each, self._engine, self._rates) for each in shown[:_MOST_CARDS]]
        overview = [self._overview(policies)] if len(policies) > len(cards) else []
        sections = [*cards, *overview] if chosen else [*overview, *cards]
        return self._page(*self._state(policies, faults), *_attention(policies, faults), *sections, self._refused())

    async def _read_policies(self) -> list[PolicyStatus]:
        watchers = self._repository.watchers
        return [PolicyStatus(self._engine, watcher, watcher.policy) for watcher in watchers if watcher.policy]

    def _page(self, state: str, style: str, *sections: Element) -> bytes:
        now = f"{_clock(time.time())} UTC"
        header = tag(
            "header",
            tag("h1", tag("a", "Playcall", href="./")),
            tag("span", state, class_=f"state {style}"),
            # The style sheet shows this in the state's place if no newer page arrives.
            tag("span", f"No answer since {now}", class_="stale bad"),
            tag("span", f"{self._replica} at {now} · ", tag("a", "metrics", href="metrics"), class_="faint"),
        )
        css, reload = (files(__package__) / "status.css").read_text(), tag("meta", http_equiv="refresh", content=5)
        top = head(f"Playcall on {self._replica}", css, reload)
        return document(tag("html", top, tag("body", header, *sections), lang="en"))

    def _state(self, policies: Sequence[PolicyStatus], faults: Sequence[str]) -> tuple[str, str]:
        sources = ", ".join(map(str, self._repository.sources))
        if self._engine.draining:
            return "Draining", "bad"
        if not self._repository.has_served:
            return f"No policy yet in {sources}", "bad"
        if all(each.policy.withdrawn for each in policies):
            return f"No policy is left in {sources}", "bad"
        if failing := [each for each in policies if each.failing]:
            return f"Failing: {failing[0].name}{f' and {len(failing) - 1:,} more' * (len(failing) > 1)}", "bad"
        problems = len(faults) + sum(len(each.problems) for each in policies)
        return (f"Serving, with {counted(problems, 'problem')}", "warning") if problems else ("Serving", "good")

    def _overview(self, policies: Sequence[PolicyStatus]) -> Element:
        rows: list[tuple[Child, ...]] = []
        for each in policies:
            returns = each.returns[each.stable.number]
            candidate = f", trying {each.canary.version.number}" if each.canary else ""
            load = f"{len(each.policy.games):,}", f"{self._rates.steps_per_second(each.policy):,.0f}"
            mean = figure(returns.mean) if returns.count else ""
            rows.append((_link(each), f"{each.stable.number}{candidate}", *load, mean))
        headings = "Policy", "Version", "Open games", "Steps per second", "Mean return"
        return tag("section", tag("h2", "Policies"), table("overview", headings, rows))

    def _refused(self) -> Element:
        refusals = self._refusals.recent()
        rows = [
            (_clock(each.time), f"{each.calls:,}", each.code, each.peer, each.cause)
            for each in refusals[:_MOST_REFUSALS]
        ]
        others = self._refusals.total - sum(each.calls for each in refusals[:_MOST_REFUSALS])
        listed = table("refusals blocks", ("Last, UTC", "Calls", "Status", "Last caller", "Cause"), rows)
        content = [listed, *left_out(others, "other refusal")] if rows else [tag("p", "None.", class_="faint")]
        return tag("section", tag("h2", "Refused calls"), *content)


def _attention(policies: Sequence[PolicyStatus], faults: Sequence[str]) -> Iterator[Element]:
    lines = [tag("li", _link(each), ": ", problem) for each in policies for problem in each.problems]
    lines += [tag("li", fault) for fault in faults]
    if lines:
        listed, cut = tag("ul", *lines[:_MOST_PROBLEMS]), left_out(len(lines) - _MOST_PROBLEMS, "more problem")
        yield tag("section", tag("h2", "Needs attention", class_="bad"), listed, *cut, class_="attention")


def _link(status: PolicyStatus) -> Element:
    address = f"?policy={quote(status.name, safe='', errors='replace')}"
    return tag("a", status.name, href=address, class_="bad" if status.problems else "")


def _clock(moment: float) -> str:
    return time.strftime("%H:%M:%S", time.gmtime(moment))
