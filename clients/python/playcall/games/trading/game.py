"""A backtest as a Gymnasium game: a market's bars, fed to a desk."""

from typing import Any

import gymnasium

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.games.options import whole_number
from playcall.games.prices import ReadOptions
from playcall.games.trading.desk import CLOSE, OPEN, Desk
from playcall.games.trading.markets import Market, PeriodicMarket, RecordedMarket, load_series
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
        period: str | None = None,
        split: str | None = None,
        dates: str | None = None,
        decimal: str | None = None,
        skip_bad_rows: bool = False,
        render_mode: str | None = None,
        encoding: str | None = None,
    ) -> None:
        length = None if length is None else whole_number("length", length, 1)
        self.market: Market
        if prices != "periodic":
            series = load_series(prices, assets, ReadOptions(dates, decimal, skip_bad_rows, encoding))
            self.market = RecordedMarket(series, "train" if period is None else period, split, length)
        elif period or split:
            raise BadInput('the periodic market has no dates; "period" and "split" need the option "prices"')
        else:
            self.market = PeriodicMarket(assets, length)
        self.desk = Desk(len(self.market.names), orders, window, commission, cash)
        self.observation_space, self.action_space = self.desk.observation_space, self.desk.orders.space
        self.render_mode = render_mode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ArrayDict, dict[str, Any]]:
        super().reset(seed=seed)
        lead = self.desk.window + 1
        self.stretch = self.market.stretch(lead, self.np_random)
        self.desk.clear()
        for bar in self.stretch.bars[:lead]:
            self.desk.receive(bar)
        self._ahead = self.stretch.bars[lead:]
        shown = slice(lead - 1, None)
        self._history = TradeHistory(self.market.names, self.stretch.labels[shown], self.stretch.bars[shown, :, CLOSE])
        self._buy_and_hold_equity = self._buy_and_hold()
        self._time = 0
        return self.desk.observe(), self._record_step()

    def step(self, action: Array) -> tuple[ArrayDict, float, bool, bool, dict[str, Any]]:
        self.desk.place(action)
        reward = self.desk.receive(self._ahead[self._time])
        self._time += 1
        ruined = self.desk.ruined
        out_of_bars = self._time == len(self._ahead) and not ruined
        return self.desk.observe(), reward, ruined, out_of_bars, self._record_step()

    def render(self) -> Any:
        return draw_history(self._history)

    def oracle_action(self) -> Array:
        """The orders of an oracle that sees the next bar: a baseline, which no real trader can follow."""
        coming = self._ahead[self._time]
        return self.desk.orders.best(coming[:, CLOSE] / coming[:, OPEN])

    def _buy_and_hold(self) -> list[float]:
        """The equity at each close of equal parts bought at the first open, after commission."""
        growth = (self._ahead[:, :, CLOSE] / self._ahead[0, :, OPEN]).mean(1)
        cash = self.desk.starting_cash
        return [cash, *(cash / (1 + self.desk.commission) * growth).tolist()]

    def _record_step(self) -> dict[str, Any]:
        desk, buy_and_hold = self.desk, self._buy_and_hold_equity[self._time]
        self._history.add(desk.equity, buy_and_hold, desk.fills)
        return {
            "time": self._history.labels[self._time],
            "equity": desk.equity,
            "buy_and_hold": buy_and_hold,
            "commission": desk.account.commission_paid,
            "fills": desk.fills,
        }
