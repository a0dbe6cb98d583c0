"""Where an episode's bars come from: a formula, or price files."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.games.options import bad_option, one_of, whole_number
from playcall.games.prices import ReadOptions, Series, format_times, price_files, read_prices

STOCKS = Path(__file__).with_name("stocks.csv")

_DEFAULT_LENGTH = 256
_TRAINING_SHARE = 0.8
_CYCLE_BARS, _AMPLITUDE = (20, 40), 0.05


@dataclass(frozen=True)
class EpisodeBars:
    """The bars that fill an episode's first window, and then those that it trades."""

    bars: Array
    """[time, assets, 4]"""
    labels: list[str]


class Market(Protocol):
    names: list[str]

    def stretch(self, lead: int, random: np.random.Generator) -> EpisodeBars:
        """`lead` bars that fill the first window, then the bars to trade."""


class PeriodicMarket:
    """Each log price is a sine wave, with its cycle and phase drawn per episode. A bar opens at the last close."""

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
        return EpisodeBars(bars, [f"bar {at}" for at in range(1 - lead, self._length + 1)])


class RecordedMarket:
    """Only the times at which every asset has a bar, since an order filled at a stale price would be free money."""

    def __init__(self, series: dict[str, Series], period: str, split: Any = None, length: int | None = None) -> None:
        self.names = list(series)
        times = reduce(np.intersect1d, (asset.times for asset in series.values()))
        if not len(times):
            raise BadInput(f'{", ".join(series)} have no dates in common; choose among them with the option "assets"')
        self._bars = np.stack([asset.bars[np.isin(asset.times, times)] for asset in series.values()], 1)
        self._labels = format_times(times)
        cut = int(len(times) * _TRAINING_SHARE if split is None else np.searchsorted(times, _date(split)))
        periods = {"train": (0, cut), "test": (cut, len(times)), "all": (0, len(times))}
        self._period = one_of("period", period, periods)
        self._start, self._end = periods[period]
        self._length = length or (_DEFAULT_LENGTH if period == "train" else len(times))

    def stretch(self, lead: int, random: np.random.Generator) -> EpisodeBars:
        earliest = max(self._start, lead)
        if earliest >= self._end:
            raise BadInput(
                f'the "{self._period}" period has no bar to trade: there are {len(self._labels)} bars from '
                f'{self._labels[0]} to {self._labels[-1]}, and the window needs {lead}; change "split" or "window"'
            )
        length = min(self._length, self._end - earliest)
        start = int(random.integers(earliest, self._end - length + 1))
        chosen = slice(start - lead, start + length)
        return EpisodeBars(self._bars[chosen], self._labels[chosen])


def load_series(prices: Any, assets: Any = None, reading: ReadOptions | None = None) -> dict[str, Series]:
    """The chosen assets, in the order chosen, of "stocks" or of one or more paths."""
    paths = [STOCKS] if prices == "stocks" else prices if isinstance(prices, list | tuple) else [prices]
    if not paths or not all(isinstance(path, str | Path) and path for path in paths):
        raise bad_option("prices", '"periodic", "stocks", a path or a list of paths', prices)
    files = price_files(Path(path).expanduser() for path in paths)
    found = _read_cached(tuple((file, file.stat().st_ino, file.stat().st_mtime_ns) for file in files), reading)
    if assets is None:
        return found
    wanted = assets if isinstance(assets, list | tuple) else [assets]
    spellings = {name.casefold(): name for name in found}
    names = [spellings.get(str(name).casefold(), "") for name in wanted]
    if not names or not all(names) or len(set(names)) < len(names):
        raise bad_option("assets", f"different names among {', '.join(found)}", assets)
    return {name: found[name] for name in names}


@lru_cache(maxsize=4)
def _read_cached(versions: tuple[tuple[Path, int, int], ...], reading: ReadOptions | None) -> dict[str, Series]:
    """Every copy of a game asks for the same files."""
    return read_prices((path for path, *_ in versions), reading)


def _date(split: Any) -> np.datetime64:
    try:
        return np.datetime64(date.fromisoformat(str(split)))
    except ValueError:
        raise bad_option("split", "a date such as 2011-01-31", split) from None
