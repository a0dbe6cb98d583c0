"""Reads price files as people download them."""

from playcall.games.prices.reader import Series, format_times, price_files, read_prices
from playcall.games.prices.table import ReadOptions

__all__ = ["ReadOptions", "Series", "format_times", "price_files", "read_prices"]
