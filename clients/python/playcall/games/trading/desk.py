"""The trading desk. It receives bars one at a time, so it cannot look ahead, in a backtest or on a live feed."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.games.options import number, one_of, whole_number
from playcall.games.trading.account import Account, Fill
from playcall.games.trading.orders import ORDERS, Orders

OPEN, HIGH, LOW, CLOSE = range(4)

_RUIN = 0.01
_MAX_COMMISSION = 0.1


class Desk:
    """Turns price bars into observations, and simulates an account that follows a policy's orders. For each bar:

    reward = desk.receive(bar)              # fill the waiting orders, and add the bar to the window
    if desk.ready:                          # the window is full
        desk.place(decide(desk.observe()))  # queue orders for the next bar's open
    """

    def __init__(
        self,
        assets: int,
        orders: str = "discrete",
        window: int = 32,
        commission: float = 0.001,
        cash: float = 10_000,
        features: int = 0,
    ) -> None:
        """`features` is how many other numbers come with each asset's bar."""
        self.assets, self.window = whole_number("assets", assets, 1), whole_number("window", window, 1)
        self.orders: Orders = ORDERS[one_of("orders", orders, ORDERS)](assets)
        self.features = whole_number("features", features, 0)
        shapes = {"external": (window, 4 * assets), "internal": (assets + 2,)}
        if features:
            shapes["features"] = (window, features * assets)
        self.observation_space: spaces.Space[Any] = spaces.Dict(
            {name: spaces.Box(-np.inf, np.inf, shape) for name, shape in shapes.items()}
        )
        self.commission = number("commission", commission, 0, _MAX_COMMISSION)
        self.starting_cash = number("cash", cash, 1)
        self.clear()

    def clear(self) -> None:
        """Resets to the starting cash and an empty window."""
        self.account = Account(self.assets, self.starting_cash, self.commission)
        self.equity = self.starting_cash
        self.fills: list[Fill] = []
        """The orders that were filled at the latest bar's open."""
        self._waiting: dict[int, float] = {}
        self._changes = np.zeros((self.window, self.assets, 4), np.float32)
        self._features = np.zeros((self.window, self.assets, self.features), np.float32)
        self._closes: list[float] = []
        self._bars_seen = 0

    @property
    def ready(self) -> bool:
        return self._bars_seen > self.window

    @property
    def ruined(self) -> bool:
        return self.equity <= _RUIN * self.starting_cash

    def receive(self, bar: ArrayLike, features: ArrayLike = ()) -> float:
        """Fills the waiting orders at the bar's open. Returns the growth of equity by its close, as 100 * log.

        A bar is [assets, 4]: open, high, low and close. Its features are [assets, features], as known at its close.
        """
        prices = np.asarray(bar, float)
        columns = prices.T.tolist()
        if prices.shape != (self.assets, 4) or not all(0 < price < math.inf for row in columns for price in row):
            raise BadInput(f"a bar is 4 positive prices for each of {self.assets} assets, not {prices.tolist()}")
        if self.features or np.size(features):
            self._receive_features(np.asarray(features, float))
        if self._closes:
            self._changes[:-1] = self._changes[1:]
            self._changes[-1] = 100 * np.log(prices.T / self._closes).T
        self._closes = columns[CLOSE]
        self._bars_seen += 1
        self.fills = self.account.rebalance(self._waiting, columns[OPEN])
        self._waiting = {}
        before, self.equity = self._floored_equity, self.account.equity(self._closes)
        return 100 * math.log(self._floored_equity / before)

    def observe(self) -> ArrayDict:
        if not self.ready:
            raise BadInput(f"an observation needs {self.window + 1} bars, but {self._bars_seen} have been received")
        equity = self._floored_equity
        shares = [value / equity for value in (*self.account.values(self._closes), self.account.cash)]
        observation = {
            "external": self._changes.reshape(self.window, -1).copy(),
            "internal": np.array([*shares, self.equity / self.starting_cash - 1], np.float32),
        }
        if self.features:
            observation["features"] = self._features.reshape(self.window, -1).copy()
        return observation

    def place(self, action: Array) -> None:
        """The orders wait for the next bar, and replace any that were waiting."""
        self._waiting = self.orders.shares(np.asarray(action), self.account.units)

    def _receive_features(self, values: Array) -> None:
        if values.shape != (self.assets, self.features) or not np.isfinite(values).all():
            raise BadInput(
                f"a bar's features are {self.features} finite numbers for each of {self.assets} assets, "
                f"not {values.tolist()}"
            )
        self._features[:-1] = self._features[1:]
        self._features[-1] = values

    @property
    def _floored_equity(self) -> float:
        # A short position can make equity negative, where its logarithm is undefined.
        return max(self.equity, _RUIN * self.starting_cash)
