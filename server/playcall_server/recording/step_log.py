"""The engine's observer for recording: what a policy's games did, as rows of bytes in the order that it happened.

The event loop appends whole batches, and the recorder's thread takes them away. A game's whole episode is a FIRST row,
any number of NEXT rows, and a TERMINATED or TRUNCATED row. Each row's reward is what the action before it earned.
"""

import threading
import time
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import PolicySpec
from playcall.formats.statistics import Statistics
from playcall_server.engine.games import OpenGame
from playcall_server.engine.model import ModelInputs, ModelOutputs
from playcall_server.recording.stats import DropCause, RecordingStats

# What an `Origin` takes in memory.
ORIGIN_BYTES = 256


class Event(IntEnum):
    NEXT = 0
    FIRST = 1
    TERMINATED = 2
    TRUNCATED = 3  # its observation is the final one
    RESUMED = 4  # some of this episode was played elsewhere
    CLOSED = 5


class Origin(NamedTuple):
    """What a recording says about the start of an episode."""

    game: int
    key: str
    start_time: float
    seed: int
    first_step_number: int
    sampled: bool
    digest: str


class LoggedRows(NamedTuple):
    rows: Array
    origins: list[Origin]
    """One for each FIRST row, in order."""
    skipped: bool
    """Whether any rows were skipped after these."""


class StepLog:
    """Once it holds `max_bytes`, it skips everything until its rows are taken.

    A demonstration is hard to come by, so in a resumed episode each run of them is logged as an episode of its own.
    """

    def __init__(self, spec: PolicySpec, stats: RecordingStats, max_bytes: int) -> None:
        arrays = [
            (join(role, space.name), space.dtype, space.shape)
            for role, spaces in (("observation", spec.observations), ("action", spec.actions))
            for space in spaces
        ]
        scalars = [("game", "u8"), ("event", "u1"), ("demonstrated", "?"), ("reward", "f4"), ("version", "u4")]
        self.row = np.dtype([*scalars, *arrays])
        self._stats = stats
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._content = bytearray()
        self._origins: list[Origin] = []
        self._skipped = False
        self._resumed: set[OpenGame] = set()
        self._demonstrating: set[OpenGame] = set()
        """Those of the resumed games whose last step was demonstrated."""

    def on_step(
        self, games: Sequence[OpenGame], starts: Sequence[int], inputs: ModelInputs, outputs: ModelOutputs
    ) -> None:
        rows = self._rows(games, Event.NEXT)
        rows["reward"], rows["version"] = inputs.rewards, games[0].version.number
        if starts:
            rows["event"][starts] = Event.FIRST.value
            self._resumed.difference_update(games[row] for row in starts)
            self._demonstrating &= self._resumed
        if inputs.demonstrations:
            rows["demonstrated"][inputs.demonstrations.rows] = True
        for role, arrays in (("observation", inputs.observations), ("action", outputs.actions)):
            for name, array in arrays.items():
                rows[join(role, name)] = array
        if self._demonstrating or (inputs.demonstrations and self._resumed):
            self._append_with_resumed(games, rows)
        else:
            self._append(rows, [_origin(games[row]) for row in starts])

    def on_episode_end(
        self,
        games: Sequence[OpenGame],
        rewards: Sequence[float],
        final_observations: Mapping[int, ArrayDict],
        statistics: Mapping[int, Statistics],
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
        self._resumed.update(games)
        self._demonstrating.difference_update(games)
        self._append(self._rows(games, Event.RESUMED))

    def on_close(self, games: Sequence[OpenGame]) -> None:
        self._resumed.difference_update(games)
        self._demonstrating.difference_update(games)
        self._append(self._rows(games, Event.CLOSED))

    def take(self) -> LoggedRows:
        with self._lock:
            taken = LoggedRows(np.frombuffer(self._content, self.row), self._origins, self._skipped)
            self._content, self._origins, self._skipped = bytearray(), [], False
        return taken

    def _append_with_resumed(self, games: Sequence[OpenGame], rows: Array) -> None:
        stopped = []
        for row, (game, shown) in enumerate(zip(games, rows["demonstrated"].tolist(), strict=True)):
            if shown and game in self._resumed and game not in self._demonstrating:
                rows["event"][row] = Event.FIRST.value
                self._demonstrating.add(game)
            elif not shown and game in self._demonstrating:
                rows["event"][row] = Event.TRUNCATED.value
                stopped.append(game)
        firsts = np.flatnonzero(rows["event"] == Event.FIRST.value).tolist()
        self._append(rows, [_origin(games[row]) for row in firsts])
        if stopped:
            self.on_resume(stopped)

    def _rows(self, games: Sequence[OpenGame], event: Event) -> Array:
        rows = np.zeros(len(games), self.row)
        rows["game"], rows["event"] = [game.id for game in games], event.value
        return rows

    def _append(self, rows: Array, origins: Sequence[Origin] = ()) -> bool:
        with self._lock:
            if len(self._content) + ORIGIN_BYTES * len(self._origins) < self._max_bytes:
                self._content += rows.view(np.uint8).data
                self._origins += origins
            else:
                self._skipped = True
            return not self._skipped


def _origin(game: OpenGame) -> Origin:
    version = game.version
    return Origin(
        game.id, game.key, time.time(), game.seed, game.step_number, version.samples(game.sample), version.digest
    )
