"""Refused calls, for the log and the status page."""

import logging
import time
from collections import Counter, deque
from typing import NamedTuple

from playcall.errors import PlaycallError
from playcall.formats.reasons import status_code

WINDOW_SECONDS = 10
# For each status code, so that a flood of one kind hides no other.
_LOGGED_PER_WINDOW = 5
_KEPT = 20
# Both can quote a caller at any length.
_MAX_CAUSE, _MAX_PEER = 400, 120

log = logging.getLogger(__name__)


class Refusal(NamedTuple):
    time: float
    code: str
    peer: str
    cause: str


class RefusalLog:
    def __init__(self) -> None:
        self.recent: deque[Refusal] = deque(maxlen=_KEPT)
        self._counts: Counter[str] = Counter()

    def add(self, error: PlaycallError, peer: str) -> None:
        code = status_code(type(error)).name
        self._counts[code] += 1
        if self._counts[code] <= _LOGGED_PER_WINDOW:
            self.recent.append(refusal := Refusal(time.time(), code, peer[:_MAX_PEER], str(error)[:_MAX_CAUSE]))
            log.warning("refused a call from %s with %s: %s", refusal.peer, code, refusal.cause)

    def end_window(self) -> None:
        for code, count in self._counts.items():
            if count > _LOGGED_PER_WINDOW:
                log.warning("refused %d more calls with %s in %d s", count - _LOGGED_PER_WINDOW, code, WINDOW_SECONDS)
        self._counts.clear()
