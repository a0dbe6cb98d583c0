"""Games that outlive their server: when a stream is lost or drains, they are rebuilt on another."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress
from typing import TypeVar

from playcall.core.fleet import Fleet
from playcall.core.history import History
from playcall.core.jobs import Job, Lane, Operation
from playcall.core.seats import Seats
from playcall.core.session import Lost, Session
from playcall.core.steps import Moves, Share
from playcall.errors import OutOfStep, PlaycallError, UnknownHandle, VersionGone
from playcall.results import Policy
from playcall.v1 import policy_service_pb2 as wire

T = TypeVar("T")

_Work = Callable[[Seats], Operation[T]]
"""May be cut short and run again on other seats, so it records its progress as it goes."""


class Games:
    """Its operations run one at a time, in `lane`."""

    policy: Policy

    def __init__(self, fleet: Fleet, name: str, count: int, sample: bool, forget_if_gone: bool) -> None:
        self.name = name
        self.sample = sample
        self.lane = Lane()
        self._fleet = fleet
        self._count = count
        self._forget_if_gone = forget_if_gone
        self._open = False
        self._seats: Seats | None = None
        self._history = History(())
        self._half_taken: list[tuple[Moves, Share]] = []

    def open(self, seeds: Sequence[int], saved: Sequence[wire.Snapshot]) -> Operation[None]:
        def begin(seats: Seats) -> Operation[Policy]:
            if saved:
                yield from self._restore(seats)
            else:
                chosen = yield from seats.open(self.name, self.sample, seeds, ())
                self._history = History([wire.Snapshot(version=seats.policy.version, seed=seed) for seed in chosen])
            return seats.policy

        self._history = History(saved)
        self.policy = yield from self._move_in(begin, (), waits_for_room=False)
        self._open = True

    def step(self, moves: Moves, everyone: bool) -> Operation[list[Share]]:
        """`everyone` says that the moves are those of all rows, in order."""
        return self._surviving(partial(self._step, moves, everyone), compress(moves.rows, moves.boundaries))

    def snapshots(self) -> Operation[list[wire.Snapshot]]:
        if self._half_taken:
            raise self._unfinished()
        yield from self._surviving(self._renew, ())
        return list(self._history.origins)

    def close(self, moves: Moves | None) -> Operation[None]:
        """`moves` are the last rewards of all rows. Only those are worth rebuilding lost games for."""
        closed = 0

        def tell(last: Moves, seats: Seats) -> Operation[None]:
            nonlocal closed
            for rows, part in last.split(seats.layout, start=closed):
                yield from seats.close(part)
                closed = rows.stop

        if self._open and moves is not None and (any(moves.rewards) or any(moves.boundaries)):
            yield from self._surviving(partial(tell, moves), moves.rows)
        self._open, self._history, self._half_taken = False, History(()), []
        yield from self._leave(closed)

    def _step(self, moves: Moves, everyone: bool, seats: Seats) -> Operation[list[Share]]:
        history = self._history
        renew = history.is_heavy(seats.layout.array_bytes, seats.state_bytes)
        if not everyone or self._half_taken or len(moves.rows) > moves.rows_that_fit(seats.layout):
            if renew:
                yield from self._renew(seats)
            return (yield from self._step_in_parts(moves, seats))
        answers, rows = share = yield from seats.step_everyone(moves, history.next_numbers, renew)
        history.add(moves, answers.versions[rows], everyone)
        # Taken even if it was another agent in the message that asked, so that they fall due together from now on.
        if answers.snapshots:
            history.renew(answers.snapshots_of(rows))
        return [share]

    def _step_in_parts(self, moves: Moves, seats: Seats) -> Operation[list[Share]]:
        """If a later part fails, the earlier ones have advanced: their answers are kept for the next try."""
        taken, done = self._half_taken, 0
        for part, _ in taken:
            if part != moves.part(slice(done, done := done + len(part.rows))):
                raise self._unfinished()
        for _, part in moves.split(seats.layout, start=done):
            answers, rows = share = yield from seats.step(part, self._history.next_numbers)
            self._history.add(part, answers.versions[rows], everyone=False)
            taken.append((part, share))
        self._half_taken = []
        return [share for _, share in taken]

    def _renew(self, seats: Seats) -> Operation[None]:
        self._history.renew((yield from seats.snapshots(self._history)))

    def _restore(self, seats: Seats) -> Operation[None]:
        self._history.trim()
        yield from seats.open(self.name, self.sample, (), self._history.origins)
        yield from seats.replay(self._history)

    def _surviving(self, work: _Work[T], ending: Iterable[int]) -> Operation[T]:
        """Does `work` where the games are, or else rebuilds them first. The rows in `ending` need no memory for it."""
        if not self._open:
            raise UnknownHandle(f'this agent of policy "{self.name}" has been closed')
        if self._seats is not None:
            try:
                return (yield from work(self._seats))
            except Lost:
                yield from self._leave()

        def restore_and_work(seats: Seats) -> Operation[T]:
            yield from self._restore(seats)
            return (yield from work(seats))

        return (yield from self._move_in(restore_and_work, ending, waits_for_room=True))

    def _move_in(self, work: _Work[T], ending: Iterable[int], *, waits_for_room: bool) -> Operation[T]:
        def attempt(session: Session) -> Operation[T]:
            self._seats = Seats(session, self._count, self._evacuate)
            try:
                return (yield from work(self._seats))
            except PlaycallError:
                yield from self._leave()
                raise

        may_forget = set(range(self._count) if self._forget_if_gone else ending)
        while True:
            try:
                return (yield from self._fleet.anywhere(attempt, waits_for_room=waits_for_room))
            except VersionGone as gone:
                rows = self._history.remembering_like(gone.rows)
                if not rows or not may_forget.issuperset(rows):
                    raise VersionGone(str(gone), rows or gone.rows) from None
                self._history.forget(rows)

    def _evacuate(self, seats: Seats) -> None:
        """The games leave with fresh snapshots, and their next call opens them elsewhere."""

        def pack_up() -> Operation[None]:
            if self._seats is seats:
                # Without snapshots, the log still leads to the same place.
                with suppress(PlaycallError):
                    yield from self._renew(seats)
                yield from self._leave()

        Job(pack_up(), self.lane).start()

    def _leave(self, closed: int = 0) -> Operation[None]:
        seats, self._seats = self._seats, None
        if seats is not None:
            yield from seats.leave(closed)

    def _unfinished(self) -> OutOfStep:
        rows = [row for part, _ in self._half_taken for row in part.rows]
        return OutOfStep(
            f"the last step failed after its first {len(rows)} games, sent in earlier messages, had advanced; "
            "send it again with the same values for those games",
            rows,
        )
