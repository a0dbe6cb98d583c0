"""Reads price files as people download them."""

from playcall.games.prices.reader import Series, price_files, read_prices, spell_times
from playcall.games.prices.table import Reading

__all__ = ["Reading", "Series", "price_files", "read_prices", "spell_times"]
