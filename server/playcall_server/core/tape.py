"""What the games of one policy did, as rows of bytes in the order that it happened.

The event loop appends whole batches, and the recorder's thread takes them away. A game's whole episode is a FIRST row,
any number of NEXT rows, and a TERMINATED or TRUNCATED row. Each row's reward is what the action before it earned.
"""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import PolicySpec
from playcall_server import metrics


class Event(IntEnum):
    # These two are the values of an episode start flag.
    NEXT = 0
    FIRST = 1
    TERMINATED = 2
    TRUNCATED = 3  # its observation is the final one
    UNSEEN = 4  # some of this episode was played elsewhere
    LEFT = 5


@dataclass(slots=True)
class Truncations:
    """The rows of a call whose episodes a time limit cut short, and one final observation for each."""

    rows: Array
    final_observations: ArrayDict

    def among(self, rows: list[int]) -> "Truncations":
        """As if the call had only those rows."""
        _, kept, positions = np.intersect1d(self.rows, rows, return_indices=True)
        return Truncations(positions, {name: array[kept] for name, array in self.final_observations.items()})


class Tape:
    """Once it holds `max_bytes`, it skips everything until its rows are taken."""

    def __init__(self, policy: str, spec: PolicySpec, max_bytes: int) -> None:
        members = [
            (join(role, space.name), space.dtype, space.shape)
            for role, spaces in (("observation", spec.observations), ("action", spec.actions))
            for space in spaces
        ]
        self.row = np.dtype([("slot", "u4"), ("event", "u1"), ("reward", "f4"), ("version", "u4"), *members])
        self._max_bytes = max_bytes
        self._skipped_episodes = metrics.DROPPED_EPISODES.labels(policy, metrics.Drop.BACKLOG)
        self._lock = threading.Lock()
        self._content = bytearray()
        self._skipped = False

    def step(
        self,
        slots: Array,
        rewards: Array,
        *,
        advancing: Array,
        starts: Array,
        versions: Array,
        observations: ArrayDict,
        actions: ArrayDict,
    ) -> None:
        rows = np.empty(len(slots), self.row)
        rows["slot"], rows["event"], rows["reward"], rows["version"] = slots, starts, rewards, versions
        for role, members in (("observation", observations), ("action", actions)):
            for name, array in members.items():
                rows[join(role, name)] = array
        self._append(rows if np.count_nonzero(advancing) == len(rows) else rows.compress(advancing))

    def end(self, slots: Array, rewards: Array, ending: Array, truncations: Iterable[Truncations]) -> None:
        """Ends the episodes where `ending` is True."""
        (ended,) = ending.nonzero()
        rows = self._blank(slots[ended], Event.TERMINATED)
        rows["reward"] = rewards[ended]
        for cut in truncations:
            # A repeated step brings its truncations again.
            new = ending[cut.rows]
            positions = ended.searchsorted(cut.rows[new])
            rows["event"][positions] = Event.TRUNCATED.value
            for name, array in cut.final_observations.items():
                rows[join("observation", name)][positions] = array[new]
        if not self._append(rows):
            self._skipped_episodes.inc(len(rows))

    def mark(self, slots: Array, event: Event) -> None:
        self._append(self._blank(slots, event))

    def take(self) -> tuple[Array, bool]:
        """The rows so far, and whether any were skipped after them."""
        with self._lock:
            content, skipped = self._content, self._skipped
            self._content, self._skipped = bytearray(), False
        return np.frombuffer(content, self.row), skipped

    def _blank(self, slots: Array, event: Event) -> Array:
        rows = np.zeros(len(slots), self.row)
        rows["slot"], rows["event"] = slots, event.value
        return rows

    def _append(self, rows: Array) -> bool:
        with self._lock:
            if len(self._content) < self._max_bytes:
                self._content += rows.tobytes()
            elif len(rows):
                self._skipped = True
            return not self._skipped
