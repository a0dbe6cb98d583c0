"""The log's account of recordings that were deleted, and of episodes that were not recorded."""

import logging
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from playcall_server.recording.stats import DropCause, RecordingStats

_WINDOW_SECONDS = 10
_DELETED = "deleted"
_EXPLANATIONS = {
    DropCause.PARTIAL: "they began on another server, or were restored from a snapshot",
    DropCause.ABANDONED: "their games left, or the server stopped, before they ended",
    DropCause.MEMORY: "unfinished episodes filled the buffer; raise --record-buffer-bytes",
    DropCause.BACKLOG: "steps came faster than they were written; raise --record-buffer-bytes, or use a faster disk",
    DropCause.DISK: "writing them failed",
}

log = logging.getLogger(__name__)


class LossLog:
    """Logs a policy's first loss of each kind at once, and sums those that follow into one line for each window."""

    def __init__(self) -> None:
        self._deleted: Counter[str] = Counter()
        self._last_deleted: dict[str, str] = {}
        self._logged: Counter[tuple[str, str]] = Counter()
        self._quiet_until: dict[tuple[str, str], float] = {}

    def deleted(self, file: Path) -> None:
        self._deleted[file.parent.name] += 1
        self._last_deleted[file.parent.name] = file.name

    def report(self, stats: Mapping[str, RecordingStats], *, final: bool = False) -> None:
        for policy, total in self._deleted.items():
            if count := self._take_unlogged(policy, _DELETED, total, final):
                line = "deleted %d of the oldest recordings of %s, up to %s, to stay within --record-max-bytes"
                log.warning(line, count, policy, self._last_deleted[policy])
        for policy, recorded in stats.items():
            for cause, total in recorded.dropped.items():
                if count := self._take_unlogged(policy, cause, total, final):
                    line = "did not record %d of the episodes of %s (%s): %s"
                    log.warning(line, count, policy, cause, _EXPLANATIONS[cause])

    def _take_unlogged(self, policy: str, kind: str, total: int, final: bool) -> int:
        """How many of `total` are to be logged now."""
        key, now = (policy, kind), time.monotonic()
        count = total - self._logged[key]
        if not count or (now < self._quiet_until.get(key, now) and not final):
            return 0
        self._logged[key], self._quiet_until[key] = total, now + _WINDOW_SECONDS
        return count
