"""The engine's observer for recording: what a policy's games did, as rows of bytes in the order that it happened.

The event loop appends whole batches, and the recorder's thread takes them away. A game's whole episode is a FIRST row,
any number of NEXT rows, and a TERMINATED or TRUNCATED row. Each row's reward is what the action before it earned.
"""

import threading
from collections.abc import Mapping, Sequence
from enum import IntEnum

import numpy as np

from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import PolicySpec
from playcall_server.engine.games import OpenGame
from playcall_server.engine.model import ModelInputs, ModelOutputs
from playcall_server.recording.stats import DropCause, RecordingStats


class Event(IntEnum):
    NEXT = 0
    FIRST = 1
    TERMINATED = 2
    TRUNCATED = 3  # its observation is the final one
    RESUMED = 4  # some of this episode was played elsewhere
    CLOSED = 5


class StepLog:
    """Once it holds `max_bytes`, it skips everything until its rows are taken."""

    def __init__(self, spec: PolicySpec, stats: RecordingStats, max_bytes: int) -> None:
        arrays = [
            (join(role, space.name), space.dtype, space.shape)
            for role, spaces in (("observation", spec.observations), ("action", spec.actions))
            for space in spaces
        ]
        self.row = np.dtype([("game", "u8"), ("event", "u1"), ("reward", "f4"), ("version", "u4"), *arrays])
        self._stats = stats
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._content = bytearray()
        self._skipped = False

    def on_step(
        self, games: Sequence[OpenGame], starts: Sequence[int], inputs: ModelInputs, outputs: ModelOutputs
    ) -> None:
        rows = self._rows(games, Event.NEXT)
        rows["reward"], rows["version"] = inputs.rewards, games[0].version.number
        if starts:
            rows["event"][starts] = Event.FIRST.value
        for role, arrays in (("observation", inputs.observations), ("action", outputs.actions)):
            for name, array in arrays.items():
                rows[join(role, name)] = array
        self._append(rows)

    def on_episode_end(
        self, games: Sequence[OpenGame], rewards: Sequence[float], final_observations: Mapping[int, ArrayDict]
    ) -> None:
        rows = self._rows(games, Event.TERMINATED)
        rows["reward"] = rewards
        for row, arrays in final_observations.items():
            rows["event"][row] = Event.TRUNCATED.value
            for name, array in arrays.items():
                rows[join("observation", name)][row] = array
        if not self._append(rows):
            self._stats.drop(DropCause.BACKLOG, len(rows))

    def on_resume(self, games: Sequence[OpenGame]) -> None:
        self._append(self._rows(games, Event.RESUMED))

    def on_close(self, games: Sequence[OpenGame]) -> None:
        self._append(self._rows(games, Event.CLOSED))

    def take(self) -> tuple[Array, bool]:
        """The rows so far, and whether any were skipped after them."""
        with self._lock:
            content, skipped = self._content, self._skipped
            self._content, self._skipped = bytearray(), False
        return np.frombuffer(content, self.row), skipped

    def _rows(self, games: Sequence[OpenGame], event: Event) -> Array:
        rows = np.zeros(len(games), self.row)
        rows["game"], rows["event"] = [game.id for game in games], event.value
        return rows

    def _append(self, rows: Array) -> bool:
        with self._lock:
            if len(self._content) < self._max_bytes:
                self._content += rows.view(np.uint8).data
            else:
                self._skipped = True
            return not self._skipped
