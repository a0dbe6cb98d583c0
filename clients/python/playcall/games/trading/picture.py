"""Draws an episode so far: equity beside buy-and-hold, and below it the prices with the trades marked."""

from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

import numpy as np

from playcall.formats.members import Array
from playcall.games.canvas import BLUE, GOLD, GREEN, GREY, RED, SLATE, STEEL, WHITE, Canvas, Colour
from playcall.games.trading.account import Fill

_WIDTH, _HEIGHT, _LEFT, _RIGHT = 800, 500, 72, 784
_EQUITY_PANEL, _PRICE_PANEL = (40, 240), (280, 470)
_ASSET_COLOURS = BLUE, (190, 140, 250), (110, 220, 226), (240, 160, 200), WHITE
_MAX_NAMES = 5
_MIN_MARKED_SHARE = 0.02


@dataclass
class TradeHistory:
    names: list[str]
    labels: list[str]
    closes: Array
    """[time, assets] for the whole episode. Only those up to the latest equity are drawn."""
    equity: list[float] = field(default_factory=list)
    buy_and_hold: list[float] = field(default_factory=list)
    fills: list[list[Fill]] = field(default_factory=list)

    def add(self, equity: float, buy_and_hold: float, fills: list[Fill]) -> None:
        self.equity.append(equity)
        self.buy_and_hold.append(buy_and_hold)
        self.fills.append(fills)


class _Panel:
    def __init__(self, canvas: Canvas, rows: tuple[int, int], values: Array, bars: int) -> None:
        self._canvas, self._bars = canvas, bars
        self._top, self._bottom = rows
        margin = 0.08 * max(np.ptp(values), 0.02 * abs(values.max()))
        self._low, self._high = values.min() - margin, values.max() + margin
        canvas.box((_LEFT, self._top), (_RIGHT, self._bottom), SLATE, rounding=4)
        rough = (self._high - self._low) / 5
        step = min(tick for tick in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if tick >= rough)
        for level in np.arange(np.ceil(self._low / step), self._high / step) * step:
            canvas.line([(_LEFT, self._y(level)), (_RIGHT, self._y(level))], STEEL, 0.5)
            canvas.text((_LEFT - 8, self._y(level)), f"{level:,.6g}", GREY, 12, "rm")

    def plot(self, values: Array, colour: Colour, width: float) -> None:
        self._canvas.line(zip(self._x(np.arange(len(values))), self._y(values), strict=True), colour, width)

    def mark(self, time: float, value: float, bought: bool) -> None:
        x, y, away = self._x(time), self._y(value), 1 if bought else -1
        corners = [(x, y + 2 * away), (x - 4.5, y + 10 * away), (x + 4.5, y + 10 * away)]
        self._canvas.polygon(corners, GREEN if bought else RED)

    def _x(self, time: Any) -> Any:
        return _LEFT + (_RIGHT - _LEFT) * time / self._bars

    def _y(self, value: Any) -> Any:
        return self._bottom + (self._top - self._bottom) * (value - self._low) / (self._high - self._low)


def draw_history(history: TradeHistory) -> Array:
    canvas = Canvas(_WIDTH, _HEIGHT)
    _draw_equity(canvas, history)
    _draw_prices(canvas, history)
    canvas.text((_LEFT, _HEIGHT - 15), history.labels[0], GREY, 12)
    canvas.text((_RIGHT, _HEIGHT - 15), history.labels[-1], GREY, 12, "rm")
    return canvas.pixels()


def _draw_equity(canvas: Canvas, history: TradeHistory) -> None:
    equity, buy_and_hold = curves = np.array([history.equity, history.buy_and_hold])
    panel = _Panel(canvas, _EQUITY_PANEL, curves, len(history.labels) - 1)
    panel.plot(buy_and_hold, GREY, 1.5)
    panel.plot(equity, GOLD, 2)
    y = _EQUITY_PANEL[0] - 18
    canvas.text((_LEFT, y), f"Equity {equity[-1]:,.0f} ({equity[-1] / equity[0] - 1:+.1%})", GOLD)
    canvas.text(
        (_LEFT + 250, y), f"Buy and hold {buy_and_hold[-1]:,.0f} ({buy_and_hold[-1] / buy_and_hold[0] - 1:+.1%})", GREY
    )
    canvas.text((_RIGHT, y), history.labels[len(equity) - 1], WHITE, anchor="rm")


def _draw_prices(canvas: Canvas, history: TradeHistory) -> None:
    first = history.closes[0]
    indexed = 100 * history.closes[: len(history.equity)] / first
    panel = _Panel(canvas, _PRICE_PANEL, indexed, len(history.labels) - 1)
    y = _PRICE_PANEL[0] - 16
    canvas.text((_LEFT, y), "Prices, from 100", WHITE, 13)
    for asset, (name, colour) in enumerate(zip(history.names, cycle(_ASSET_COLOURS))):
        panel.plot(indexed[:, asset], colour, 1.5)
        if asset < _MAX_NAMES:
            canvas.text((_LEFT + 130 + 90 * asset, y), name[:10], colour, 13)
    canvas.text((_RIGHT - 44, y), "bought", GREEN, 13, "rm")
    canvas.text((_RIGHT, y), "sold", RED, 13, "rm")
    for time, fills in enumerate(history.fills):
        for fill in fills:
            # WeightOrders trade a little on every bar, which would bury the trades that matter.
            if abs(fill.units * fill.price) >= min(_MIN_MARKED_SHARE, 0.5 / len(first)) * history.equity[time]:
                panel.mark(time - 1, 100 * fill.price / first[fill.asset], fill.units > 0)
