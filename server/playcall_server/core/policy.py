"""A named policy: its versions, and the games that play them."""

import math
import time
from collections.abc import Sequence

import numpy as np

from playcall.errors import BadInput, UnknownPolicy, VersionGone
from playcall.formats.members import Array
from playcall_server import metrics
from playcall_server.core.games import GAME, GameTable
from playcall_server.core.model import Model
from playcall_server.core.snapshots import Snapshot, damaged, pack_state, unpack_state
from playcall_server.core.tape import Event, Tape, Truncations
from playcall_server.core.version import ALL_ROWS, Rows, Version


class Policy:
    """Games and versions may be added at any time, but not removed while a batch is between gathering and finishing."""

    def __init__(self, name: str, number: int, model: Model) -> None:
        self.name = name
        self.current = Version(name, number, model)
        self.editions = {self.current.edition: self.current}
        self.games = GameTable()
        self.tape: Tape | None = None
        # With no files left, it only sees its open games out.
        self.withdrawn = False
        self._numbers_on_offer = [number]
        self._expired_games = metrics.EXPIRED_GAMES.labels(name)
        metrics.OPEN_GAMES.labels(name).set_function(lambda: len(self.games))
        metrics.CURRENT_VERSION.labels(name).set_function(lambda: self.current.number)

    @property
    def bytes_per_game(self) -> int:
        return max(version.bytes_per_game for version in self.editions.values())

    def add(self, number: int, model: Model) -> None:
        """Makes this the version of that number. Games on an earlier file of the number keep it for now."""
        for role in ("observations", "actions"):
            if getattr(model.spec, role) != getattr(self.current.spec, role):
                raise BadInput(f"its {role} differ from those of {self.current}")
        version = self.find_by_digest(number, model.digest) or Version(self.name, number, model)
        version.reserve(len(self.games.records))
        self.retire(number)
        version.retired = False
        self.editions[version.edition] = version

    def offer(self, current: Version, numbers: list[int]) -> None:
        """Games move to `current`, each at its next episode start. `numbers` are those that can be pinned."""
        self.current = current
        self._numbers_on_offer = numbers

    def retire(self, number: int) -> None:
        if version := self.find(number):
            version.retired = True

    def free_unused(self, idle_seconds: float) -> None:
        """Callers of Act hold no game, so a version that they use stays until it has been idle."""
        if len(self.editions) == 1:
            return
        played, lately = self.games.editions(), time.monotonic() - idle_seconds
        self.editions = {
            edition: version
            for edition, version in self.editions.items()
            if version is self.current or edition in played or version.last_act > lately
        }
        metrics.forget_old_versions(self.name, loaded={version.number for version in self.editions.values()})

    def find(self, number: int, *, resuming: bool = False) -> Version | None:
        """A retired version is found only for `resuming` a game that played it."""
        numbered = [version for version in self.editions.values() if version.number == number]
        offered = next((version for version in numbered if not version.retired), None)
        return offered or (numbered[-1] if resuming and numbered else None)

    def find_by_digest(self, number: int, digest: bytes) -> Version | None:
        """`digest` may be just the start of one."""
        numbered = (version for version in self.editions.values() if version.number == number)
        return next((version for version in numbered if version.model.digest.startswith(digest)), None)

    def version(self, number: int | None, *, resuming: bool = False) -> Version:
        if number is None:
            return self.current
        if version := self.find(number, resuming=resuming):
            return version
        raise UnknownPolicy(f'policy "{self.name}" has no version {number}; it has {self._numbers_on_offer}')

    def missing(self, pin: int | None, snapshots: Sequence[Snapshot] = (), *, resuming: bool = False) -> set[int]:
        """The numbers of the versions that a call needs and that are not loaded."""
        numbers = {snapshot.version for snapshot in snapshots if snapshot.version and not self._maker_of(snapshot)}
        return numbers if pin is None or self.find(pin, resuming=resuming) else numbers | {pin}

    def by_version(self, games: Array, among: Array | None = None) -> list[tuple[Version, Rows]]:
        """Groups the games, or those where `among` is True, by the version that they play."""
        if len(self.editions) == 1 and (among is None or np.count_nonzero(among) == len(games)):
            return [(self.current, ALL_ROWS)]
        rows = np.arange(len(games)) if among is None else np.flatnonzero(among)
        editions = games["edition"][rows]
        if len(rows) == len(games) > 0 and not np.count_nonzero(editions != editions[0]):
            return [(self.editions[int(editions[0])], ALL_ROWS)]
        return [(self.editions[edition], rows[editions == edition]) for edition in np.unique(editions).tolist()]

    def open(self, snapshots: list[Snapshot], *, pin: int | None, sample: bool, stream: int) -> list[str]:
        """Opens all of the games or none, and returns their handles. A new game is a snapshot with only a seed."""
        versions = [self._version_for(snapshot, pin, row) for row, snapshot in enumerate(snapshots)]
        states = {}
        for row, (snapshot, version) in enumerate(zip(snapshots, versions, strict=True)):
            if sample:
                version.check_can_sample()
            if not math.isfinite(snapshot.episode_return):
                raise damaged(row, "its return is not finite")
            if snapshot.state:
                states[row] = unpack_state(version, snapshot.state, row)

        games = np.zeros(len(snapshots), GAME)
        games["seed"] = [snapshot.seed for snapshot in snapshots]
        games["step_number"] = [snapshot.step_number for snapshot in snapshots]
        games["episode_return"] = [snapshot.episode_return for snapshot in snapshots]
        games["fresh"] = [not snapshot.state for snapshot in snapshots]
        games["version"] = [version.number for version in versions]
        games["edition"] = [version.edition for version in versions]
        games["pinned"] = pin is not None
        games["sample"] = sample
        games["stream"] = stream
        games["last_used"] = time.monotonic()
        handles = self.games.add(games)
        for version in self.editions.values():
            version.reserve(len(self.games.records))
        for row, state in states.items():
            versions[row].state.scatter(self.games.find([handles[row]]), state)
        if self.tape and states:
            self.tape.mark(self.games.find([handles[row] for row in states]), Event.UNSEEN)
        return handles

    def snapshots(self, slots: Array) -> list[Snapshot]:
        games = self.games.records.take(slots)
        snapshots = [
            Snapshot(*fields) for fields in games[["seed", "version", "step_number", "episode_return"]].tolist()
        ]
        for version, rows in self.by_version(games, among=~games["fresh"]):
            state = version.state.gather(slots[rows])
            for position, row in enumerate(np.arange(len(slots))[rows]):
                snapshots[row].state = pack_state(version, state, position)
        return snapshots

    def count_episodes(self, ended: Array) -> None:
        """`ended` are games as they were at the ends of their episodes."""
        for version, rows in self.by_version(ended):
            returns = ended["episode_return"][rows]
            version.series.episodes.inc(len(returns))
            version.series.episode_returns.inc(float(returns.sum()))

    def close(
        self,
        handles: list[str],
        rewards: list[float],
        ends: list[bool],
        truncations: Truncations | None,
        *,
        want_snapshots: bool,
    ) -> list[Snapshot]:
        """`rewards` are what the last actions earned, and `ends` whether they finished their episodes."""
        rows = list(range(len(handles)))
        if not want_snapshots:
            # Games that are already gone are passed over.
            rows = list({handles[row]: row for row in rows if handles[row] in self.games.slots}.values())
        slots, records = self.games.find([handles[row] for row in rows]), self.games.records
        ending, earned = np.array(ends, bool)[rows], np.array(rewards)[rows]
        ended, finishing = slots[ending], ending & ~records["fresh"][slots]
        records["episode_return"][slots] += earned
        self.count_episodes(records.take(slots[finishing]))
        if self.tape:
            self.tape.end(slots, earned, finishing, [truncations.among(rows)] if truncations else [])
        records["episode_return"][ended] = 0
        records["fresh"][ended] = True
        snapshots = self.snapshots(slots) if want_snapshots else []
        self._remove(slots)
        return snapshots

    def close_stream(self, stream: int) -> None:
        self._remove(self.games.on_stream(stream))

    def expire(self, idle_seconds: float) -> None:
        slots = self.games.idle_since(time.monotonic() - idle_seconds)
        self._remove(slots)
        self._expired_games.inc(len(slots))

    def _remove(self, slots: Array) -> None:
        self.games.remove(slots)
        if self.tape:
            self.tape.mark(slots, Event.LEFT)

    def _maker_of(self, snapshot: Snapshot) -> Version | None:
        if snapshot.state:
            return self.find_by_digest(snapshot.version, snapshot.digest)
        return self.find(snapshot.version, resuming=True)

    def _version_for(self, snapshot: Snapshot, pin: int | None, row: int) -> Version:
        if not (snapshot.state or snapshot.version):
            return self.version(pin)
        if pin not in (None, snapshot.version):
            if snapshot.state:
                raise BadInput(f"the snapshot in row {row} is of version {snapshot.version}, not {pin}", [row])
            return self.version(pin)
        # One of the right number but another digest lets unpacking tell damage from a replaced file.
        if version := self._maker_of(snapshot) or self.find(snapshot.version, resuming=True):
            return version
        if snapshot.state or pin is not None:
            raise VersionGone(f'the snapshot in row {row} needs "{self.name}@{snapshot.version}", which is gone', [row])
        return self.current
