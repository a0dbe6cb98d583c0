"""Turns the rows of one file into quotes."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from playcall.errors import BadInput
from playcall.games.options import bad_option, one_of
from playcall.games.prices.bars import Bar, StatedPrices, adjusted_already, make_bar
from playcall.games.prices.layout import Columns, TableLayout, detect_layout
from playcall.games.prices.numbers import DECIMALS, detect_decimal, is_missing, is_number, read_feature, read_number
from playcall.games.prices.text import BadLine, Row, option_hint, read_lines, split_rows
from playcall.games.prices.times import ORDERS, detect_order, drop_zones, read_time

_SUMMARY = re.compile(r"(grand )?totals?|sum|average|mean", re.IGNORECASE)
_EVENT = re.compile(r"dividend|split", re.IGNORECASE)
_TICKER = re.compile(r'[^\x00-\x1f"<>]+')

Features = tuple[float | None, ...]
"""A row's values of the columns that the user named. None is a gap."""


@dataclass(frozen=True)
class ReadOptions:
    """Overrides what would otherwise be detected from a file."""

    dates: str | None = None
    decimal: str | None = None
    skip_bad_rows: bool = False
    encoding: str | None = None
    features: tuple[str, ...] = ()
    """The names of other columns to read."""

    def __post_init__(self) -> None:
        for name, value, choices in (("dates", self.dates, ORDERS), ("decimal", self.decimal, DECIMALS)):
            if value is not None:
                one_of(name, value, choices)
        if not isinstance(self.skip_bad_rows, bool):
            raise bad_option("skip_bad_rows", "true or false", self.skip_bad_rows)
        if not isinstance(self.encoding, str | None):
            raise bad_option("encoding", "a name such as utf-8 or cp1251", self.encoding)


class Quote(NamedTuple):
    asset: str
    time: datetime
    bar: Bar
    adjusted: bool
    path: Path
    line: int
    features: Features


class Table(NamedTuple):
    quotes: list[Quote]
    skipped: Counter[str]
    """The number of rows that were left out, for each asset."""
    unread: list[str]
    """The names of the columns that are neither prices nor features."""


class _BadRow(BadLine):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(line, f"{message}; to leave out such rows, {option_hint('skip_bad_rows')}")


def read_table(path: Path, data: bytes, options: ReadOptions) -> Table:
    try:
        table = _TableReader(path, data, options).read()
        if not (quotes := table.quotes):
            raise BadInput("there are no rows of prices")
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    times = drop_zones([quote.time for quote in quotes])
    return table._replace(quotes=[quote._replace(time=time) for quote, time in zip(quotes, times, strict=True)])


class _TableReader:
    def __init__(self, path: Path, data: bytes, options: ReadOptions) -> None:
        lines = read_lines(data, options.encoding)
        self._path, self._skip_bad_rows = path, options.skip_bad_rows
        self._layout = layout = detect_layout(lines, options.features)
        self._rows = [row for row in split_rows(lines, layout.separator) if row.line >= layout.first_line]
        self._price_columns = [column for columns in layout.assets.values() for column in columns.values()]
        whole = [row for row in self._rows if _fits(row, layout)]
        self._features = {asset: layout.feature_columns(asset, options.features) for asset in layout.assets}
        read = {*self._price_columns, *(at for columns in self._features.values() for at in columns)}
        self._unread = [name for at, (_, name) in layout.fields.items() if at not in read]
        numbers = _cells(whole, self._price_columns)
        # A feature must not change how a price is read, so features settle the decimal mark only if no price has one.
        if not any("." in cell or "," in cell for _, cell in numbers):
            numbers = _cells(whole, sorted(read))
        self._order = options.dates or detect_order([(line, layout.time_of(cells)) for line, cells in whole])
        self._decimal = options.decimal or detect_decimal(numbers, layout.separator)
        filled = {at for at in self._price_columns if not all(is_missing(cells[at]) for _, cells in whole)}
        self._assets = {
            name: {role: at for role, at in columns.items() if at in filled} for name, columns in layout.assets.items()
        }
        self._tickers: dict[str, str] = {}
        self._skipped = Counter[str]()

    def read(self) -> Table:
        quotes = []
        for asset, rows in self._stated_prices().items():
            already_adjusted = adjusted_already(prices for *_, prices in rows)
            for line, time, features, prices in rows:
                if bar := make_bar(prices, already_adjusted):
                    quotes.append(Quote(asset, time, bar, prices.adjusted is not None, self._path, line, features))
                elif self._skip_bad_rows:
                    self._skipped[asset] += 1
                else:
                    stated = ", ".join(f"{role} {price:g}" for role, price in prices._asdict().items() if price)
                    raise _BadRow(line, f"the open and close are not between the low and the high ({stated})")
        return Table(quotes, self._skipped, self._unread)

    def _stated_prices(self) -> dict[str, list[tuple[int, datetime, Features, StatedPrices]]]:
        """Each asset's prices, with their lines, times and features."""
        layout, found = self._layout, defaultdict(list)
        for row in self._rows:
            cells = row.cells + [""] * (layout.width - len(row.cells))
            time = read_time(layout.time_of(cells), self._order)
            if self._is_annotation(cells, dated=time is not None):
                continue
            for name, columns in self._assets.items():
                asset = name
                try:
                    asset = name or self._ticker(row.line, cells)
                    if time is None:
                        raise _BadRow(row.line, f"{layout.time_of(cells)!r} is not a date")
                    if prices := self._prices(row, columns):
                        features = tuple(self._feature(row, at) for at in self._features[name])
                        found[asset].append((row.line, time, features, prices))
                        continue
                except _BadRow:
                    if not self._skip_bad_rows:
                        raise
                self._skipped[asset] += 1
        return found

    def _is_annotation(self, cells: list[str], dated: bool) -> bool:
        """A dividend or a split, or an undated row of units, notes, totals or repeated headers."""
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

    def _prices(self, row: Row, columns: Columns) -> StatedPrices | None:
        layout = self._layout
        if not _fits(row, layout):
            if not any(is_number(cell) for at, cell in enumerate(row.cells) if at != layout.date):
                return None
            raise _BadRow(row.line, f"it has {len(row.cells)} fields, but the table has {layout.width}")
        given = {role: self._price(row, role, at) for role, at in columns.items() if not is_missing(row.cells[at])}
        if ("adjusted" if "adjusted" in columns else "close") not in given:
            return None
        prices = StatedPrices(**given)
        if layout.guessed and not (prices.spans(prices.open) and prices.spans(prices.close)):
            raise BadLine(row.line, "the prices are not open, high, low and close; add a header that names them")
        return prices

    def _price(self, row: Row, role: str, column: int) -> float:
        cell, what = row.cells[column], "adjusted close" if role == "adjusted" else role
        price = read_number(cell, self._decimal)
        if price is None:
            raise _BadRow(row.line, f"the {what} {cell!r} is not a number with a decimal {self._decimal}")
        if price <= 0:
            raise _BadRow(row.line, f"the {what} price {cell} is not positive")
        return price

    def _feature(self, row: Row, column: int) -> float | None:
        if is_missing(cell := row.cells[column]):
            return None
        if (value := read_feature(cell, self._decimal)) is None:
            _, name = self._layout.fields[column]
            raise _BadRow(row.line, f'the "{name}" {cell!r} is not a number with a decimal {self._decimal}')
        return value


def _cells(rows: list[Row], columns: list[int]) -> list[tuple[int, str]]:
    """Returns the cells of these columns that are not gaps, each with its line number."""
    return [(line, cells[at]) for line, cells in rows for at in columns if not is_missing(cells[at])]


def _fits(row: Row, layout: TableLayout) -> bool:
    """A row of another width is truncated or shifted, so none of its cells can be trusted."""
    return len(row.cells) >= layout.width and not any(row.cells[layout.width :])
