"""Refused calls, for the log and the status page."""

import logging
import re
import time
from collections import Counter, defaultdict
from typing import NamedTuple

from playcall.errors import PlaycallError
from playcall.formats.reasons import status_code

WINDOW_SECONDS = 10
# Both are causes of one status code, so that a flood of one kind hides no other.
_LOGGED_PER_WINDOW, _KEPT = 5, 5
# Both can quote a caller at any length.
_MAX_CAUSE, _MAX_PEER = 400, 120
# Refusals that differ only in their rows, sizes or step numbers have one cause.
_NUMBERS = re.compile(r"\d[\d, ]*")

log = logging.getLogger(__name__)


class Refusal(NamedTuple):
    """The latest of `calls` refusals with one cause."""

    time: float
    calls: int
    code: str
    peer: str
    cause: str


class RefusalLog:
    def __init__(self) -> None:
        self.total = 0
        self._by_code: dict[str, dict[str, Refusal]] = defaultdict(dict)
        self._logged: dict[str, set[str]] = defaultdict(set)
        self._unlogged: Counter[str] = Counter()

    def add(self, error: PlaycallError, peer: str) -> None:
        code, peer, cause = status_code(type(error)).name, peer[:_MAX_PEER], str(error)[:_MAX_CAUSE]
        kept, logged, key = self._by_code[code], self._logged[code], _NUMBERS.sub("0", cause)
        earlier = kept.pop(key, None)
        kept[key] = Refusal(time.time(), earlier.calls + 1 if earlier else 1, code, peer, cause)
        if len(kept) > _KEPT:
            del kept[next(iter(kept))]
        self.total += 1
        if key in logged or len(logged) >= _LOGGED_PER_WINDOW:
            self._unlogged[code] += 1
        else:
            logged.add(key)
            log.warning("refused a call from %s with %s: %s", peer, code, cause)

    def recent(self) -> list[Refusal]:
        """The latest first. Any thread may ask."""
        return sorted((each for kept in self._by_code.copy().values() for each in kept.copy().values()), reverse=True)

    def end_window(self) -> None:
        for code, count in self._unlogged.items():
            log.warning("refused %d more calls with %s in %d s", count, code, WINDOW_SECONDS)
        self._logged.clear()
        self._unlogged.clear()
