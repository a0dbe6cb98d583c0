"""Each server's client behind one interface. A module here is imported only where its library is installed."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any

from benchmarks.serving.script import Inputs

Step = Callable[[Inputs], Awaitable[Any]]
"""From the inputs of one loop's games, to their actions."""

Open = Callable[[str, int], AbstractAsyncContextManager[Step]]
"""Opens so many games of a model, to be stepped together."""
