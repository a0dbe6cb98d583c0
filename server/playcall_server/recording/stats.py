"""What became of one policy's episodes."""

import threading
from enum import StrEnum


class DropCause(StrEnum):
    PARTIAL = "partial"
    ABANDONED = "abandoned"
    MEMORY = "memory"
    BACKLOG = "backlog"
    DISK = "disk"


class RecordingStats:
    def __init__(self) -> None:
        self.episodes = self.steps = 0
        self.dropped = dict.fromkeys(DropCause, 0)
        # Both the event loop and the recorder's thread drop episodes.
        self._lock = threading.Lock()

    def drop(self, cause: DropCause, episodes: int = 1) -> None:
        with self._lock:
            self.dropped[cause] += episodes
