"""Gathers the quotes of any number of files into one series for each asset."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.games.prices.table import Quote, ReadOptions, read_table

# A table with no tickers is named after its file, and one that comes from no file takes this name.
_NO_FILE = Path("prices")


@dataclass(frozen=True)
class Series:
    times: Array
    """Ascending, as datetime64."""
    bars: Array
    """[times, 4]: open, high, low and close, all adjusted by the same factor."""
    adjusted: bool
    skipped: int
    """Rows with no close, and bad rows that were left out."""
    features: dict[str, Array] = field(default_factory=dict)
    """The columns that were asked for. A gap repeats the value before it, and is NaN before the first value."""
    unread: tuple[str, ...] = ()
    """The names of the other columns."""


def read_prices(paths: Iterable[Path | bytes], options: ReadOptions | None = None) -> dict[str, Series]:
    """A folder means every price file in it, and bytes are a file's contents. Files that name one asset are joined."""
    options = options or ReadOptions()
    by_asset: dict[str, list[Quote]] = defaultdict(list)
    skipped = Counter[str]()
    unread: dict[str, list[str]] = defaultdict(list)
    for file in price_files(paths):
        path, data = (_NO_FILE, file) if isinstance(file, bytes) else (file, file.read_bytes())
        table = read_table(path, data, options)
        skipped.update(table.skipped)
        for quote in table.quotes:
            by_asset[quote.asset].append(quote)
        for asset in {quote.asset for quote in table.quotes}:
            unread[asset] += table.unread
    return {
        asset: _series(by_asset[asset], skipped[asset], options.features, unread[asset]) for asset in sorted(by_asset)
    }


def price_files(paths: Iterable[Path | bytes]) -> list[Path | bytes]:
    files: list[Path | bytes] = []
    for path in paths:
        if isinstance(path, bytes) or path.is_file():
            files.append(path)
        elif path.is_dir():
            inside = sorted(
                file
                for file in path.iterdir()
                if file.suffix.lower() in (".csv", ".tsv") and not file.name.startswith(".") and file.is_file()
            )
            if not inside:
                raise BadInput(f"{path}: the folder has no .csv or .tsv files")
            files += inside
        else:
            raise BadInput(f"{path}: there is no such price file")
    return files


def format_times(times: Array) -> list[str]:
    """In ISO form, and as plain dates if all are at midnight."""
    daily = (times == times.astype("datetime64[D]")).all()
    return [str(text) for text in np.datetime_as_string(times, "D" if daily else "s")]


def _series(quotes: list[Quote], skipped: int, names: tuple[str, ...], unread: list[str]) -> Series:
    by_time: dict[datetime, Quote] = {}
    for quote in quotes:
        earlier = by_time.setdefault(quote.time, quote)
        if (earlier.bar, earlier.features) != (quote.bar, quote.features):
            what = "features" if earlier.bar == quote.bar else "prices"
            where = f"line {earlier.line}" + ("" if earlier.path == quote.path else f" of {earlier.path}")
            raise BadInput(
                f"{quote.path}: line {quote.line}: {quote.asset} has other {what} for {quote.time} on {where}; "
                'remove one, or add a "Ticker" column if they are different assets'
            )
        if quote.adjusted != quotes[0].adjusted:
            raise BadInput(f"only one of {quotes[0].path} and {quote.path} has an adjusted close for {quote.asset}")
    times = sorted(by_time)
    bars = np.array([by_time[time].bar for time in times])
    columns = np.array([by_time[time].features for time in times], float).T
    features = {name: _carried_forward(column) for name, column in zip(names, columns, strict=True)}
    if empty := [name for name, column in features.items() if np.isnan(column[-1])]:
        raise BadInput(f'{quotes[0].path}: {quotes[0].asset} has no value for "{empty[0]}", which "features" names')
    stamps = np.array(times, "datetime64[ms]")
    return Series(stamps, bars, quotes[0].adjusted, skipped, features, tuple(dict.fromkeys(unread)))


def _carried_forward(column: Array) -> Array:
    """Each NaN becomes the latest value before it. A later value would let the policy look ahead."""
    latest: Array = np.maximum.accumulate(np.where(np.isnan(column), 0, np.arange(len(column))))
    return column[latest]
