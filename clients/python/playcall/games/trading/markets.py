"""Where an episode's bars come from: a formula, or price files."""

from dataclasses import dataclass
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.games.options import bad_option, is_table, whole_number
from playcall.games.periods import Period, Periods
from playcall.games.prices import ReadOptions, Series, format_times, price_files, read_prices
from playcall.games.trading.calendar import Calendar

STOCKS = Path(__file__).with_name("stocks.csv")

_DEFAULT_LENGTH = 256
_TRADING_DAYS, _YEAR = 252.0, np.timedelta64(8766, "h")
_CYCLE_BARS, _AMPLITUDE = (20, 40), 0.05


@dataclass(frozen=True)
class EpisodeBars:
    """The bars that fill an episode's first window, and then those that it trades."""

    bars: Array
    """[time, assets, 4]"""
    labels: list[str]
    features: Array
    """[time, assets, features]"""


class Market(Protocol):
    names: list[str]
    bars_per_year: float

    def stretch(self, lead: int, random: np.random.Generator) -> EpisodeBars:
        """`lead` bars that fill the first window, then the bars to trade."""


class PeriodicMarket:
    """Each log price is a sine wave, with its cycle and phase drawn per episode. A bar opens at the last close."""

    bars_per_year = _TRADING_DAYS

    def __init__(self, assets: Any, length: int | None) -> None:
        count = 1 if assets is None else whole_number("assets", assets, 1)
        self.names = [f"wave {number + 1}" for number in range(count)]
        self._length = length or _DEFAULT_LENGTH

    def stretch(self, lead: int, random: np.random.Generator) -> EpisodeBars:
        cycles, phases = random.uniform(*_CYCLE_BARS, len(self.names)), random.random(len(self.names))
        time = np.arange(lead + self._length + 1)[:, None]
        prices = 100 * np.exp(_AMPLITUDE * np.sin(2 * np.pi * (time / cycles + phases)))
        opens, closes = prices[:-1], prices[1:]
        bars = np.stack([opens, np.maximum(opens, closes), np.minimum(opens, closes), closes], -1)
        return EpisodeBars(bars, [f"bar {at}" for at in range(1 - lead, self._length + 1)], bars[..., :0])


class RecordedMarket:
    """Replays only the times at which every asset has a bar, since filling at a stale price would be free money."""

    def __init__(
        self,
        series: dict[str, Series],
        period: Any,
        split: Any = None,
        length: int | None = None,
        validation_split: Any = None,
    ) -> None:
        self.names = list(series)
        times = reduce(np.intersect1d, (asset.times for asset in series.values()))
        if not len(times):
            raise BadInput(f'{", ".join(series)} have no dates in common; choose among them with the option "assets"')
        rows = [
            np.column_stack([asset.bars, *asset.features.values()])[np.isin(asset.times, times)]
            for asset in series.values()
        ]
        self._bars, self._features = np.split(np.stack(rows, 1), [4], -1)
        # An indicator such as a moving average has no value for the first bars, so no window may reach them.
        self._warm_up = int(np.isnan(self._features).any((1, 2)).sum())
        self._labels = format_times(times)
        self.bars_per_year = float(_YEAR / np.diff(times).mean()) if len(times) > 1 else _TRADING_DAYS
        self._calendar = Calendar(times, split, validation_split)
        self.use_period(period, length or (_DEFAULT_LENGTH if period == "train" else None))

    def use_period(self, period: Any, length: int | None) -> None:
        """Without a length, an episode is the whole period."""
        self._period, self._positions = self._calendar.find(period)
        self._length = length or len(self._labels)

    def periods(self, lead: int) -> Periods:
        def described(name: str, positions: range) -> Period | None:
            traded = self._traded(positions, lead)
            return Period(name, self._labels[traded[0]], self._labels[traded[-1]], len(traded)) if traded else None

        named = {name: period for name, bars in self._calendar.named.items() if (period := described(name, bars))}
        return Periods(described(self._period, self._positions), named, self._calendar.options)

    def stretch(self, lead: int, random: np.random.Generator) -> EpisodeBars:
        if not (traded := self._traded(self._positions, lead)):
            raise BadInput(
                f'the "{self._period}" period has no bar to trade: there are {len(self._labels)} bars from '
                f"{self._labels[0]} to {self._labels[-1]}, and the first {self._warm_up + lead} only fill the window; "
                'change "period", "split", "validation_split" or "window"'
            )
        length = min(self._length, len(traded))
        start = int(random.integers(traded.start, traded.stop - length + 1))
        chosen = slice(start - lead, start + length)
        return EpisodeBars(self._bars[chosen], self._labels[chosen], self._features[chosen])

    def _traded(self, positions: range, lead: int) -> range:
        return range(max(positions.start, self._warm_up + lead), positions.stop)


def load_series(prices: Any, assets: Any = None, reading: ReadOptions | None = None) -> dict[str, Series]:
    """Reads "stocks", or one or more paths or DataFrames, and returns the chosen `assets` in the order given."""
    listed = prices if isinstance(prices, list | tuple) else [prices]
    if not listed or not all(is_table(each) or (isinstance(each, str | Path) and each) for each in listed):
        raise bad_option("prices", '"periodic", "stocks", a DataFrame, a path or a list of paths', prices)
    if isinstance(prices, str) and prices == "stocks":
        listed = [STOCKS]
    files = price_files(each.to_csv().encode() if is_table(each) else Path(each).expanduser() for each in listed)
    found = _read_cached(tuple(files), tuple(_version(file) for file in files if isinstance(file, Path)), reading)
    if assets is None:
        return found
    wanted = assets if isinstance(assets, list | tuple) else [assets]
    spellings = {name.casefold(): name for name in found}
    names = [spellings.get(str(name).casefold(), "") for name in wanted]
    if not names or not all(names) or len(set(names)) < len(names):
        raise bad_option("assets", f"different names among {', '.join(found)}", assets)
    return {name: found[name] for name in names}


def _version(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_ino, status.st_mtime_ns


@lru_cache(maxsize=4)
def _read_cached(files: tuple[Path | bytes, ...], versions: object, reading: ReadOptions | None) -> dict[str, Series]:
    """Every copy reads the same files. `versions` is only part of the cache's key, so a changed file is read again."""
    return read_prices(files, reading)
