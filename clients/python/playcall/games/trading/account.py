"""Cash and holdings. Plain floats are several times as fast as arrays for a handful of assets."""

from collections.abc import Sequence
from typing import NamedTuple

_PRECISION = 1e-12
_MIN_TRADE = 1e-9


class Fill(NamedTuple):
    asset: int
    units: float
    """Negative for a sale."""
    price: float
    commission: float


class Account:
    def __init__(self, assets: int, cash: float, commission: float) -> None:
        self.cash = cash
        self.units = [0.0] * assets
        self.commission_paid = 0.0
        self._rate = commission

    def values(self, prices: Sequence[float]) -> list[float]:
        return [units * price for units, price in zip(self.units, prices, strict=True)]

    def equity(self, prices: Sequence[float]) -> float:
        return self.cash + sum(self.values(prices))

    def rebalance(self, shares: dict[int, float], prices: Sequence[float]) -> list[Fill]:
        """Trades some assets until each is that share of the equity which is left after commission."""
        values = self.values(prices)
        before = self.cash + sum(values)
        if not shares or before <= 0:
            return []
        # Commission and trades depend on each other. Each round shrinks the error by the rate of commission.
        after, guess = before, 0.0
        while abs(after - guess) > _PRECISION * (before + abs(after)):
            guess = after
            after = before - self._rate * sum([abs(share * guess - values[asset]) for asset, share in shares.items()])
        fills = []
        for asset, share in shares.items():
            cost = share * after - values[asset]
            if abs(cost) > _MIN_TRADE * before:
                fill = Fill(asset, cost / prices[asset], prices[asset], self._rate * abs(cost))
                self.units[asset] = share * after / fill.price
                self.cash -= cost + fill.commission
                self.commission_paid += fill.commission
                fills.append(fill)
        return fills
