"""Averages the statistics that games report at the ends of their episodes, for the run's log."""

from collections.abc import Iterable
from typing import Any

from playcall.formats.text import printable
from playcall_trainer import ranks
from playcall_trainer.console import warn
from playcall_trainer.experience.outcomes import Outcome
from playcall_trainer.runs.storage.logs import Row

# Each name is a column of metrics.csv, so a game that makes up names must not add them without end.
_MOST_NAMES, _LONGEST_NAME = 256, 128


class GameStatistics:
    def __init__(self) -> None:
        self._sums: dict[str, tuple[float, int]] = {}
        """For every name so far: its sum since the last row, and the number of episodes that gave it."""
        self._warned = False

    def add(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            for name, value in outcome.stats.items():
                if name in self._sums or self._admits(name):
                    total, count = self._sums.get(name, (0.0, 0))
                    self._sums[name] = total + value, count + 1

    def take_row(self) -> Row:
        """The mean of each statistic since the last call, over the episodes of every process."""
        sums: dict[str, tuple[float, int]] = {}
        for own in ranks.gather(self._sums):
            for name, (total, count) in own.items():
                before = sums.get(name, (0.0, 0))
                sums[name] = before[0] + total, before[1] + count
        self._sums = dict.fromkeys(self._sums, (0.0, 0))
        return {f"stats/{printable(name)}": total / count for name, (total, count) in sums.items() if count}

    def state_dict(self) -> dict[str, Any]:
        return dict(self._sums)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._sums = dict(state)

    def _admits(self, name: str) -> bool:
        admitted = len(self._sums) < _MOST_NAMES and len(name) <= _LONGEST_NAME
        if not (admitted or self._warned):
            self._warned = True
            warn(
                f"the statistic {name[:_LONGEST_NAME]!r} is not logged, since a run takes at most {_MOST_NAMES} "
                f"names, of at most {_LONGEST_NAME} characters"
            )
        return admitted
