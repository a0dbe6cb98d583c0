"""Each server's client behind one interface. A module here is imported only where its library is installed."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any

from numpy.typing import NDArray

Step = Callable[[NDArray[Any]], Awaitable[Any]]
"""From the observations [games, ...] of one loop, to its actions."""

Open = Callable[[str, int], AbstractAsyncContextManager[Step]]
"""Opens so many games of a model, to be stepped together."""
