"""The first release's path of `playcall.games.make_one`."""

from playcall.games.adapters.building import make_one

__all__ = ["make_one"]
