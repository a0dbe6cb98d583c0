"""Divides the times of a market's bars into periods."""

from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.games.options import bad_option

_BEFORE_TEST, _TRAIN_OF_THOSE = 0.8, 0.75
_PERIODS = '"train", "validation", "test", "all", or dates such as "2011-01-01..2011-12-31"'


class Calendar:
    """`named` holds the positions of each period's bars. With `validation_split=False`, "validation" is empty."""

    def __init__(self, times: Array, split: Any, validation_split: Any) -> None:
        self._times = times
        test = int(len(times) * _BEFORE_TEST) if split is None else self._position("split", split)
        if validation_split is None:
            validation = int(test * _TRAIN_OF_THOSE)
        else:
            validation = test if validation_split is False else self._position("validation_split", validation_split)
        if validation > test:
            raise BadInput(
                f'"validation_split" is {validation_split}, but the test period starts before it, on '
                f'{self._date(test)}; move it or "split", or give "period" as dates'
            )
        self.named = {
            "train": range(validation),
            "validation": range(validation, test),
            "test": range(test, len(times)),
            "all": range(len(times)),
        }
        self.options = {
            "split": self._date(test) if split is None else split,
            "validation_split": self._date(validation) if validation < test else False,
        }
        """The options that give these same periods when bars are added."""

    def find(self, period: Any) -> tuple[str, range]:
        """Returns a period's name and bars. A range of dates includes both of its ends, and may leave either open."""
        if isinstance(period, str) and period in self.named:
            return period, self.named[period]
        ends = period.split("..") if isinstance(period, str) else period
        if not (isinstance(ends, list | tuple) and len(ends) == 2):
            raise bad_option("period", _PERIODS, period)
        first, last = ends
        start = self._position("period", first) if first else 0
        stop = self._position("period", last, after=True) if last else len(self._times)
        return "given", range(start, stop)

    def _position(self, option: str, given: Any, *, after: bool = False) -> int:
        """Finds the first bar at or after a time, or strictly `after` it. A date with no time covers its whole day."""
        text = str(given).strip()
        with suppress(ValueError):
            text = datetime.combine(date.fromisoformat(text), time.max if after else time.min).isoformat()
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise bad_option(option, "a date such as 2011-01-31, with or without a time", given) from None
        # As in a price file, midnight keeps its own date and any other time moves to UTC.
        if moment.tzinfo and moment.time() != time.min:
            moment = moment.astimezone(UTC)
        wanted = np.datetime64(moment.replace(tzinfo=None), "ms")
        return int(np.searchsorted(self._times, wanted, "right" if after else "left"))

    def _date(self, position: int) -> str:
        return str(np.datetime_as_string(self._times[position], "auto"))
