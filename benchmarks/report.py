"""Writes the findings into docs/performance.md, and draws its chart. Run it as `python -m benchmarks.report`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks import findings
from benchmarks.serving.workloads import WORKLOADS, Workload
from benchmarks.tables import DOCS, write_table
from benchmarks.training.cases import CASES, Case

_PAGE = "performance.md"
_SERVERS = "Playcall", "Triton", "Plain grpcio"
_TRAINERS = "Playcall", "Stable-Baselines3"
_COLOURS = {"Playcall": "#2a6fdb", "Triton": "#5f9e3a", "Plain grpcio": "#a0a6b0", "Stable-Baselines3": "#e08a2e"}

Row = tuple[str, ...]


def spread(values: Sequence[float], form: str = ",.0f") -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """Round by round, since neighbours in time had the most alike machine."""
    return median(our / their for our, their in zip(ours, theirs, strict=True))


def verdict(measured: float, target: float | None, form: str) -> str:
    if target is None:
        return f"{measured:{form}}"
    return (
        f"**{measured:{form}}** ({target:{form}})"
        if measured >= target
        else f"{measured:{form}}, missed ({target:{form}})"
    )


def serving_row(work: Workload, found: dict[str, Any]) -> Row:
    ours, theirs = found["Playcall"], found["Triton"]
    if work.by_latency:
        cells = [spread(found[name]["median_ms"], ".2f") + " ms" for name in _SERVERS]
        times = ratio(theirs["median_ms"], ours["median_ms"])
    else:
        cells = [spread(found[name]["steps_per_second"]) for name in _SERVERS]
        times = ratio(ours["steps_per_second"], theirs["steps_per_second"])
    share = ""
    if "limit" in found:
        share = verdict(ratio(ours["steps_per_second"], found["limit"]), work.share_of_limit, ".0%")
        share += f" of {median(found['limit']):,.0f}"
    return _title(work), *cells, verdict(times, work.times_triton, ".2f"), share


def idle_rows(found: dict[str, Any]) -> Iterator[Row]:
    if found:
        yield "CPU", f"{found['percent_of_a_core']:.1f}% of a core", "1%"
        yield "Memory", f"{found['megabytes']:.0f} MB", "120 MB"
        yield "Start", spread(found["start_seconds"], ".2f") + " s", "1 s"


def training_row(case: Case, found: dict[str, Any]) -> Row:
    rates = [found[side] for side in _TRAINERS]
    return case.title, *map(spread, rates), verdict(ratio(*rates), case.times, ".2f")


def race_row(case: Case, found: dict[str, Any]) -> Row:
    def cell(runs: list[dict[str, Any]]) -> str:
        return ", ".join(f"{run['seconds']:.0f}" if run["best"] >= case.score else "not reached" for run in runs)

    return case.title, f"{case.score:g}", *(cell(found[side]) for side in _TRAINERS)


def write_tables(found: dict[str, Any]) -> None:
    serving = [(WORKLOADS[name], each) for name, each in found["serving"].items()]
    columns = "Steps per second", *_SERVERS, "Times Triton (target)", "Share of the limit (target)"
    write_table(_PAGE, columns, [serving_row(*each) for each in serving])
    costs = [
        (_title(work), *(f"{median(each[name]['server_microseconds']):,.1f}" for name in _SERVERS))
        for work, each in serving
    ]
    write_table(_PAGE, ("Server CPU per step, µs", *_SERVERS), costs)
    held = [
        (*name.split(), f"{each['games']:,}", f"{each['p99_ms']:.1f} ms") for name, each in found["capacity"].items()
    ]
    write_table(_PAGE, ("Model", "Games per call", "Games held at 60 Hz", "99th percentile"), held)
    growth = [
        (f"{int(games):,}", spread(each["server_microseconds"], ".1f"), f"{each['megabytes']:.0f}")
        for games, each in found["growth"].items()
    ]
    write_table(_PAGE, ("Open games", "Server CPU per step, µs", "Memory, MB"), growth)
    write_table(_PAGE, ("Idle server", "Measured", "Target, at most"), idle_rows(found["idle"]))
    speeds = [training_row(CASES[name], each) for name, each in found["training"].items()]
    write_table(_PAGE, ("Training steps per second", *_TRAINERS, "Times (target)"), speeds)
    races = [race_row(CASES[name], each) for name, each in found["race"].items()]
    write_table(_PAGE, ("Seconds to the score, by seed", "Score", *_TRAINERS), races)


def draw_chart(found: dict[str, Any]) -> None:
    figure = Figure(figsize=(12, 4.8), layout="constrained")
    serving = {
        _title(work).replace(", ", "\n"): {side: found["serving"][name][side]["steps_per_second"] for side in _SERVERS}
        for name, work in WORKLOADS.items()
        if name in found["serving"]
    }
    training = {
        case.title.replace(" on ", "\n"): {side: found["training"][name][side] for side in _TRAINERS}
        for name, case in CASES.items()
        if name in found["training"]
    }
    panels = [each for each in (("Serving", serving, "Triton"), ("Training", training, "Stable-Baselines3")) if each[1]]
    for number, panel in enumerate(panels, 1):
        _bars(figure.add_subplot(1, len(panels), number), *panel)
    figure.supxlabel(f"Medians and ranges over the rounds, on {found['hardware']['serving']}", fontsize=9, color="0.35")
    figure.savefig(DOCS / "performance.png", dpi=110)


def _bars(axes: Axes, title: str, groups: dict[str, dict[str, list[float]]], against: str) -> None:
    for row, sides in enumerate(groups.values()):
        height = 0.8 / len(sides)
        for at, (side, rates) in enumerate(sides.items()):
            times = [our / their for our, their in zip(rates, sides[against], strict=True)]
            y, middle = row - 0.4 + (at + 0.5) * height, median(times)
            axes.barh(y, middle, 0.9 * height, color=_COLOURS[side], label=None if row else side)
            axes.plot([min(times), max(times)], [y, y], color="0.2", linewidth=0.8)
            axes.annotate(
                f"{median(rates):,.0f}/s", (max(times), y), (4, 0), textcoords="offset points", va="center", size=8
            )
    axes.set_yticks(range(len(groups)), list(groups), size=9)
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.set(title=title, xlabel=f"Steps per second, times {against}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False, fontsize=9)


def _title(work: Workload) -> str:
    return f"{work.model}, {work.title}"


if __name__ == "__main__":
    measured = defaultdict[str, Any](dict, findings.load())
    write_tables(measured)
    draw_chart(measured)
