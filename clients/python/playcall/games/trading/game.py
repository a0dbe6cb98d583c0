"""A backtest as a Gymnasium game: a market's bars, fed to a desk."""

import warnings
from dataclasses import replace
from typing import Any

import gymnasium

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.text import printable
from playcall.games.options import bad_option, whole_number
from playcall.games.periods import Periods
from playcall.games.prices import ReadOptions, Series
from playcall.games.trading.desk import CLOSE, OPEN, Desk
from playcall.games.trading.markets import Market, PeriodicMarket, RecordedMarket, load_series
from playcall.games.trading.performance import Backtest, Performance
from playcall.games.trading.picture import TradeHistory, draw_history


class Trading(gymnasium.Env[ArrayDict, Array]):
    """An episode's return is 100 * log(final equity / starting cash). It terminates only if 99% is lost."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(
        self,
        prices: Any = "periodic",
        assets: Any = None,
        orders: str = "discrete",
        window: int = 32,
        commission: float = 0.001,
        cash: float = 10_000,
        length: int | None = None,
        period: Any = None,
        split: Any = None,
        dates: str | None = None,
        decimal: str | None = None,
        skip_bad_rows: bool = False,
        render_mode: str | None = None,
        encoding: str | None = None,
        validation_split: Any = None,
        features: Any = None,
    ) -> None:
        length = None if length is None else whole_number("length", length, 1)
        self.market: Market
        self._features = _column_names(features)
        source = prices if isinstance(prices, str) else None
        if source != "periodic":
            series = load_series(prices, assets, ReadOptions(dates, decimal, skip_bad_rows, encoding, self._features))
            self.market = RecordedMarket(series, "train" if period is None else period, split, length, validation_split)
            if features is None and source != "stocks":
                _warn_of_unread_columns(series)
        elif period or split or validation_split or features:
            raise BadInput(
                'the periodic market has no dates or columns; "period", "split", "validation_split" and "features" '
                'need the option "prices"'
            )
        else:
            self.market = PeriodicMarket(assets, length)
        self.desk = Desk(len(self.market.names), orders, window, commission, cash, len(self._features))
        self.observation_space, self.action_space = self.desk.observation_space, self.desk.orders.space
        self.render_mode = render_mode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ArrayDict, dict[str, Any]]:
        super().reset(seed=seed)
        lead = self.desk.window + 1
        self.stretch = self.market.stretch(lead, self.np_random)
        self.desk.clear()
        for bar, features in zip(self.stretch.bars[:lead], self.stretch.features, strict=False):
            self.desk.receive(bar, features)
        self._ahead, self._features_ahead = self.stretch.bars[lead:], self.stretch.features[lead:]
        shown = slice(lead - 1, None)
        self._history = TradeHistory(self.market.names, self.stretch.labels[shown], self.stretch.bars[shown, :, CLOSE])
        self._buy_and_hold_equity = self._buy_and_hold()
        self._time = 0
        self._performance, self._benchmark = (
            Performance(self.desk.equity, self.market.bars_per_year) for _ in range(2)
        )
        return self.desk.observe(), self._record_step()

    def step(self, action: Array) -> tuple[ArrayDict, float, bool, bool, dict[str, Any]]:
        self.desk.place(action)
        reward = self.desk.receive(self._ahead[self._time], self._features_ahead[self._time])
        self._time += 1
        self._measure()
        ruined = self.desk.ruined
        out_of_bars = self._time == len(self._ahead) and not ruined
        return self.desk.observe(), reward, ruined, out_of_bars, self._record_step()

    def render(self) -> Any:
        return draw_history(self._history)

    def describe_periods(self) -> Periods | None:
        """Returns None for the periodic market, which draws new prices for every episode."""
        if not isinstance(self.market, RecordedMarket):
            return None
        periods = self.market.periods(self.desk.window + 1)
        return replace(periods, options=periods.options | {"features": list(self._features)})

    def use_period(self, period: Any, length: int | None = None) -> None:
        """Plays this period from the next reset on, as one episode unless a length is given."""
        assert isinstance(self.market, RecordedMarket), "the periodic market has no periods"
        self.market.use_period(period, length)

    def oracle_action(self) -> Array:
        """The orders of an oracle that sees the next bar: a baseline, which no real trader can follow."""
        coming = self._ahead[self._time]
        return self.desk.orders.best(coming[:, CLOSE] / coming[:, OPEN])

    def _buy_and_hold(self) -> list[float]:
        """The equity at each close of equal parts bought at the first open, after commission."""
        growth = (self._ahead[:, :, CLOSE] / self._ahead[0, :, OPEN]).mean(1)
        cash = self.desk.starting_cash
        return [cash, *(cash / (1 + self.desk.commission) * growth).tolist()]

    def _measure(self) -> None:
        desk = self.desk
        self._performance.add(desk.equity, sum(abs(fill.units) * fill.price for fill in desk.fills))
        bought = desk.starting_cash / (1 + desk.commission) if self._time == 1 else 0
        self._benchmark.add(self._buy_and_hold_equity[self._time], bought)

    def _record_step(self) -> dict[str, Any]:
        desk, buy_and_hold = self.desk, self._buy_and_hold_equity[self._time]
        self._history.add(desk.equity, buy_and_hold, desk.fills)
        return {
            "time": self._history.labels[self._time],
            "equity": desk.equity,
            "buy_and_hold": buy_and_hold,
            "commission": desk.account.commission_paid,
            "fills": desk.fills,
            "performance": Backtest(self._performance.measures(), self._benchmark.measures()),
        }


def _column_names(features: Any) -> tuple[str, ...]:
    names = [] if features is None else [features] if isinstance(features, str) else features
    if not (isinstance(names, list | tuple) and all(isinstance(name, str) and name.strip() for name in names)):
        raise bad_option("features", "the name of a column, or a list of them", features)
    return tuple(dict.fromkeys(names))


def _warn_of_unread_columns(series: dict[str, Series]) -> None:
    if unread := dict.fromkeys(name for asset in series.values() for name in asset.unread):
        warnings.warn(
            f"these columns of the prices are not observed: {printable(', '.join(unread))}; "
            'name those to observe in the game option "features", or set it to []',
            stacklevel=1,
        )
