"""A run's numbers: a CSV file, TensorBoard events and a picture."""

import csv
import math

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from torch.utils.tensorboard import SummaryWriter

from playcall_trainer.runs.folder import RunFolder

_FIRST_COLUMNS = ("steps", "seconds", "return", "evaluation_return")


class Log:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._events = SummaryWriter(str(folder.path))
        self._columns = dict.fromkeys(_FIRST_COLUMNS)
        self._rows: list[dict[str, float]] = []

    def write(self, steps: int, scalars: dict[str, float]) -> None:
        for name, value in scalars.items():
            self._events.add_scalar(name, value, steps)
        row = {"steps": steps} | {name: float(f"{value:.6g}") for name, value in scalars.items()}
        # A learner's columns are known only once it has updated, and a new one needs a new header.
        anew = not self._rows or not row.keys() <= self._columns.keys()
        self._columns |= dict.fromkeys(row)
        self._rows.append(row)
        with self._folder.metrics.open("w" if anew else "a", newline="") as file:
            writer = csv.DictWriter(file, list(self._columns))
            if anew:
                writer.writeheader()
            writer.writerows(self._rows if anew else [row])

    def close(self) -> None:
        self._events.close()
        self._draw()

    def _draw(self) -> None:
        panels = [{"return": "training", "evaluation_return": "evaluation"}]
        panels += [{name: ""} for name in self._columns if name not in _FIRST_COLUMNS]
        rows = math.ceil(len(panels) / 2)
        figure = Figure(figsize=(10, 3 * rows), layout="constrained")
        for place, curves in enumerate(panels, start=1):
            axes = figure.add_subplot(rows, 2, place, xlabel="steps", title=next(iter(curves)).replace("_", " "))
            for name, label in curves.items():
                logged = [row for row in self._rows if name in row]
                marker = "o" if name == "evaluation_return" else None
                axes.plot([row["steps"] for row in logged], [row[name] for row in logged], label=label, marker=marker)
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.grid(alpha=0.3)
        figure.axes[0].legend()
        figure.savefig(self._folder.curves, dpi=100)
