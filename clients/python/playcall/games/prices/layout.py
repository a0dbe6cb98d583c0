"""Finds the table in a file: its separator, its first row, and which columns hold what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from playcall.errors import BadInput
from playcall.games.prices.columns import PRICES, columns_of, normalise_name, same_name, split_asset
from playcall.games.prices.numbers import is_missing, is_number
from playcall.games.prices.text import BadLine, Row, split_rows
from playcall.games.prices.times import is_time

_SEPARATORS = "\t;|,"
_LINES_SEARCHED = 100
_CLOCK = re.compile(r"\d\d?:\d\d.*|\d{4,6}|\d\d?[ -]?[ap]m", re.IGNORECASE)

Columns = dict[str, int]
Fields = dict[int, tuple[str, str]]
"""The asset and the name of each column. The asset is empty where the column belongs to every asset of its row."""


@dataclass(frozen=True)
class TableLayout:
    separator: str
    first_line: int
    width: int
    date: int
    assets: dict[str, Columns]
    """Each asset's price columns. The name is empty where the ticker column or the file's name gives it."""
    clock: int | None = None
    ticker: int | None = None
    guessed: bool = False
    """There is no header, so the prices are assumed to be open, high, low and close."""
    fields: Fields = field(default_factory=dict)
    """Every named column but the time and the ticker."""

    def feature_columns(self, asset: str, features: Sequence[str]) -> list[int]:
        own = {at: name for at, (owner, name) in self.fields.items() if owner.upper() in ("", asset)}
        columns = []
        for feature in features:
            matches = [at for at, name in own.items() if same_name(name, feature)]
            if len(matches) != 1:
                raise BadInput(
                    f'"features" names "{feature}", but {asset or "the table"} has {len(matches) or "no"} such '
                    f"columns among {', '.join(own.values())}"
                )
            columns += matches
        return columns

    def time_of(self, cells: list[str]) -> str:
        clock = "" if self.clock is None else cells[self.clock]
        return f"{cells[self.date]} {clock}" if _CLOCK.fullmatch(clock) else cells[self.date]


def detect_layout(lines: list[str], features: Sequence[str]) -> TableLayout:
    if not any(map(str.strip, lines)):
        raise BadInput("the file is empty")
    tables = {separator: split_rows(lines[:_LINES_SEARCHED], separator) for separator in _SEPARATORS}
    for attempt in (_named_fields, partial(_column_per_asset, features=features), _no_header):
        for separator, rows in tables.items():
            if layout := attempt(separator, rows):
                return layout
    raise BadInput('no table of prices was found; it needs a "Date" column and a "Close" column')


def _named_fields(separator: str, rows: list[Row]) -> TableLayout | None:
    for at, row in enumerate(rows):
        names = dict(enumerate(row.cells))
        if not (columns_of("close", names) or columns_of("adjusted", names)):
            continue
        # pandas writes two rows of names, for the fields and for the tickers, in either order.
        for tickers in rows[max(at - 1, 0) : at + 2]:
            if {normalise_name(row.cells[0]), normalise_name(tickers.cells[0])} == {"price", "ticker"}:
                fields = dict(enumerate(zip(tickers.cells[1:], row.cells[1:], strict=False), 1))
                first_line = max(row.line, tickers.line) + 1
                return TableLayout(separator, first_line, _width(row), 0, _assets(row, fields), fields=fields)
        row = _completed(row, rows[at + 1 :])
        names = dict(enumerate(row.cells))
        if layout := _with_times(separator, row, rows[at + 1 :]):
            prices, ticker = _price_columns(row, names), _column("ticker", row, names)
            taken = layout.date, layout.clock, ticker
            fields = {at: ("", name) for at, name in names.items() if name and at not in taken}
            return replace(layout, assets={"": prices}, ticker=ticker, fields=fields)
    return None


def _column_per_asset(separator: str, rows: list[Row], features: Sequence[str]) -> TableLayout | None:
    for index, row in enumerate(rows):
        layout = _with_times(separator, row, rows[index + 1 :])
        if layout is None or any(map(is_time, row.cells)):
            continue
        body = [below for below in rows[index + 1 :] if not is_missing(_cell(below, layout.date))]
        if not _starts_with_time(body, layout.date):
            continue
        names = {at: name for at, name in enumerate(row.cells) if name and at not in (layout.date, layout.clock)}
        shared = {at: ("", name) for at, name in names.items() if any(same_name(name, each) for each in features)}
        names = {at: name for at, name in names.items() if at not in shared}
        if any(columns_of(role, names) for role in ("ticker", "volume", *PRICES)):
            raise BadLine(row.line, f'the header has no "Close" column, only {", ".join(filter(None, row.cells))}')
        split = {at: split_asset(name, features) for at, name in names.items()}
        named = {at for at, (_, name) in split.items() if any(same_name(name, each) for each in features)}
        if fields := {at: each for at, each in split.items() if at in named or not _holds_text(body, at)}:
            text = {at: ("", name) for at, name in names.items() if at not in fields}
            return replace(layout, assets=_assets(row, fields), fields=fields | shared | text)
    return None


def _no_header(separator: str, rows: list[Row]) -> TableLayout | None:
    for at, row in enumerate(rows):
        width = _width(row)
        clock = 1 if width > 2 and (":" in row.cells[1] or re.fullmatch(r"0\d{5}", row.cells[1])) else None
        start = 2 if clock else 1
        prices = row.cells[start:width][:4]
        if not (is_time(row.cells[0]) and any(map(is_number, prices))):
            continue
        if at and _width(rows[at - 1]) == width:
            above = rows[at - 1]
            raise BadLine(above.line, f'the header needs "Date" and "Close" columns, but has {", ".join(above.cells)}')
        if len(prices) not in (1, 4):
            raise BadLine(row.line, 'these columns need a header that names "Date" and "Close"')
        columns = {role: start + offset for offset, role in enumerate(PRICES[:4] if len(prices) == 4 else ["close"])}
        fields = {at: ("", f"column {at + 1}") for at in range(start, width)}
        return TableLayout(separator, row.line, width, 0, {"": columns}, clock, guessed=True, fields=fields)
    return None


def _completed(header: Row, below: list[Row]) -> Row:
    """Names a column that the header leaves out: the time after the date, R's row names, or a last one."""
    names, dated = dict(enumerate(header.cells)), (row for row in below if any(map(is_time, row.cells)))
    if (first := next(dated, None)) is None:
        return header
    if len(header.cells) == len(first.cells) == _width(first) and not header.cells[-1]:
        return Row(header.line, [*header.cells[:-1], "Unnamed"])
    if len(header.cells) + 1 not in (len(first.cells), _width(first)):
        return header
    if not (dates := columns_of("date", names)):
        return Row(header.line, ["Date", *header.cells]) if is_time(first.cells[0]) else header
    after = dates[0] + 1
    clock = _cell(first, after)
    if _CLOCK.fullmatch(clock) and not is_number(clock) and not columns_of("clock", names):
        return Row(header.line, [*header.cells[:after], "Time", *header.cells[after:]])
    return header


def _date_columns(header: Row, below: list[Row]) -> list[int]:
    """The best name whose column holds dates: a "day" may hold weekdays."""
    names = dict(enumerate(header.cells))
    best = columns_of("date", names)
    while columns := columns_of("date", names):
        if any(is_time(_cell(row, at)) for row in below for at in columns):
            return columns
        names = {at: name for at, name in names.items() if at not in columns}
    unnamed_index = not header.cells[0] and _starts_with_time(below, 0)  # As pandas writes it.
    return [0] if unnamed_index else best


def _with_times(separator: str, header: Row, below: list[Row]) -> TableLayout | None:
    names, dates = dict(enumerate(header.cells)), _date_columns(header, below)
    if not dates or len(names) < 2:
        return None
    clock = next((column for column in columns_of("clock", names) if column != dates[0]), None)
    if len([column for column in dates if column != clock]) > 1:
        raise BadLine(header.line, f'the header has more than one "{names[dates[0]]}" column')
    return TableLayout(separator, header.line + 1, _width(header), dates[0], {}, clock)


def _starts_with_time(rows: list[Row], column: int) -> bool:
    return bool(rows) and is_time(_cell(rows[0], column))


def _holds_text(rows: list[Row], column: int) -> bool:
    cells = [_cell(row, column) for row in rows]
    return not (any(map(is_number, cells)) or all(map(is_missing, cells)))


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _assets(header: Row, fields: Fields) -> dict[str, Columns]:
    by_asset: dict[str, dict[int, str]] = {}
    for column, (asset, name) in fields.items():
        by_asset.setdefault(asset.upper(), {})[column] = name
    return {asset: _price_columns(header, names) for asset, names in by_asset.items() if asset}


def _price_columns(header: Row, names: dict[int, str]) -> Columns:
    columns = {role: at for role in PRICES if (at := _column(role, header, names)) is not None}
    if not columns.keys() & {"close", "adjusted"}:
        raise BadLine(header.line, f'the header has no close to go with "{header.cells[min(names)]}"')
    return columns


def _column(role: str, header: Row, names: dict[int, str]) -> int | None:
    columns = columns_of(role, names)
    if len(columns) > 1:
        raise BadLine(header.line, f'the header has more than one "{header.cells[columns[0]]}" column')
    return columns[0] if columns else None


def _width(row: Row) -> int:
    return max(at for at, cell in enumerate(row.cells) if cell) + 1
