"""Gathers the quotes of any number of files into one series for each asset."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.games.prices.table import Quote, ReadOptions, read_quotes


@dataclass(frozen=True)
class Series:
    times: Array
    """Ascending, as datetime64."""
    bars: Array
    """[times, 4]: open, high, low and close, all adjusted by the same factor."""
    adjusted: bool
    skipped: int
    """Rows with no close, and bad rows that were left out."""


def read_prices(paths: Iterable[Path], options: ReadOptions | None = None) -> dict[str, Series]:
    """A folder means every price file in it. Files that name the same asset are joined."""
    by_asset: dict[str, list[Quote]] = defaultdict(list)
    skipped = Counter[str]()
    for path in price_files(paths):
        quotes, left_out = read_quotes(path, options or ReadOptions())
        skipped.update(left_out)
        for quote in quotes:
            by_asset[quote.asset].append(quote)
    return {asset: _series(by_asset[asset], skipped[asset]) for asset in sorted(by_asset)}


def price_files(paths: Iterable[Path]) -> list[Path]:
    files = []
    for path in paths:
        if path.is_dir():
            inside = sorted(
                file
                for file in path.iterdir()
                if file.suffix.lower() in (".csv", ".tsv") and not file.name.startswith(".") and file.is_file()
            )
            if not inside:
                raise BadInput(f"{path}: the folder has no .csv or .tsv files")
            files += inside
        elif path.is_file():
            files.append(path)
        else:
            raise BadInput(f"{path}: there is no such price file")
    return files


def format_times(times: Array) -> list[str]:
    """In ISO form, and as plain dates if all are at midnight."""
    daily = (times == times.astype("datetime64[D]")).all()
    return [str(text) for text in np.datetime_as_string(times, "D" if daily else "s")]


def _series(quotes: list[Quote], skipped: int) -> Series:
    by_time: dict[datetime, Quote] = {}
    for quote in quotes:
        earlier = by_time.setdefault(quote.time, quote)
        if earlier.bar != quote.bar:
            where = f"line {earlier.line}" + ("" if earlier.path == quote.path else f" of {earlier.path}")
            raise BadInput(
                f"{quote.path}: line {quote.line}: {quote.asset} has other prices for {quote.time} on {where}; "
                'remove one, or add a "Ticker" column if they are different assets'
            )
        if quote.adjusted != quotes[0].adjusted:
            raise BadInput(f"only one of {quotes[0].path} and {quote.path} has an adjusted close for {quote.asset}")
    times = sorted(by_time)
    bars = np.array([by_time[time].bar for time in times])
    return Series(np.array(times, "datetime64[ms]"), bars, quotes[0].adjusted, skipped)
