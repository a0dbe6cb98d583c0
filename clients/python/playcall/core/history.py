"""All that is needed to rebuild some games on another server: a snapshot of each, and the steps taken since."""

from collections.abc import Iterable, Sequence

import numpy as np

from playcall.core.steps import Moves
from playcall.formats.members import Array
from playcall.v1 import policy_service_pb2 as wire

# The log may weigh this many times what the snapshots do, so renewing them is a small part of the traffic.
_TIMES_OVER = 16
# A replay takes a round trip for each step, however light the steps are.
_MOST_STEPS = 256
# About what Python holds around the arrays, for each game and for each call.
_GAME_BYTES = 256
_ROW_BYTES = 64
_CALL_BYTES = 512


class History:
    def __init__(self, origins: Sequence[wire.Snapshot]) -> None:
        self.origins = list(origins)
        self.next_numbers = self.first_numbers()
        self._log: list[tuple[Moves, Array]] = []
        self._rows = 0

    def first_numbers(self) -> Array:
        """Each game's first step after its snapshot."""
        return np.array([origin.step_number + 1 for origin in self.origins], np.uint64)

    def moved_rows(self) -> list[int]:
        """The games that have taken a step since their snapshot."""
        return np.flatnonzero(self.next_numbers != self.first_numbers()).tolist()

    def steps(self) -> list[tuple[Moves, Array]]:
        """Each logged call, with the versions that answered it."""
        return self._log

    def add(self, moves: Moves, versions: Array, everyone: bool) -> None:
        if everyone:
            self.next_numbers += 1
        else:
            self.next_numbers[moves.rows] += 1
        self._log.append((moves, versions.copy()))
        self._rows += len(moves.rows) + len(moves.truncated)

    def is_heavy(self, observation_bytes: int, state_bytes: int) -> bool:
        """Whether to renew the snapshots. The sizes are those of one game."""
        games = len(self.origins)
        weight = self._rows * (observation_bytes + _ROW_BYTES) + len(self._log) * _CALL_BYTES
        # A policy with little or no state would otherwise take a snapshot at every step.
        snapshots = games * (max(state_bytes, observation_bytes) + _GAME_BYTES) + 4 * _CALL_BYTES
        return weight > _TIMES_OVER * snapshots or self._rows >= _MOST_STEPS * games

    def renew(self, origins: list[wire.Snapshot]) -> None:
        """`origins` are all of the games as they are now."""
        self.origins, self._log, self._rows = origins, [], 0

    def trim(self) -> None:
        """Restarts each game's history at its latest episode start, the only place where its version can change."""
        unstarted = np.array([not origin.state for origin in self.origins])
        taken = self.first_numbers() - 1
        first_call = np.full(len(taken), -1)
        numbers, versions = np.zeros_like(taken), np.zeros_like(taken)
        for index, (moves, answered_by) in enumerate(self._log):
            rows = np.array(moves.rows)
            starts = np.array(moves.boundaries) | unstarted[rows]
            begun = rows[starts]
            first_call[begun], numbers[begun], versions[begun] = index, taken[begun], answered_by[starts]
            unstarted[rows] = False
            taken[rows] += 1
        for row in np.flatnonzero(first_call >= 0).tolist():
            self._restart(row, int(numbers[row]), int(versions[row]))
        self._drop_before(first_call)

    def remembering_like(self, rows: Iterable[int]) -> list[int]:
        """The games that hold memory made by the same versions as these. The history must have been trimmed."""
        versions, moved = {self.origins[row].version for row in rows}, set(self.moved_rows())
        return [
            row for row, game in enumerate(self.origins) if game.version in versions and (game.state or row in moved)
        ]

    def forget(self, rows: list[int]) -> None:
        """These games go on from their present step with fresh memory, on whichever version is current."""
        for row in rows:
            self._restart(row, int(self.next_numbers[row]) - 1, version=0)
        first_call = np.zeros(len(self.origins), int)
        first_call[rows] = len(self._log)
        self._drop_before(first_call)

    def _restart(self, row: int, step_number: int, version: int) -> None:
        self.origins[row] = wire.Snapshot(version=version, seed=self.origins[row].seed, step_number=step_number)

    def _drop_before(self, first_call: Array) -> None:
        log = []
        for index, (moves, versions) in enumerate(self._log):
            if (kept := np.flatnonzero(first_call[moves.rows] <= index)).size:
                log.append((moves.to_replay(kept), versions[kept]))
        self._log, self._rows = log, sum(len(moves.rows) for moves, _ in log)
