"""Dates and times as they are commonly spelled, and as Unix and spreadsheets count them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta, timezone
from functools import lru_cache

from playcall.games.prices.text import BadLine, remedy

ORDERS = ("day-first", "month-first")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLOCK = (
    r"(?:(?:t|,? |_)(?P<hour>\d\d?)[:-]?(?P<minute>\d\d)(?:[:-]?(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?)?"
)
_SPELLINGS = [
    re.compile(_WEEKDAY + date + _CLOCK)
    for date in (
        r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark){_YEAR}",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<name>[a-z]{{3,9}})[.,]?[-/ ]?{_YEAR}",
        rf"(?P<name>[a-z]{{3,9}})\.?[-/ ](?P<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ]){_YEAR}",
        r"(?P<year>\d{4})[-/ ](?P<name>[a-z]{3,9})[-/ ](?P<day>\d\d?)",
    )
]
_RUN_TOGETHER = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})")
_COUNT = re.compile(r"(\d+)(?:[.,](\d+))?")
_SPREADSHEET_DIGITS, _SPREADSHEET_EPOCH = 5, datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNIX_TICKS_BY_DIGITS = {9 + 3 * power + extra: 1000**power for power in range(4) for extra in (0, 1)}


def is_time(cell: str) -> bool:
    return any(read_time(cell, order) for order in ORDERS)


def read_time(cell: str, order: str) -> datetime | None:
    """A time that names no zone is taken as UTC."""
    if together := _RUN_TOGETHER.fullmatch(cell):
        cell = " ".join(together.groups())
    try:
        parts = _parts(cell)
        return _spelled(parts, order) if parts else _counted(cell)
    except ValueError:
        return None


def find_order(cells: Sequence[tuple[int, str]]) -> str:
    """Whether a file's dates, each given with its line, put the day or the month first."""
    doubtful = None
    for line, cell in cells:
        parts = _parts(cell)
        if "first" not in parts:
            continue
        first, other = int(parts["first"]), int(parts["other"])
        if max(first, other) > len(_MONTHS):
            return "day-first" if first > other else "month-first"
        # Where dates are written with dots, the day comes first.
        if first != other and parts["mark"] != ".":
            doubtful = doubtful or (line, cell)
    if doubtful:
        line, cell = doubtful
        raise BadLine(line, f'"{cell}" is ambiguous: day or month could come first; {remedy("dates", *ORDERS)}')
    return "day-first"


def on_one_clock(times: Sequence[datetime]) -> list[datetime]:
    """Daily bars keep their own dates, so that markets in different zones line up. Other bars move to UTC."""
    daily = all(moment.time() == time.min for moment in times)
    return [(moment if daily else moment.astimezone(UTC)).replace(tzinfo=None) for moment in times]


@lru_cache(maxsize=2**14)  # A file of several assets repeats each date.
def _parts(cell: str) -> dict[str, str]:
    text = " ".join(cell.lower().split())
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    return match.groupdict("") if match else {}


def _spelled(parts: dict[str, str], order: str) -> datetime:
    if "first" in parts:
        day, month = map(int, (parts["first"], parts["other"])[:: 1 if order == "day-first" else -1])
    else:
        day, month = int(parts["day"]), _MONTHS.index(parts["name"][:3]) + 1 if "name" in parts else int(parts["month"])
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 1900 if year >= 60 else 2000
    if not 1000 <= year < 3000:
        raise ValueError(year)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    offset = timedelta(hours=int(parts["zone_hours"] or 0), minutes=int(parts["zone_minutes"] or 0))
    zone = timezone(-offset if parts["sign"] == "-" else offset)
    minute = datetime(year, month, day, hour, int(parts["minute"] or 0), tzinfo=zone)
    return minute + timedelta(seconds=float(parts["second"] or 0))


def _counted(cell: str) -> datetime | None:
    match = _COUNT.fullmatch(cell)
    if not match:
        return None
    digits, count = len(match[1]), float(cell.replace(",", "."))
    if digits == _SPREADSHEET_DIGITS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86_400))
    ticks = _UNIX_TICKS_BY_DIGITS.get(digits)
    return _UNIX_EPOCH + timedelta(seconds=count / ticks) if ticks else None
