"""Games that are open on a server: their handles and step numbers, and the calls that change them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from playcall.core.jobs import Operation
from playcall.core.steps import Layout, Moves, Share, Step, step_request
from playcall.errors import OutOfStep, PlaycallError, Unavailable, UnknownHandle
from playcall.formats.members import Array
from playcall.formats.spec import ACTION_MASK, Space
from playcall.results import Policy
from playcall.v1 import policy_service_pb2 as wire

# What surrounds the seeds or snapshots of an Open, and each one of them.
_OPEN_BYTES = 64
_ENTRY_BYTES = 12


class Seats:
    """Its operations must run one at a time. All but `open` need `open` to have succeeded."""

    policy: Policy
    layout: Layout

    def __init__(self, name: str, sample: bool) -> None:
        self.name = name
        self.sample = sample
        self._handles: list[str] = []
        self._origins: list[wire.Snapshot] = []
        self._next_numbers: Array = np.zeros(0, np.uint64)
        self._half_taken: list[tuple[Moves, Share]] = []

    def open(self, count: int, seeds: Sequence[int], snapshots: Sequence[wire.Snapshot]) -> Operation[None]:
        entry_bytes = _ENTRY_BYTES + max((snapshot.ByteSize() for snapshot in snapshots), default=0)
        # The first reply says how large a message may be. Until then, only a bare count is sure to fit.
        most = 1 if seeds or snapshots else count
        while (start := len(self._handles)) < count:
            part = slice(start, min(start + most, count))
            request = wire.OpenRequest(
                policy=self.name,
                count=part.stop - start,
                sample=self.sample,
                seeds=seeds[part],
                snapshots=snapshots[part],
            )
            try:
                opened: wire.OpenResponse = (yield wire.PlayRequest(open=request)).open
            except PlaycallError as error:
                raise among(error, range(part.start, part.stop), count) from None
            self._handles += opened.handles
            fresh = partial(wire.Snapshot, version=opened.policy.version)
            self._origins += snapshots[part] or [fresh(seed=seed) for seed in opened.seeds]
            most = max(1, (opened.max_message_bytes - _OPEN_BYTES - len(self.name)) // entry_bytes)
        self.policy = Policy.from_proto(opened.policy)
        self.layout = Layout(self.policy.spec.observations, opened.max_message_bytes, len(self._handles[0]))
        self._next_numbers = np.array([origin.step_number + 1 for origin in self._origins], np.uint64)

    def step(self, moves: Moves, everyone: bool) -> Operation[list[Share]]:
        """`everyone` says that the moves are those of all rows, in order."""
        self._check_open()
        if not everyone or moves.truncated or len(moves.rows) > self.layout.rows_per_message or self._half_taken:
            return (yield from self._step_in_parts(moves))
        share = yield Step(self.policy.name, self.layout, self._handles, self._next_numbers.tolist(), moves)
        self._next_numbers += 1
        return [share]

    def snapshots(self) -> Operation[list[wire.Snapshot]]:
        """Repeats each game's last step number, which advances nothing, to ask for its snapshot."""
        self._check_open()
        if self._half_taken:
            raise self._unfinished()
        snapshots = list(self._origins)
        last_numbers = (self._next_numbers - 1).tolist()
        moved = [row for row, origin in enumerate(snapshots) if last_numbers[row] != origin.step_number]
        for start in range(0, len(moved), self.layout.rows_per_message):
            rows = moved[start : start + self.layout.rows_per_message]
            fillers = [_filler(space) * len(rows) for space in self.layout.spaces]
            step = self._addressed(Moves(rows, fillers, [], []))
            step.numbers = [last_numbers[row] for row in rows]
            request = step_request([step])
            request.want_snapshots = request.replay = True
            reply: wire.PlayResponse = yield wire.PlayRequest(step=request)
            for row, snapshot in zip(rows, reply.step.snapshots, strict=True):
                snapshots[row] = snapshot
        return snapshots

    def close(self, moves: Moves | None) -> Operation[None]:
        """`moves` are the last rewards of all rows. With None, it also undoes an `open` that failed half way."""
        try:
            if moves is None:
                most = self.layout.rows_per_message if len(self._next_numbers) else 1
                for start in range(0, len(self._handles), most):
                    yield wire.PlayRequest(close=wire.CloseRequest(handles=self._handles[start : start + most]))
            elif self._handles:
                for part in moves.split(self.layout):
                    request = wire.CloseRequest(
                        handles=[self._handles[row] for row in part.rows],
                        rewards=part.rewards,
                        episode_ends=part.boundaries,
                        truncations=self.layout.truncations(part.truncated, part.finals),
                    )
                    yield wire.PlayRequest(close=request)
        except Unavailable:
            pass  # The games ended with their stream.
        self._handles = []

    def _step_in_parts(self, moves: Moves) -> Operation[list[Share]]:
        """If a later part fails, the earlier ones have advanced: their answers are kept for the caller's next try."""
        parts = moves.split(self.layout)
        taken = self._half_taken
        if parts[: len(taken)] != [part for part, _ in taken]:
            raise self._unfinished()
        for part in parts[len(taken) :]:
            try:
                taken.append((part, (yield self._addressed(part))))
            except PlaycallError as error:
                raise among(error, part.rows, len(self._handles)) from None
            self._next_numbers[part.rows] += 1
        self._half_taken = []
        return [share for _, share in taken]

    def _addressed(self, moves: Moves) -> Step:
        handles = list(map(self._handles.__getitem__, moves.rows))
        return Step(self.policy.name, self.layout, handles, self._next_numbers[moves.rows].tolist(), moves)

    def _unfinished(self) -> OutOfStep:
        rows = [row for part, _ in self._half_taken for row in part.rows]
        return OutOfStep(
            f"the last step failed after its first {len(rows)} games, sent in earlier messages, had advanced; "
            "send it again with the same values for those games",
            rows,
        )

    def _check_open(self) -> None:
        if not self._handles:
            raise UnknownHandle(f'this agent of policy "{self.name}" has been closed')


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
