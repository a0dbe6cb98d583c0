"""Dates and times: as text, as Unix timestamps and as spreadsheet serial numbers."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta, timezone
from functools import lru_cache

from dateutil.parser import parse

from playcall.games.prices.text import BadLine, option_hint

ORDERS = ("day-first", "month-first")

# dateutil would make a date of a price such as "12.5", so it is given only cells with a day, a month and a year.
_FIELD = r"\d{4}(?!\d)|\d\d?(?!\d)|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_SUFFIX = r"(?:(?<=\D)[a-z]{,6}|st|nd|rd|th|日)?"
_THREE_FIELDS = r"[-/., 年月]{,2}".join(f"(?P<{name}>{_FIELD}){_SUFFIX}" for name in ("first", "middle", "last"))
# The year comes first, the month has a name, or the form is 31/01/24. In "24. 1. 12" the year would be a guess.
_KNOWN_FORM = r"(?=\d{4}|.{,6}[a-z]{3}|\d\d?(?P<mark>[-/.])\d\d?(?P=mark)\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
# It also takes "GMT+0100" for an hour behind UTC, and "93000" for no time at all, so it is not given the clock.
_CLOCK = (
    r"(?:(?:t|,? |_)(?P<hour>\d\d?)(?:[:-]?(?P<minute>\d\d)(?:[:-]?(?P<second>\d\d(?:\.\d+)?))?|(?=[ -]?[ap]m))"
    r"(?:[ -]?(?P<half>[ap]m))? ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?)?"
)
_DATE_TIME = re.compile(_WEEKDAY + _KNOWN_FORM + _THREE_FIELDS + _CLOCK)
_COMPACT_DATE = re.compile(rf"^({_WEEKDAY}(?:19|20)\d\d)(\d\d)(\d\d)(\d{{4}}$|\d{{6}}$|(?!\d))")
_NUMBER = re.compile(r"(\d+)(?:[.,]\d+)?")
_SPREADSHEET_DIGITS, _SPREADSHEET_EPOCH = 5, datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNIX_TICKS_BY_DIGITS = {9 + 3 * power + extra: 1000**power for power in range(4) for extra in (0, 1)}


def is_time(cell: str) -> bool:
    return any(read_time(cell, order) for order in ORDERS)


def read_time(cell: str, order: str) -> datetime | None:
    """A time that names no zone is taken as UTC."""
    if not (match := _match(cell)):
        return _from_number(cell)
    try:
        return _with_clock(_read_date(match["first"], match["middle"], match["last"], order), match.groupdict(""))
    except ValueError:
        return None


def detect_order(cells: Sequence[tuple[int, str]]) -> str:
    """Whether a file's dates, each given with its line, put the day or the month first."""
    ambiguous = None
    for line, cell in cells:
        match = _match(cell)
        if not (match and match["mark"]):
            continue
        first, second = map(int, match.group("first", "middle"))
        if max(first, second) > 12:
            return "day-first" if first > second else "month-first"
        # Where dates are written with dots, the day comes first.
        if first != second and match["mark"] != ".":
            ambiguous = ambiguous or (line, cell)
    if ambiguous:
        line, cell = ambiguous
        raise BadLine(line, f'"{cell}" is ambiguous: day or month could come first; {option_hint("dates", *ORDERS)}')
    return "day-first"


def drop_zones(times: Sequence[datetime]) -> list[datetime]:
    """Daily bars keep their own dates, so that markets in different zones line up. Other bars move to UTC."""
    daily = all(moment.time() == time.min for moment in times)
    return [(moment if daily else moment.astimezone(UTC)).replace(tzinfo=None) for moment in times]


@lru_cache(maxsize=2**14)  # A file of several assets repeats each time.
def _match(cell: str) -> re.Match[str] | None:
    text = _COMPACT_DATE.sub(lambda date: f"{date[1]}-{date[2]}-{date[3]} {date[4]}".strip(), cell.lower())
    return _DATE_TIME.fullmatch(" ".join(text.split()))


@lru_cache(maxsize=2**14)  # Intraday bars repeat each date.
def _read_date(first: str, middle: str, last: str, order: str) -> datetime:
    year_first = len(first) == 4
    if not year_first and len(last) == 2:
        last = ("19" if last >= "60" else "20") + last  # dateutil's own pivot moves with the calendar.
    date = parse(f"{first}-{middle}-{last}", dayfirst=not year_first and order == "day-first")
    # dateutil swaps the fields of a date that is impossible in the order asked for.
    month = middle if year_first or order == "day-first" else first
    swapped = (first + middle).isdigit() and date.month != int(month)
    if swapped or f"{date.year}" != (first if year_first else last) or not 1000 <= date.year < 3000:
        raise ValueError(date)
    return date


def _with_clock(date: datetime, clock: dict[str, str]) -> datetime:
    hour = int(clock["hour"] or 0)
    if clock["half"] == "am" and hour > 12:
        raise ValueError(hour)
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "pm")
    offset = timedelta(hours=int(clock["zone_hours"] or 0), minutes=int(clock["zone_minutes"] or 0))
    zone = timezone(-offset if clock["sign"] == "-" else offset)
    minute = date.replace(hour=hour, minute=int(clock["minute"] or 0), tzinfo=zone)
    return minute + timedelta(seconds=float(clock["second"] or 0))


def _from_number(cell: str) -> datetime | None:
    match = _NUMBER.fullmatch(cell)
    if not match:
        return None
    digits, count = len(match[1]), float(cell.replace(",", "."))
    if digits == _SPREADSHEET_DIGITS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86_400))
    ticks = _UNIX_TICKS_BY_DIGITS.get(digits)
    return _UNIX_EPOCH + timedelta(seconds=count / ticks) if ticks else None
