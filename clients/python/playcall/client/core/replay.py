"""All that is needed to rebuild an agent's sessions: a snapshot of each, and the steps taken since."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from playcall.client.core import steps
from playcall.client.core.backend import PackedObservation, StepInput, StepResult
from playcall.formats.members import ArrayDict
from playcall.formats.spec import PolicySpec, Space, bytes_of
from playcall.v1 import policy_service_pb2 as wire

# A replay takes a round trip for each step, however small the steps are.
_MAX_STEPS = 64
# The log may weigh this many snapshots, so that renewing them is a small part of the traffic.
_LOG_TO_SNAPSHOTS = 16
# A policy with little or no state would otherwise take a snapshot at every step.
_MIN_SNAPSHOT_BYTES = 1024

LoggedStep = tuple[StepInput, list[int], Sequence[int]]
"""With the versions that answered it, and the prefixes of their digests if the reply had those."""


class ReplayLog:
    """A session's snapshot can be replaced at any time. Its earlier steps in the log are then ignored."""

    _longest: int
    """The most steps that any one session has in the log."""

    def __init__(self, snapshots: Sequence[wire.Snapshot]) -> None:
        self.snapshots = list(snapshots)
        self.next_numbers = [snapshot.step_number + 1 for snapshot in snapshots]
        self._limit = _MAX_STEPS
        self._clear()

    @property
    def full(self) -> bool:
        """Whether it is time to renew the snapshots."""
        return self._longest >= self._limit

    def set_bounds(self, spec: PolicySpec) -> None:
        observation = max(1, bytes_of(spec.observations))
        snapshot = max(bytes_of(spec.state), observation, _MIN_SNAPSHOT_BYTES)
        self._limit = min(_MAX_STEPS, _LOG_TO_SNAPSHOTS * snapshot // observation)

    def add(self, step: StepInput, result: StepResult) -> None:
        if self._packed:
            self._unpack()
        if step.rows is None:
            numbers = self.next_numbers
            level = numbers.count(numbers[0]) == len(numbers)
            self.next_numbers = [numbers[0] + 1] * len(numbers) if level else [number + 1 for number in numbers]
            self._longest += 1
        else:
            for row in step.rows:
                self.next_numbers[row] += 1
                self._longest = max(self._longest, self.next_numbers[row] - self._first_numbers[row])
        self._steps.append((step, result.versions, result.digest_prefixes))

    def add_packed(
        self, spaces: Sequence[Space], observation: PackedObservation, reward: float, version: int, prefix: int | None
    ) -> None:
        """As `add`, for a single session's share of a group's step. Few are ever replayed, so none is unpacked yet."""
        self.next_numbers[0] += 1
        self._longest += 1
        self._packed.append((spaces, observation, reward, version, prefix))

    def add_demonstration(self, action: ArrayDict) -> None:
        """Says that the step which `add_packed` has just logged was demonstrated."""
        self._unpack()
        self._steps[-1][0].demonstrations = {0: action}

    def drop_last(self, count: int) -> None:
        for _ in range(count):
            for row in steps.rows_of(self._steps.pop()[0]):
                self.next_numbers[row] -= 1

    def stale(self, rows: Iterable[int]) -> list[int]:
        """Those of these sessions that have taken a step since their snapshot."""
        return [row for row in rows if self.next_numbers[row] > self.snapshots[row].step_number + 1]

    def renew_all(self, snapshots: Sequence[wire.Snapshot]) -> None:
        self.snapshots = list(snapshots)
        self._clear()

    def renew(self, rows: Sequence[int], snapshots: Sequence[wire.Snapshot]) -> None:
        for row, snapshot in zip(rows, snapshots, strict=True):
            # A copy, or an idle session would keep the whole reply alive.
            self.snapshots[row] = wire.Snapshot()
            self.snapshots[row].CopyFrom(snapshot)

    def compact(self) -> None:
        """Empties the log if no session needs it."""
        pairs = zip(self.next_numbers, self.snapshots, strict=True)
        if all(number == snapshot.step_number + 1 for number, snapshot in pairs):
            self._clear()

    def rewind(self, rows: Iterable[int]) -> list[LoggedStep]:
        """The steps that bring these sessions from their snapshots up to date.

        A session's snapshot first moves up to its latest episode start, the only place where its version can change.
        """
        self._unpack()
        last = {row: self.next_numbers[row] - 1 for row in self.stale(rows)}
        first = {row: self.snapshots[row].step_number + 1 for row in last}
        replays: list[LoggedStep] = []
        for step, versions, prefixes in reversed(self._steps):
            positions = []
            for position, row in enumerate(steps.rows_of(step)):
                if (number := last.pop(row, None)) is None:
                    continue
                positions.append(position)
                if step.episode_starts[position] or (number == first[row] and not self.snapshots[row].state):
                    self._restart(row, number - 1, versions[position])
                elif number > first[row]:
                    last[row] = number - 1
            if positions:
                # Only what shaped the memory and the returns.
                bare = replace(step, outputs=(), truncated=(), final_observations=None, statistics=None)
                files = [prefixes[position] for position in positions] if prefixes else []
                replays.append((steps.select(bare, positions), [versions[position] for position in positions], files))
        return replays[::-1]

    def sharing_a_version(self, rows: Iterable[int], among: Sequence[int]) -> list[int]:
        """The sessions that hold memory made by the same versions as `rows`. They must have been rewound."""
        versions, stale = {self.snapshots[row].version for row in rows}, set(self.stale(among))
        sessions = ((row, self.snapshots[row]) for row in among)
        return [row for row, session in sessions if session.version in versions and (session.state or row in stale)]

    def forget(self, rows: Iterable[int]) -> None:
        """These sessions go on from their present step with fresh memory, on whichever version is current."""
        for row in rows:
            self._restart(row, self.next_numbers[row] - 1, version=0)

    def _unpack(self) -> None:
        for spaces, observation, reward, version, prefix in self._packed:
            step = StepInput(steps.unpacked(spaces, [observation]), [reward], [False])
            self._steps.append((step, [version], [] if prefix is None else [prefix]))
        self._packed.clear()

    def _clear(self) -> None:
        self._steps: list[LoggedStep] = []
        self._packed: list[tuple[Sequence[Space], PackedObservation, float, int, int | None]] = []
        """The steps that follow those in `_steps`."""
        self._first_numbers = list(self.next_numbers)
        self._longest = 0

    def _restart(self, row: int, step_number: int, version: int) -> None:
        self.snapshots[row] = wire.Snapshot(version=version, seed=self.snapshots[row].seed, step_number=step_number)
