"""The open games of one policy."""

import secrets
from collections import Counter

import numpy as np

from playcall.errors import BadInput, OutOfStep, UnknownHandle
from playcall.formats.members import Array
from playcall_server.core.checks import failing_rows, name_rows
from playcall_server.core.columns import grown

NO_STREAM = 0

GAME = np.dtype(
    [
        ("seed", np.uint64),
        ("step_number", np.uint64),  # the last step taken
        ("episode_return", np.float64),
        ("last_used", np.float64),  # by time.monotonic
        ("stream", np.uint64),  # the stream that the game ends with
        ("version", np.uint32),
        ("edition", np.uint32),  # which loaded file it plays, as a version's file can be replaced
        ("pinned", bool),  # opened as name@version, so it never moves
        ("sample", bool),
        ("fresh", bool),  # its next step starts an episode, so whatever its slot holds is never read
        ("answered", bool),  # its slot holds the reply to its last step
        ("open", bool),
    ],
    align=True,
)


class GameTable:
    """Gives each game a handle and a slot: its row in `records`, and in the arrays of the version that it plays."""

    def __init__(self) -> None:
        self.records: Array = np.zeros(0, GAME)
        self.slots: dict[str, int] = {}
        self._handles: dict[int, str] = {}
        self._free: list[int] = []

    def __len__(self) -> int:
        return len(self.slots)

    def add(self, games: Array) -> list[str]:
        if (needed := len(self) + len(games)) > (capacity := len(self.records)):
            self.records = grown(self.records, max(needed, 2 * capacity))
            # Low slots are used first, so that memory is touched only as far as games reach.
            self._free[:0] = reversed(range(capacity, len(self.records)))
        slots = [self._free.pop() for _ in range(len(games))]
        handles = [secrets.token_urlsafe(12) for _ in slots]
        self.slots.update(zip(handles, slots, strict=True))
        self._handles.update(zip(slots, handles, strict=True))
        self.records[slots] = games
        self.records["open"][slots] = True
        return handles

    def remove(self, slots: Array) -> None:
        self.records["open"][slots] = False
        for slot in slots.tolist():
            del self.slots[self._handles.pop(slot)]
            self._free.append(slot)

    def find(self, handles: list[str]) -> Array:
        """The slots of these games, which must be open and distinct."""
        try:
            slots = list(map(self.slots.__getitem__, handles))
        except KeyError:
            raise unknown_handles([row for row, handle in enumerate(handles) if handle not in self.slots]) from None
        if len(set(slots)) < len(slots):
            uses = Counter(handles)
            rows = [row for row, handle in enumerate(handles) if uses[handle] > 1]
            raise BadInput(f"a handle appears more than once, in {name_rows(rows)}; a call takes each game once", rows)
        return np.array(slots, np.intp)

    def editions(self) -> set[int]:
        """Those that open games play."""
        return set(np.unique(self.records["edition"][self.records["open"]]).tolist())

    def on_stream(self, stream: int) -> Array:
        return np.flatnonzero(self.records["open"] & (self.records["stream"] == stream))

    def idle_since(self, moment: float) -> Array:
        """Games on a stream may pause for any time, so they are never idle."""
        slots = self.on_stream(NO_STREAM)
        return slots[self.records["last_used"][slots] < moment]


def unknown_handles(rows: list[int]) -> UnknownHandle:
    return UnknownHandle(
        f"no open game has the handle in {name_rows(rows)}; it was closed, has expired, or is from another server", rows
    )


def advancing_games(games: Array, step_numbers: list[int]) -> Array:
    """True where a number is the game's next, and False where it repeats the last. No numbers means all advance."""
    if not step_numbers:
        return np.ones(len(games), bool)
    numbers, last = np.array(step_numbers, np.uint64), games["step_number"]
    advancing: Array = numbers == last + 1
    if failing_rows(advancing) and (rows := failing_rows(advancing | ((numbers == last) & games["answered"]))):
        first = rows[0]
        raise OutOfStep(
            f"wrong step number in {name_rows(rows)}: got {numbers[first]}, but the next is {int(last[first]) + 1}",
            rows,
        )
    return advancing
