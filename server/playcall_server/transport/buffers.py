"""One budget for the memory of calls, from a request's first byte to its reply's last, over all connections."""

import time
from collections.abc import Callable

from playcall.errors import OverLimit

FREE_BYTES = 2**16
"""A caller that holds no more than this is never refused or evicted, so a full budget does not touch small games."""
_STALL_SECONDS = 1.0


class BufferBudget:
    """When it is full, callers that have stalled are evicted, the longest first. If none has, the call is refused."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.used = 0
        self.evictable: set[Account] = set()

    def make_room(self, asker: "Account", size: int) -> None:
        now = time.monotonic()
        stalled = [each for each in self.evictable if each is not asker and each.has_stalled(now)]
        needed = self.used + size - self.limit
        if sum(each.held for each in stalled) >= needed:
            for account in sorted(stalled, key=lambda each: each.active):
                needed -= account.held
                account.evict()
                if needed <= 0:
                    return
        raise OverLimit(
            f"this call needs {size} bytes with {self.used} held for other requests and replies; "
            f"send fewer games, or raise --max-buffer-bytes from {self.limit}"
        )


class Account:
    """What one stream or one unary call holds of the budget."""

    __slots__ = ("_budget", "_on_evict", "active", "held", "waiting")

    def __init__(self, budget: BufferBudget, on_evict: Callable[[OverLimit], None] | None = None) -> None:
        """`on_evict` must end the stream. A unary call has none, since it cannot be taken back from gRPC."""
        self._budget = budget
        self._on_evict = on_evict
        self.held = 0
        self.active = time.monotonic()
        """When its client last took a reply."""
        self.waiting = 0
        """The part of `held` for calls that the engine has not answered."""

    @property
    def overdrawn(self) -> bool:
        return self._budget.used > self._budget.limit

    def has_stalled(self, now: float) -> bool:
        """A client that waits for a slow model has not."""
        return not self.waiting and now - self.active > _STALL_SECONDS

    def reserve(self, size: int) -> None:
        """Takes `size` bytes, or raises OverLimit."""
        budget = self._budget
        if budget.used + size > budget.limit and size and self.held + size > FREE_BYTES:
            budget.make_room(self, size)
        self.add(size)

    def add(self, size: int) -> None:
        """Counts bytes that exist already, or gives bytes back if `size` is negative."""
        before = self.held
        self.held = held = before + size
        self._budget.used += size
        if held <= FREE_BYTES < before:
            self._budget.evictable.discard(self)
        elif before <= FREE_BYTES < held and self._on_evict:
            self.active = time.monotonic()
            self._budget.evictable.add(self)

    def evict(self) -> None:
        on_evict, held = self._on_evict, self.held
        self.close()
        if on_evict:
            on_evict(OverLimit(f"this stream held {held} bytes idle, which others needed; see --max-buffer-bytes"))

    def close(self) -> None:
        """Its bytes stay counted until they are given back, but there is nothing left to evict."""
        self._on_evict = None
        self._budget.evictable.discard(self)
