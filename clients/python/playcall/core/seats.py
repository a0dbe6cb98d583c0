"""Games that are open on one stream: their handles, and the calls that name them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy

import numpy as np

from playcall.core.history import History
from playcall.core.jobs import Operation
from playcall.core.session import Session
from playcall.core.steps import Layout, Moves, Share, Step, bytes_of
from playcall.errors import PlaycallError, VersionGone
from playcall.formats.members import Array
from playcall.formats.spec import ACTION_MASK, Space
from playcall.results import Policy
from playcall.v1 import policy_service_pb2 as wire

# What surrounds the seeds or snapshots of an Open, and each one of them.
_OPEN_BYTES = 64
_ENTRY_BYTES = 12


class Seats:
    """All of its operations but `open` and `leave` need `open` to have succeeded."""

    policy: Policy
    layout: Layout
    state_bytes: int

    def __init__(self, session: Session, count: int, evacuate: Callable[["Seats"], None]) -> None:
        self.count = count
        self._session = session
        self._evacuate = evacuate
        self._handles: list[str] = []
        self._handles_per_message = 1
        session.admit(self)

    def evacuate(self) -> None:
        self._evacuate(self)

    def open(
        self, name: str, sample: bool, seeds: Sequence[int], snapshots: Sequence[wire.Snapshot]
    ) -> Operation[list[int]]:
        """Gives each game's seed."""
        entry_bytes = _ENTRY_BYTES + max((snapshot.ByteSize() for snapshot in snapshots), default=0)
        # The first reply says how large a message may be. Until then, only a bare count is sure to fit.
        most = 1 if seeds or snapshots else self.count
        chosen: list[int] = []
        while (start := len(self._handles)) < self.count:
            part = slice(start, min(start + most, self.count))
            request = wire.OpenRequest(
                policy=name, count=part.stop - start, sample=sample, seeds=seeds[part], snapshots=snapshots[part]
            )
            try:
                opened: wire.OpenResponse = (yield from self._session.call(wire.PlayRequest(open=request))).open
            except PlaycallError as error:
                raise among(error, range(part.start, part.stop), self.count) from None
            self._handles += opened.handles
            chosen += opened.seeds
            room = opened.max_message_bytes - _OPEN_BYTES - len(name)
            most = max(1, room // entry_bytes)
            self._handles_per_message = max(1, room // (_ENTRY_BYTES + len(self._handles[0])))
        self.policy = Policy.from_proto(opened.policy)
        self.layout = Layout(self.policy.spec.observations, opened.max_message_bytes, len(self._handles[0]))
        self.state_bytes = bytes_of(self.policy.spec.state)
        return chosen

    def step_everyone(self, moves: Moves, numbers: Array, want_snapshots: bool) -> Operation[Share]:
        likeness = self.policy.name, moves.outputs, False
        return self._session.step(Step(likeness, self.layout, self._handles, numbers.tolist(), moves, want_snapshots))

    def step(
        self, moves: Moves, numbers: Array, *, replay: bool = False, want_snapshots: bool = False
    ) -> Operation[Share]:
        """`moves` fit one message, and `numbers` has an entry for every game, moving or not."""
        likeness = self.policy.name, moves.outputs, replay
        step = Step(likeness, self.layout, self._named(moves), numbers[moves.rows].tolist(), moves, want_snapshots)
        try:
            return (yield from self._session.step(step))
        except PlaycallError as error:
            raise among(error, moves.rows, self.count) from None

    def replay(self, history: History) -> Operation[None]:
        """Brings games that were opened from the history's snapshots up to date."""
        numbers = history.first_numbers()
        for moves, versions in history.steps():
            for rows, part in moves.split(self.layout):
                answers, share = yield from self.step(part, numbers, replay=True)
                # A server lets any version stand in at an episode start, but this episode has already begun.
                if (strays := np.flatnonzero(answers.versions[share] != versions[rows])).size:
                    gone = f"{self.policy.name}@{versions[rows][strays[0]]}"
                    raise VersionGone(f'an episode under way needs "{gone}", which is gone', np.take(part.rows, strays))
                numbers[part.rows] += 1

    def snapshots(self, history: History) -> Operation[list[wire.Snapshot]]:
        """Repeats each game's last step number, which advances nothing, to ask for its snapshot."""
        snapshots, moved, last_numbers = list(history.origins), history.moved_rows(), history.next_numbers - 1
        for start in range(0, len(moved), self.layout.rows_per_message):
            rows = moved[start : start + self.layout.rows_per_message]
            fillers = [_filler(space) * len(rows) for space in self.layout.spaces]
            repeat = Moves(rows, fillers, [0.0] * len(rows), [False] * len(rows))
            answers, share = yield from self.step(repeat, last_numbers, replay=True, want_snapshots=True)
            for row, snapshot in zip(rows, answers.snapshots[share], strict=True):
                # Copied, or a game that then rests would keep the whole reply alive.
                snapshots[row] = deepcopy(snapshot)
        return snapshots

    def close(self, moves: Moves) -> Operation[None]:
        """`moves` are last rewards that fit one message."""
        request = wire.CloseRequest(
            handles=self._named(moves),
            rewards=moves.rewards,
            episode_ends=moves.boundaries,
            truncations=self.layout.truncations(moves.truncated, moves.finals),
        )
        yield from self._session.call(wire.PlayRequest(close=request))

    def leave(self, closed: int = 0) -> Operation[None]:
        """Closes the games after the first `closed`, with nothing more to tell."""
        # Whatever goes wrong, the games end with their stream.
        with suppress(PlaycallError):
            for start in range(closed, len(self._handles), self._handles_per_message):
                request = wire.CloseRequest(handles=self._handles[start : start + self._handles_per_message])
                yield from self._session.call(wire.PlayRequest(close=request))
        self._session.release(self)

    def _named(self, moves: Moves) -> list[str]:
        return list(map(self._handles.__getitem__, moves.rows))


def among(error: PlaycallError, rows: Sequence[int], count: int) -> PlaycallError:
    """The error of a message that held only `rows` of the caller's `count` games, in the caller's own numbering."""
    if not error.rows or list(rows) == list(range(count)):
        return error
    faulty = [rows[position] for position in error.rows]
    return type(error)(f"{error} (the message held only some of the games; at fault are your rows {faulty})", faulty)


def _filler(space: Space) -> bytes:
    """One row that passes the server's checks."""
    row = np.ones(space.shape) if space.name == ACTION_MASK else space.bounds[0] if space.discrete else space.zeros(1)
    return row.astype(space.dtype).tobytes()
