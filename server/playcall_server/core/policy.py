"""A named policy: its versions, and the games that play them."""

import math
import time
from dataclasses import replace

import numpy as np

from playcall.errors import BadInput, UnknownPolicy, VersionGone
from playcall.formats.members import Array
from playcall_server import metrics
from playcall_server.core.games import GAME, GameTable
from playcall_server.core.snapshots import Snapshot, damaged, pack_state, unpack_state
from playcall_server.core.version import ALL_ROWS, Rows, Version


class Policy:
    """Games may be opened at any time, but must not be closed while a batch is between gathering and finishing."""

    def __init__(self, first: Version) -> None:
        self.name = first.name
        self.current = first
        self.versions = {first.number: first}
        self.games = GameTable()
        self._expired_games = metrics.EXPIRED_GAMES.labels(self.name)
        metrics.OPEN_GAMES.labels(self.name).set_function(lambda: len(self.games))

    def add(self, version: Version) -> None:
        """Games move to the highest version, each at its next episode start."""
        for role in ("observations", "actions"):
            if getattr(version.spec, role) != getattr(self.current.spec, role):
                raise BadInput(f"its {role} differ from those of {self.current}")
        version.reserve(len(self.games.records))
        self.versions[version.number] = version
        self.current = self.versions[max(self.versions)]

    def version(self, number: int | None) -> Version:
        if number is None:
            return self.current
        if number not in self.versions:
            raise UnknownPolicy(f'policy "{self.name}" has no version {number}; it has {sorted(self.versions)}')
        return self.versions[number]

    def by_version(self, games: Array, among: Array | None = None) -> list[tuple[Version, Rows]]:
        """Groups the games, or those where `among` is True, by the version that they play."""
        if len(self.versions) == 1 and (among is None or np.count_nonzero(among) == len(games)):
            return [(self.current, ALL_ROWS)]
        rows = np.arange(len(games)) if among is None else np.flatnonzero(among)
        numbers = games["version"][rows]
        if len(rows) == len(games) and not np.count_nonzero(numbers != numbers[0]):
            return [(self.versions[int(numbers[0])], ALL_ROWS)]
        return [(self.versions[number], rows[numbers == number]) for number in np.unique(numbers).tolist()]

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
        games["pinned"] = pin is not None
        games["sample"] = sample
        games["stream"] = stream
        games["last_used"] = time.monotonic()
        handles = self.games.add(games)
        for version in self.versions.values():
            version.reserve(len(self.games.records))
        for row, state in states.items():
            versions[row].state.scatter(self.games.find([handles[row]]), state)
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

    def close(self, handles: list[str]) -> None:
        """Games that are already gone are passed over."""
        self.games.remove(self.games.find(list(set(handles) & self.games.slots.keys())))

    def close_with_snapshots(self, handles: list[str], rewards: list[float], ends: list[bool]) -> list[Snapshot]:
        """`rewards` are what the last actions earned, and `ends` whether they finished their episodes."""
        slots = self.games.find(handles)
        snapshots = self.snapshots(slots)
        self.games.remove(slots)
        return [
            replace(snapshot, episode_return=0.0, state=b"")
            if ended
            else replace(snapshot, episode_return=snapshot.episode_return + reward)
            for snapshot, reward, ended in zip(snapshots, rewards, ends, strict=True)
        ]

    def close_stream(self, stream: int) -> None:
        self.games.remove(self.games.on_stream(stream))

    def expire(self, idle_seconds: float) -> None:
        slots = self.games.idle_since(time.monotonic() - idle_seconds)
        self.games.remove(slots)
        self._expired_games.inc(len(slots))

    def _version_for(self, snapshot: Snapshot, pin: int | None, row: int) -> Version:
        if not snapshot.state:
            return self.versions.get(snapshot.version, self.current) if pin is None else self.version(pin)
        if pin not in (None, snapshot.version):
            raise BadInput(f"the snapshot in row {row} is of version {snapshot.version}, not {pin}", [row])
        if snapshot.version not in self.versions:
            raise VersionGone(f'the snapshot in row {row} needs "{self.name}@{snapshot.version}", which is gone', [row])
        return self.versions[snapshot.version]
