"""Turns the rows of one file into quotes."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from playcall.errors import BadInput
from playcall.games.options import one_of, refusal
from playcall.games.prices.layout import Columns, Layout, find_layout
from playcall.games.prices.numbers import DECIMALS, find_decimal, is_gap, is_number, read_number
from playcall.games.prices.text import BadLine, Row, read_lines, remedy, split_rows
from playcall.games.prices.times import ORDERS, find_order, on_one_clock, read_time

_SUMMARY = re.compile(r"(grand )?totals?|sum|average|mean", re.IGNORECASE)
_EVENT = re.compile(r"dividend|split", re.IGNORECASE)
_TICKER = re.compile(r'[^\x00-\x1f"<>]+')

Bar = tuple[float, float, float, float]
"""Open, high, low and close."""


@dataclass(frozen=True)
class Reading:
    """Settles what a file leaves open."""

    dates: str | None = None
    decimal: str | None = None
    skip_bad_rows: bool = False

    def __post_init__(self) -> None:
        for name, value, choices in (("dates", self.dates, ORDERS), ("decimal", self.decimal, DECIMALS)):
            if value is not None:
                one_of(name, value, choices)
        if not isinstance(self.skip_bad_rows, bool):
            raise refusal("skip_bad_rows", "true or false", self.skip_bad_rows)


class Quote(NamedTuple):
    asset: str
    time: datetime
    bar: Bar
    adjusted: bool
    path: Path
    line: int


class _BadRow(BadLine):
    def __init__(self, line: int, complaint: str) -> None:
        super().__init__(line, f"{complaint}; to leave out such rows, {remedy('skip_bad_rows')}")


def read_quotes(path: Path, reading: Reading) -> tuple[list[Quote], Counter[str]]:
    """A file's quotes, and for each asset the number of gaps and of bad rows that were skipped."""
    try:
        quotes, skipped = _Table(path, reading).read()
        if not quotes:
            raise BadInput("there are no rows of prices")
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    times = on_one_clock([quote.time for quote in quotes])
    return [quote._replace(time=time) for quote, time in zip(quotes, times, strict=True)], skipped


class _Table:
    def __init__(self, path: Path, reading: Reading) -> None:
        lines = read_lines(path)
        self._path, self._skip_bad_rows = path, reading.skip_bad_rows
        self._layout = layout = find_layout(lines)
        self._rows = [row for row in split_rows(lines, layout.separator) if row.line >= layout.first_line]
        self._price_columns = [column for columns in layout.assets.values() for column in columns.values()]
        whole = [row for row in self._rows if _fits(row, layout)]
        prices = [(line, cells[at]) for line, cells in whole for at in self._price_columns if not is_gap(cells[at])]
        self._order = reading.dates or find_order([(line, layout.time_of(cells)) for line, cells in whole])
        self._decimal = reading.decimal or find_decimal(prices, layout.separator)
        filled = {at for at in self._price_columns if not all(is_gap(cells[at]) for _, cells in whole)}
        self._assets = {
            name: {role: at for role, at in columns.items() if at in filled} for name, columns in layout.assets.items()
        }
        self._tickers: dict[str, str] = {}

    def read(self) -> tuple[list[Quote], Counter[str]]:
        layout, quotes, skipped = self._layout, [], Counter[str]()
        for row in self._rows:
            cells = row.cells + [""] * (layout.width - len(row.cells))
            time = read_time(layout.time_of(cells), self._order)
            if self._is_remark(cells, dated=time is not None):
                continue
            for asset, columns in self._assets.items():
                try:
                    asset = asset or self._ticker(row.line, cells)
                    if time is None:
                        raise _BadRow(row.line, f"{layout.time_of(cells)!r} is not a date")
                    if bar := self._bar(row, columns):
                        quotes.append(Quote(asset, time, bar, "adjusted" in columns, self._path, row.line))
                        continue
                except _BadRow:
                    if not self._skip_bad_rows:
                        raise
                skipped[asset] += 1
        return quotes, skipped

    def _is_remark(self, cells: list[str], dated: bool) -> bool:
        """A dividend or a split; or with no date, a row of units, a note, a total or the header again."""
        prices = [cells[at] for at in self._price_columns]
        if dated:
            return any(map(_EVENT.search, prices))
        return not any(map(is_number, prices)) or any(map(_SUMMARY.fullmatch, cells))

    def _ticker(self, line: int, cells: list[str]) -> str:
        if self._layout.ticker is None:
            return self._path.stem
        cell = cells[self._layout.ticker]
        if not _TICKER.fullmatch(cell):
            raise _BadRow(line, f"{cell!r} is not a ticker")
        ticker = cell.upper()
        known = self._tickers.setdefault(ticker.strip(".,*_`'"), ticker)
        if known != ticker:
            raise BadLine(line, f'the ticker "{ticker}" is "{known}" further up; spell them alike')
        return ticker

    def _bar(self, row: Row, columns: Columns) -> Bar | None:
        layout = self._layout
        if not _fits(row, layout):
            if not any(is_number(cell) for at, cell in enumerate(row.cells) if at != layout.date):
                return None
            raise _BadRow(row.line, f"it has {len(row.cells)} fields, but the table has {layout.width}")
        given = {role: self._price(row, role, at) for role, at in columns.items() if not is_gap(row.cells[at])}
        close = given.get("adjusted" if "adjusted" in columns else "close")
        if close is None:
            return None
        if "close" not in given:
            return close, close, close, close  # The other prices cannot be adjusted without it.
        first, last = given.get("open", given["close"]), given["close"]
        high, low = given.get("high", max(first, last)), given.get("low", min(first, last))
        if layout.guessed and not low <= min(first, last) <= max(first, last) <= high:
            raise BadLine(row.line, "the prices are not open, high, low and close; add a header that names them")
        factor = close / last
        return first * factor, high * factor, low * factor, close

    def _price(self, row: Row, role: str, column: int) -> float:
        cell, what = row.cells[column], "adjusted close" if role == "adjusted" else role
        price = read_number(cell, self._decimal)
        if price is None:
            raise _BadRow(row.line, f"the {what} {cell!r} is not a number with a decimal {self._decimal}")
        if price <= 0:
            raise _BadRow(row.line, f"the {what} price {cell} is not positive")
        return price


def _fits(row: Row, layout: Layout) -> bool:
    """A row of another width has been cut short or has slipped sideways, so none of its cells can be trusted."""
    return len(row.cells) >= layout.width and not any(row.cells[layout.width :])
