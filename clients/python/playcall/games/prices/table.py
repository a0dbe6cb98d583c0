"""Turns the rows of one file into quotes."""

import re
from collections.abc import Iterator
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
    bar: Bar | None
    """None for a gap, or for a bad row that was skipped."""
    adjusted: bool
    path: Path
    line: int


class _BadRow(BadLine):
    def __init__(self, line: int, complaint: str) -> None:
        super().__init__(line, f"{complaint}; to leave out such rows, {remedy('skip_bad_rows')}")


def read_quotes(path: Path, reading: Reading) -> list[Quote]:
    try:
        quotes = list(_Table(path, reading).quotes())
        if not any(quote.bar for quote in quotes):
            raise BadInput("there are no rows of prices")
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    times = on_one_clock([quote.time for quote in quotes])
    return [quote._replace(time=time) for quote, time in zip(quotes, times, strict=True)]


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
        self._filled = {at for at in self._price_columns if not all(is_gap(cells[at]) for _, cells in whole)}

    def quotes(self) -> Iterator[Quote]:
        for row in self._rows:
            try:
                yield from self._quotes_of(row)
            except _BadRow:
                if not self._skip_bad_rows:
                    raise

    def _quotes_of(self, row: Row) -> Iterator[Quote]:
        layout, cells = self._layout, row.cells + [""] * (self._layout.width - len(row.cells))
        time = read_time(layout.time_of(cells), self._order)
        if time is None:
            if any(is_number(cells[at]) for at in self._price_columns) and not any(map(_SUMMARY.fullmatch, cells)):
                raise _BadRow(row.line, f"{layout.time_of(cells)!r} is not a date")
            return  # Units, notes, totals and repeated headers.
        if any(_EVENT.search(cells[at]) for at in self._price_columns):
            return
        for name, all_columns in layout.assets.items():
            asset = name or (self._path.stem if layout.ticker is None else _ticker(row.line, cells[layout.ticker]))
            columns = {role: at for role, at in all_columns.items() if at in self._filled}
            try:
                bar = self._bar(row, columns)
            except _BadRow:
                if not self._skip_bad_rows:
                    raise
                bar = None
            yield Quote(asset, time, bar, "adjusted" in columns, self._path, row.line)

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


def _ticker(line: int, cell: str) -> str:
    if not cell or re.search(r"[\x00-\x1f]", cell):
        raise _BadRow(line, f"{cell!r} is not a ticker")
    return cell.upper()
