"""The status page's chart of mean return by version."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

from playcall_server.engine.stats import PeriodStats
from playcall_server.monitoring.markup import tag

_WIDTH, _HEIGHT = 920, 210
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 880, 12, 184
# The seconds that a chart may cover, each with the seconds between its labels.
_SPANS = {60: 15, 120: 30, 300: 60, 900: 300, 1800: 300, 3600: 600}
_POINTS = 30


def return_chart(periods: Sequence[PeriodStats], now: int, roles: Mapping[int, str]) -> Element:
    """Some of the `periods` have finished episodes. `roles` gives the style of a version's line."""
    span = next((span for span in _SPANS if now - periods[0].period <= span), max(_SPANS))
    lines = _lines(periods, now, span // _POINTS)
    ticks = _ticks([mean for points in lines.values() for _, mean, _ in points])

    def x(age: float) -> float:
        return round(_RIGHT - min(age / span, 1) * (_RIGHT - _LEFT), 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (value - ticks[0]) / (ticks[-1] - ticks[0]) * (_BOTTOM - _TOP), 1)

    chart = tag("svg", viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label="Mean return by version over time")
    for tick in ticks:
        chart.append(tag("line", x1=_LEFT, x2=_RIGHT, y1=y(tick), y2=y(tick)))
        chart.append(tag("text", f"{tick:g}", x=_LEFT - 8, y=y(tick) + 4, text_anchor="end"))
    for ago in range(0, span + 1, _SPANS[span]):
        label = "now" if not ago else f"{ago} s ago" if ago % 60 else f"{ago // 60} min ago"
        chart.append(tag("text", label, x=x(ago), y=_HEIGHT - 6, text_anchor="middle"))
    for version, points in sorted(lines.items()):
        line = tag("g", class_=roles.get(version, "earlier"))
        line.append(tag("polyline", points=" ".join(f"{x(age)},{y(mean)}" for age, mean, _ in points)))
        for age, mean, partial in points:
            title = tag("title", f"version {version}: {mean:.4g}")
            line.append(tag("circle", title, cx=x(age), cy=y(mean), r=3, class_="partial" if partial else "whole"))
        age, mean, _ = points[-1]
        line.append(tag("text", f"@{version}", x=x(age) + 8, y=y(mean) + 4))
        chart.append(line)
    return chart


def _lines(periods: Sequence[PeriodStats], now: int, width: int) -> dict[int, list[tuple[float, float, bool]]]:
    """By version, each point's age, its mean, and whether some of its episodes are still running."""
    groups: dict[tuple[int, int], list[PeriodStats]] = defaultdict(list)
    for each in periods:
        groups[each.version, each.period // width].append(each)
    lines = defaultdict(list)
    for (version, index), group in groups.items():
        if finished := sum(each.finished for each in group):
            partial = any(each.begun > each.finished + each.abandoned for each in group)
            mean = sum(each.return_sum for each in group) / finished
            lines[version].append((max(0, now - (index + 0.5) * width), mean, partial))
    return lines


def _ticks(values: Sequence[float]) -> list[float]:
    """A few round numbers that cover the values."""
    low, high = min(values), max(values)
    least = max(high - low, max(abs(low), abs(high)) / 20, 1e-6 if low or high else 1) / 4
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor >= least)
    first = math.floor(low / step)
    return [step * index for index in range(first, max(math.ceil(high / step), first + 1) + 1)]
