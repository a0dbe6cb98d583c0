"""From the prices that a file states to bars on one scale."""

from collections.abc import Iterable
from typing import NamedTuple

# Vendors' closes often lie just outside the day's range, since they come from another feed or are settlement prices.
_SLACK = 0.02

Bar = tuple[float, float, float, float]
"""Open, high, low and close."""


class StatedPrices(NamedTuple):
    open: float | None = None
    high: float | None = None
    low: float | None = None
    close: float | None = None
    adjusted: float | None = None

    def spans(self, price: float | None, slack: float = 0) -> bool:
        """Whether a price is within the low and the high, as far as the three are stated."""
        return price is None or (self.low or price) * (1 - slack) <= price <= (self.high or price) * (1 + slack)


def adjusted_already(rows: Iterable[StatedPrices]) -> bool:
    """Some vendors adjust the open, high and low, but not the close. Those then span only the adjusted close."""
    return sum(row.spans(row.adjusted) - row.spans(row.close) for row in rows if row.adjusted and row.close) > 0


def make_bar(stated: StatedPrices, already_adjusted: bool) -> Bar | None:
    """None if the prices contradict each other."""
    close = stated.adjusted or stated.close
    assert close is not None
    if stated.close is None:
        return close, close, close, close  # The other prices cannot be adjusted without it.
    last = close if already_adjusted else stated.close
    first = stated.open or last
    if not (stated.spans(first, _SLACK) and stated.spans(last, _SLACK)):
        return None
    factor = close / last
    return first * factor, (stated.high or max(first, last)) * factor, (stated.low or min(first, last)) * factor, close
