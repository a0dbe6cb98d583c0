"""Draws learning curves. Runs that differ only in their seed become one line in a band."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from playcall.errors import BadInput
from playcall_trainer.runs.folder import RunFolder
from playcall_trainer.runs.logs import Row, read_metrics
from playcall_trainer.runs.recipe_files import load_recipe

_FEW_POINTS = 25


def draw_curves(folders: Sequence[RunFolder], path: Path) -> None:
    groups: dict[str, list[RunFolder]] = {}
    for folder in folders:
        if not (folder.config.exists() and folder.metrics.exists()):
            raise BadInput(f"{folder.path} is not a run's folder: it needs a config.yaml and a metrics.csv")
        groups.setdefault(load_recipe(str(folder.config)).model_dump_json(exclude={"seed"}), []).append(folder)
    runs = {_label(group): [read_metrics(folder.metrics) for folder in group] for group in groups.values()}
    logged = dict.fromkeys(name for seeds in runs.values() for rows in seeds for row in rows for name in row)
    names = sorted(
        (name for name in logged if name not in ("steps", "seconds")), key=lambda name: not name.endswith("return")
    )

    height = max(math.ceil(len(names) / 2), 1)
    figure = Figure(figsize=(10, 0.6 + 2.8 * height), layout="constrained")
    for place, name in enumerate(names, start=1):
        first = figure.axes[0] if figure.axes else None
        axes = figure.add_subplot(height, 2, place, sharex=first, xlabel="steps", title=name.replace("_", " "))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
        for number, (label, seeds) in enumerate(runs.items()):
            _draw_band(axes, seeds, name, f"C{number}", label)
    lines = {line.get_label(): line for axes in figure.axes for line in axes.lines}
    if lines:
        figure.legend(handles=list(lines.values()), loc="outside upper center", ncols=2, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)


def _draw_band(axes: Axes, seeds: list[list[Row]], name: str, colour: str, label: str) -> None:
    """The mean of the seeds that had reached each step, between their lowest and highest."""
    curves = [np.array([(row["steps"], row[name]) for row in rows if name in row]).T for rows in seeds]
    curves = [curve for curve in curves if curve.size]
    if not curves:
        return
    steps = np.unique(np.concatenate([curve[0] for curve in curves]))
    values = np.array([np.interp(steps, curve[0], curve[1], left=np.nan, right=np.nan) for curve in curves])
    marker = "o" if len(steps) < _FEW_POINTS else None
    axes.plot(steps, np.nanmean(values, 0), color=colour, label=label, marker=marker, markersize=4)
    axes.fill_between(steps, np.nanmin(values, 0), np.nanmax(values, 0), color=colour, alpha=0.2, linewidth=0)


def _label(group: list[RunFolder]) -> str:
    name = "/".join(group[0].path.resolve().parts[-2:]).removeprefix("runs/")
    return name if len(group) == 1 else f"{name} and {len(group) - 1} more: mean and range over seeds"
