"""Draws docs/performance.png."""

from statistics import median
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.serving.contenders import CONTENDERS
from benchmarks.serving.workloads import WORKLOADS
from benchmarks.tables import DOCS
from benchmarks.training.cases import CASES, TRAINERS

_TITLES = CONTENDERS | TRAINERS | {"websocket": "Playcall, WebSocket", "grpc": "Playcall, gRPC"}
_SERVERS = {"websocket": "#123f8c", "grpc": "#2a6fdb", "triton": "#5f9e3a", "plain": "#a0a6b0"}
_TRAINERS = {"playcall": "#2a6fdb", "sbx": "#8e5bb5", "sb3": "#e08a2e"}

Speeds = dict[str, list[float]]
"""Each contender's steps per second, round by round."""


def draw_chart(found: dict[str, Any]) -> None:
    serving = {
        f"{work.model}\n{work.title}": {side: work.speeds(each) for side, each in found["serving"][name].items()}
        for name, work in WORKLOADS.items()
        if "triton" in found["serving"].get(name, {})
    }
    training = {
        case.title.replace(" on ", "\n"): speeds
        for name, case in CASES.items()
        if "sb3" in (speeds := _at_their_fastest(found["training"].get(name, {})))
    }
    back_ends = {each["triton"]["back_end"] for each in found["serving"].values() if "triton" in each}
    serving_title = f"Serving, beside Triton's {' or '.join(sorted(back_ends))} back end"
    panels = [
        (serving_title, serving, _SERVERS, "triton"),
        ("Training, each on its faster number of cores", training, _TRAINERS, "sb3"),
    ]
    panels = [panel for panel in panels if panel[1]]
    figure = Figure(figsize=(12, 6), layout="constrained")
    for number, panel in enumerate(panels, 1):
        _bars(figure.add_subplot(1, len(panels), number), *panel)
    hardware = dict.fromkeys(found["hardware"][section] for section in ("serving", "training"))
    figure.supxlabel(f"Medians and ranges over the rounds, on {' and '.join(hardware)}", fontsize=9, color="0.35")
    figure.savefig(DOCS / "performance.png", dpi=110)


def _at_their_fastest(by_cores: dict[str, Speeds]) -> Speeds:
    sides = next(iter(by_cores.values()), {})
    return {side: max((speeds[side] for speeds in by_cores.values()), key=median) for side in sides}


def _bars(axes: Axes, title: str, groups: dict[str, Speeds], colours: dict[str, str], baseline: str) -> None:
    for row, speeds in enumerate(groups.values()):
        sides = [side for side in colours if side in speeds]
        height = 0.84 / len(sides)
        for at, side in enumerate(sides):
            times = [our / their for our, their in zip(speeds[side], speeds[baseline], strict=True)]
            y, rate = row - 0.42 + (at + 0.5) * height, f"{median(speeds[side]):,.0f}/s"
            axes.barh(y, median(times), 0.9 * height, color=colours[side], label=None if row else _TITLES[side])
            axes.plot([min(times), max(times)], [y, y], color="0.2", linewidth=0.8)
            axes.annotate(rate, (max(times), y), (4, 0), textcoords="offset points", va="center", size=7.5)
    axes.set_yticks(range(len(groups)), list(groups), size=9)
    axes.invert_yaxis()
    axes.margins(x=0.15, y=0.02)
    axes.set(title=title, xlabel=f"Steps per second, times {_TITLES[baseline]}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False, fontsize=9)
