"""Draws learning curves. Runs that differ only in their seed become one line in a band."""

import math
import warnings
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from playcall.formats.text import printable
from playcall_trainer.evaluation.comparison import Groups, Metrics, bootstrap_interval, interquartile_mean

_FEW_POINTS = 25
_MOST_RESAMPLED_POINTS = 400
# Some games put hundreds of numbers in their last `info`, and a panel for each would be slow to draw and to read.
_MOST_STATISTICS = 12


@matplotlib.rc_context({"text.parse_math": False, "text.usetex": False})
def draw_curves(runs: Groups, path: Path) -> None:
    logged = dict.fromkeys(name for seeds in runs.values() for rows in seeds for row in rows for name in row)
    left_out = {"steps", "seconds", *[name for name in logged if name.startswith("stats/")][_MOST_STATISTICS:]}
    names = sorted(
        (name for name in logged if name not in left_out),
        key=lambda name: not name.endswith(("return", "rating")),
    )

    height = max(math.ceil(len(names) / 2), 1)
    # Fixed margins, in inches, because a constrained layout takes longer than the drawing does.
    legend = 0.65 + 0.22 * math.ceil(len(runs) / 2)
    inches = legend + 2.8 * height
    figure = Figure(figsize=(10, inches))
    figure.subplots_adjust(0.08, 0.5 / inches, 0.98, 1 - legend / inches, wspace=0.2, hspace=0.38)
    for place, name in enumerate(names, start=1):
        first = figure.axes[0] if figure.axes else None
        axes = figure.add_subplot(height, 2, place, sharex=first, xlabel="steps")
        axes.set_title(printable(name).replace("_", " "), y=1)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.locator_params(nbins=5)
        axes.grid(alpha=0.3)
        for number, (label, seeds) in enumerate(runs.items()):
            _draw_band(axes, seeds, name, f"C{number}", label)
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.lines}
    if lines:
        title = "Interquartile mean over seeds, with its 95% interval" if max(map(len, runs.values())) > 1 else None
        figure.legend(list(lines.values()), list(lines), loc="upper center", ncols=2, frameon=False, title=title)
    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A name may be in a script that the font lacks.
        figure.savefig(path, dpi=100)


def _draw_band(axes: Axes, seeds: list[Metrics], name: str, colour: str, label: str) -> None:
    """The interquartile mean of the seeds that had reached each step, inside its bootstrap interval."""
    curves = [np.array([(row["steps"], row[name]) for row in rows if name in row]).T for rows in seeds]
    curves = [curve for curve in curves if curve.size]
    if not curves:
        return
    steps = np.unique(np.concatenate([curve[0] for curve in curves]))
    if len(curves) > 1 and len(steps) > _MOST_RESAMPLED_POINTS:
        steps = steps[np.linspace(0, len(steps) - 1, _MOST_RESAMPLED_POINTS).astype(int)]
    # The best seeds reach their target and stop first. Without their last returns, the line would then fall.
    after_end = None if name.endswith("return") else np.nan
    values = np.array([np.interp(steps, curve[0], curve[1], left=np.nan, right=after_end) for curve in curves])
    marker = "o" if len(steps) < _FEW_POINTS else None
    middle, band = np.empty(len(steps)), np.empty((2, len(steps)))
    reached = ~np.isnan(values)
    for present in np.unique(reached, axis=1).T:
        columns = (present == reached.T).all(1)
        scores = values[present][:, columns].T
        middle[columns], band[:, columns] = interquartile_mean(scores), bootstrap_interval(scores)
    axes.plot(steps, middle, color=colour, label=label, marker=marker, markersize=4)
    axes.fill_between(steps, band[0], band[1], color=colour, alpha=0.2, linewidth=0)
