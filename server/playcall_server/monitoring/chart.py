"""The status page's chart of mean return by version."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element

from playcall.figures import figure
from playcall.markup import tag
from playcall_server.engine.stats import PeriodStats

_HEIGHT, _TOP, _BOTTOM = 210, 12, 184
_SPANS = 60, 120, 240, 600, 1800, 3600
_POINTS = 30
_LINE_HEIGHT = 13


def return_chart(periods: Sequence[PeriodStats], now: int, roles: Mapping[int, str]) -> Element:
    """Some of the `periods` have finished episodes. `roles` gives the style of a version's line.

    Widths are percentages, so that the chart fits any screen while its text keeps its size.
    """
    span = next((span for span in _SPANS if now - periods[0].period <= span), _SPANS[-1])
    lines = _lines(periods, now, span // _POINTS)
    ticks = _ticks([mean for points in lines.values() for _, mean, _ in points])

    def x(age: float) -> str:
        return f"{100 - min(age / span, 1) * 100:.2f}%"

    def y(value: float) -> float:
        return round(_BOTTOM - (value - ticks[0]) / (ticks[-1] - ticks[0]) * (_BOTTOM - _TOP), 1)

    chart = tag("svg", height=_HEIGHT, role="img", aria_label="Mean return by version over time")
    for tick in ticks:
        chart.append(tag("line", x1=0, x2="100%", y1=y(tick), y2=y(tick)))
        chart.append(tag("text", figure(tick), x=-8, y=y(tick) + 4, text_anchor="end"))
    for ago in (span, span // 2, 0):
        label = "now" if not ago else f"{ago} s ago" if ago % 60 else f"{ago // 60} min ago"
        chart.append(tag("text", label, x=x(ago), y=_HEIGHT - 6, text_anchor="middle"))
    levels = _apart({version: y(points[-1][1]) for version, points in lines.items()})
    for version, points in sorted(lines.items()):
        line = tag("g", class_=roles[version])
        for (age, mean, _), (next_age, next_mean, _) in pairwise(points):
            line.append(tag("line", x1=x(age), y1=y(mean), x2=x(next_age), y2=y(next_mean)))
        for age, mean, partial in points:
            title = tag("title", f"version {version}: {figure(mean)}")
            line.append(tag("circle", title, cx=x(age), cy=y(mean), r=3, class_="partial" if partial else "whole"))
        line.append(tag("text", f"@{version}", x="100%", dx=10, y=levels[version] + 4))
        chart.append(line)
    return chart


def _apart(levels: Mapping[int, float]) -> dict[int, float]:
    """Moves labels down, and then up from the axis, until none covers another."""
    placed, lowest = {}, -math.inf
    for version in sorted(levels, key=levels.__getitem__):
        placed[version] = lowest = max(levels[version], lowest + _LINE_HEIGHT)
    highest = float(_BOTTOM + _LINE_HEIGHT)
    for version in reversed(placed):
        placed[version] = highest = min(placed[version], highest - _LINE_HEIGHT)
    return placed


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
