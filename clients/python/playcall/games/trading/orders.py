"""The two kinds of action. Each becomes the shares of equity that some assets should have."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces

from playcall.errors import BadInput
from playcall.formats.members import Array

HOLD, BUY, SELL, CLOSE = range(4)


class Orders(Protocol):
    space: spaces.Space[Any]

    def shares(self, action: Array, units: Sequence[float]) -> dict[int, float]: ...

    def best(self, growth: Array) -> Array:
        """The action that earns most before commission, if each asset is about to grow by that factor."""


class DiscreteOrders:
    """To buy is to go long with an equal part of the equity, and to sell is to go short. Neither adds to a position."""

    def __init__(self, assets: int) -> None:
        self.space: spaces.Space[Any] = spaces.MultiDiscrete([4] * assets)

    def shares(self, action: Array, units: Sequence[float]) -> dict[int, float]:
        orders = action.tolist()
        if action.shape != self.space.shape or not all(order in (HOLD, BUY, SELL, CLOSE) for order in orders):
            raise BadInput(f"the orders are {len(units)} of 0 (hold), 1 (buy), 2 (sell) or 3 (close), not {orders}")
        shares = {}
        for asset, (order, held) in enumerate(zip(orders, units, strict=True)):
            if order == CLOSE and held:
                shares[asset] = 0.0
            elif order == BUY and held <= 0:
                shares[asset] = 1 / len(units)
            elif order == SELL and held >= 0:
                shares[asset] = -1 / len(units)
        return shares

    def best(self, growth: Array) -> Array:
        return np.where(growth > 1, BUY, SELL)


class WeightOrders:
    """One weight for each asset and a last for cash. They are scaled to add up to 1; all zeros means all cash."""

    def __init__(self, assets: int) -> None:
        self.space: spaces.Space[Any] = spaces.Box(0, 1, (assets + 1,))

    def shares(self, action: Array, units: Sequence[float]) -> dict[int, float]:
        weights = action.tolist()
        if action.shape != self.space.shape or not all(0 <= weight < math.inf for weight in weights):
            raise BadInput(f"the weights are {len(units) + 1} numbers from 0 to 1, with cash last, not {weights}")
        total = sum(weights) or 1
        return {asset: weight / total for asset, weight in enumerate(weights[:-1])}

    def best(self, growth: Array) -> Array:
        with_cash = np.append(growth, 1)
        return np.asarray(np.arange(len(with_cash)) == with_cash.argmax(), np.float32)


ORDERS: dict[str, type[DiscreteOrders | WeightOrders]] = {"discrete": DiscreteOrders, "weights": WeightOrders}
