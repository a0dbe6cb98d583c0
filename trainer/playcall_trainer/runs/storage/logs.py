"""A run's numbers, as a CSV file and as TensorBoard events."""

import csv
import io
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from playcall.formats.files import spreadsheet_cell, written_atomically
from playcall_trainer.runs.storage.folder import RunFolder

Row = dict[str, float]
FIRST_COLUMNS = ("steps", "seconds", "return", "evaluation_return")


class MetricsLog:
    def __init__(self, folder: RunFolder, steps: int) -> None:
        """Rows after `steps` are dropped: a resumed run is about to write them again."""
        self._path = folder.metrics
        self._events = SummaryWriter(str(folder.path), purge_step=steps + 1, flush_secs=5)
        self._rows = [row for row in read_metrics(self._path) if row["steps"] <= steps] if self._path.exists() else []
        self._columns = dict.fromkeys([*FIRST_COLUMNS, *(name for row in self._rows for name in row)])
        self._rewrite()

    def write(self, steps: int, scalars: Row) -> None:
        for name, value in scalars.items():
            self._events.add_scalar(name, value, steps)
        row = {"steps": steps} | scalars
        self._rows.append(row)
        if row.keys() <= self._columns.keys():
            with self._path.open("a", newline="") as file:
                file.write(self._line(row))
        else:
            # An algorithm's columns are known only once it has updated, and a new one needs a new header.
            self._columns |= dict.fromkeys(row)
            self._rewrite()

    def close(self) -> None:
        self._events.close()

    def _line(self, row: Row) -> str:
        cells = (f"{row[name]:{'.0f' if name == 'steps' else '.6g'}}" if name in row else "" for name in self._columns)
        return ",".join(cells) + "\n"

    def _rewrite(self) -> None:
        header = io.StringIO()
        csv.writer(header, lineterminator="\n").writerow(map(spreadsheet_cell, self._columns))
        with written_atomically(self._path) as file:
            file.write((header.getvalue() + "".join(map(self._line, self._rows))).encode())


def read_metrics(path: Path) -> list[Row]:
    """Ignores the partial last line that a killed run may have left."""
    whole_lines, _, _ = path.read_text(encoding="utf-8-sig").rpartition("\n")
    rows = csv.DictReader(io.StringIO(whole_lines))
    return [{name.removeprefix("'"): float(cell) for name, cell in row.items() if cell} for row in rows]
