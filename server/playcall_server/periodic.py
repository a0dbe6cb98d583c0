"""Work that a server repeats."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

log = logging.getLogger(__name__)


def every(seconds: float, call: Callable[[], Awaitable[None] | None]) -> asyncio.Task[None]:
    """Makes the call after each interval until the task is cancelled, even if it fails."""

    async def repeat() -> None:
        while True:
            await asyncio.sleep(seconds)
            try:
                if (pending := call()) is not None:
                    await pending
            except Exception:
                log.exception("a periodic task failed, and will be tried again")

    return asyncio.create_task(repeat())
