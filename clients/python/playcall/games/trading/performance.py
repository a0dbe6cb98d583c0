"""The usual measures of a backtest, brought up to date with each bar."""

import math
from typing import NamedTuple


class Backtest(NamedTuple):
    policy: dict[str, float]
    buy_and_hold: dict[str, float]


class Performance:
    """Call `add` with each bar's equity, and read `measures` at any time."""

    def __init__(self, cash: float, bars_per_year: float) -> None:
        self._cash = self._equity = self._peak = cash
        self._bars_per_year, self._bars = bars_per_year, 0
        self._mean = self._squared_deviations = self._drawdown = self._turnover = 0.0

    def add(self, equity: float, traded: float) -> None:
        """`traded` is the value that was bought and sold at the bar's open."""
        gain = equity / self._equity - 1
        self._turnover += traded / self._equity
        self._equity, self._peak = equity, max(self._peak, equity)
        self._drawdown = max(self._drawdown, 1 - equity / self._peak)
        # Welford's update of the mean and the variance.
        self._bars += 1
        deviation = gain - self._mean
        self._mean += deviation / self._bars
        self._squared_deviations += deviation * (gain - self._mean)

    def measures(self) -> dict[str, float]:
        """The Sharpe ratio is annualised, with no risk-free rate. It is 0 where the returns do not vary."""
        variance = self._squared_deviations / max(self._bars - 1, 1)
        return {
            "return": self._equity / self._cash - 1,
            "sharpe_ratio": self._mean * math.sqrt(self._bars_per_year / variance) if variance > 0 else 0.0,
            "worst_drawdown": self._drawdown,
            "turnover": self._turnover,
        }
