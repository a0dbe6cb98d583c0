"""Trading on past prices, on a synthetic market, or on a live feed."""

from playcall.games.trading.desk import Desk
from playcall.games.trading.game import Trading

__all__ = ["Desk", "Trading"]
