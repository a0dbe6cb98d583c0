"""One policy's section of the status page."""

import math
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from playcall.figures import counted, figure
from playcall.markup import Child, table, tag
from playcall_server.engine.engine import Engine
from playcall_server.monitoring.chart import return_chart
from playcall_server.monitoring.policy_status import PolicyStatus
from playcall_server.monitoring.rates import RecentRates

_MOST_VERSIONS, _MOST_DRIFTED = 8, 10
_CHART_NOTE = "Mean return, by when episodes began. A hollow point has episodes that are still running."


def policy_card(status: PolicyStatus, engine: Engine, rates: RecentRates) -> Element:
    roles = dict(list(status.roles.items())[:_MOST_VERSIONS])
    card = tag("section", tag("h2", status.name), _summary(status, engine), *_drift(status), class_="policy")
    card.extend([_figures(status, engine, rates), _versions(status, roles)])
    card.extend(left_out(len(status.roles) - len(roles), "older version"))
    if periods := [each for each in status.periods if each.version in roles and each.finished]:
        begun = [each for each in status.periods if each.version in roles and each.period >= periods[0].period]
        card.extend([return_chart(begun, status.now, roles), tag("p", _CHART_NOTE, class_="faint")])
    return card


def left_out(count: int, noun: str) -> Iterator[Element]:
    """The mark under a list that was cut."""
    if count > 0:
        yield tag("p", f"Not shown: {counted(count, noun)}.", class_="faint")


def _summary(status: PolicyStatus, engine: Engine) -> Element:
    if status.policy.withdrawn:
        return tag("p", status.problems[0], class_="bad")
    if engine.draining:
        return tag("p", "This replica takes no new games, and its open ones are moving to other replicas.")
    if not (status.canary and status.comparison):
        rule = "New versions are held." if status.watcher.follower.release else "A higher version goes live by itself."
        return tag("p", f"New episodes play version {status.stable.number}. {rule}")
    opening = f"Version {status.canary.version.number} plays {status.canary.share * 100:g}% of new episodes. "
    return tag("p", opening, tag("strong", status.comparison.sentence, class_=status.comparison.style))


def _drift(status: PolicyStatus) -> Iterator[Element]:
    if status.drift:
        lines = [tag("li", f"Version {version.number}: {drift}") for version, drift in status.drift[:_MOST_DRIFTED]]
        yield tag("ul", *lines, class_="bad drift")
        yield from left_out(len(status.drift) - len(lines), "more drifted input")


def _figures(status: PolicyStatus, engine: Engine, rates: RecentRates) -> Element:
    policy = status.policy
    figures = {
        "Open games": f"{len(policy.games):,}",
        "Steps per second": f"{rates.steps_per_second(policy):,.0f}",
        "Steps waiting": f"{engine.queued_steps.get(policy.name, 0):,}",
        "Median latency": _latency(rates.latency_bound(policy, 0.5)),
        "99th percentile": _latency(rates.latency_bound(policy, 0.99)),
    }
    return tag("dl", *(tag("div", tag("dt", name), tag("dd", value)) for name, value in figures.items()))


def _versions(status: PolicyStatus, roles: dict[int, str]) -> Element:
    canary, returns = status.canary, status.returns
    shares = {"candidate": canary.share, "stable": 1 - canary.share} if canary else {"stable": 1}
    rows: list[tuple[Child, ...]] = [
        (
            tag("span", tag("span", "● ", class_=role), str(number)),
            role,
            f"{shares[role] * 100:g}%" if role in shares else "",
            f"{returns[number].count:,}",
            figure(returns[number].mean) if returns[number].count else "",
            tag("span", f"{status.failures(number):,}", class_="bad" if status.failures(number) else ""),
        )
        for number, role in roles.items()
    ]
    headings = "Version", "Role", "Share", "Episodes, last hour", "Mean return", "Model failures"
    return table("versions blocks", headings, rows)


def _latency(bound: float | None) -> str:
    return "none" if bound is None else "very slow" if math.isinf(bound) else f"≤ {bound * 1000:g} ms"
