"""A named policy: its versions, and the games that play them."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from playcall.errors import BadInput, OverLimit, UnknownPolicy, VersionGone
from playcall.formats.spec import PolicySpec
from playcall.formats.statistics import MAX_KEY_CHARACTERS
from playcall_server.engine.canary import Canary
from playcall_server.engine.games import GameTable, OpenGame
from playcall_server.engine.model import Model
from playcall_server.engine.observer import Observer
from playcall_server.engine.runtime import ModelLimits
from playcall_server.engine.snapshots import GameSnapshot, damaged, pack_state, unpack_state
from playcall_server.engine.stats import Periods, PolicyStats
from playcall_server.engine.tensors import Ending
from playcall_server.engine.version import Version

# Far beyond any game, and far enough from 2**64 that a step number never outgrows the protocol.
_MAX_STEP_NUMBER = 2**63
# Less than this is not worth the time that freeing it takes.
_MAX_UNUSED_BYTES = 2**20

Wanted = set[int | bytes]
"""Versions, each by its number or by the start of its file's digest."""


class ServedPolicy:
    """Games and versions may be added at any time, but removed only between batches."""

    def __init__(self, name: str, number: int, model: Model, max_versions: int = ModelLimits.versions) -> None:
        self.name = name
        self._max_versions = max_versions
        self.stats = PolicyStats()
        self.current = Version(name, number, model, self.stats.add_version(number), model.spec)
        self.canary: Canary | None = None
        self.versions = [self.current]
        """Those that are loaded. Two have one number if a file was replaced."""
        self.games = GameTable()
        self.observer: Observer | None = None
        self.parameters: Mapping[str, float] = {}
        """What a curriculum asks of the game. Any thread may replace it, but none may change it in place."""
        self.withdrawn = False
        """All its files were deleted: open games continue, and new ones are refused."""
        self.faulty_numbers: Mapping[int, bytes] = {}
        """The versions whose files could not be loaded, each with its file's digest if that was read."""
        self._available_numbers = [number]

    @property
    def bytes_per_game(self) -> int:
        return max(version.bytes_per_game for version in self.versions)

    @property
    def is_full(self) -> bool:
        """No version may be loaded for a call that asks for it. One that new episodes are to play still may."""
        return len(self.versions) >= self._max_versions

    def admit_spaces(self, spec: PolicySpec) -> None:
        """Checks another version's spaces. From now on, every version ignores that one's critic-only members too."""
        if differences := spec.differences(self.current.spec):
            raise BadInput(
                f"its spaces differ from those of {self.current}: {'; '.join(differences)}; serve it under another name"
            )
        known = self.current.spec
        if new := tuple(space for space in spec.critic_only if space.name not in known.observation_names):
            for version in self.versions:
                version.spec = replace(version.spec, critic_only=known.critic_only + new)

    def add(self, number: int, model: Model) -> None:
        """Makes this the version of that number. Games on an earlier file of the number finish their episodes."""
        self.admit_spaces(model.spec)
        if not (version := self.find_by_digest(number, model.digest)):
            version = Version(self.name, number, model, self.stats.add_version(number), self.current.spec)
            version.spec = replace(version.spec, critic_only=self.current.spec.critic_only)
            version.reserve(self.games.capacity)
            self.versions.append(version)
        if replaced := self.find(number):
            replaced.retired = True
        version.retired = False

    def set_current(self, current: Version, available_numbers: list[int], canary: Canary | None = None) -> None:
        """Games move to `current` or the canary, each at an episode start. The available numbers can be pinned."""
        self.current, self.canary = current, canary
        self._available_numbers = available_numbers

    def retire(self, number: int) -> None:
        if version := self.find(number):
            version.retired = True

    def free_unused(self, idle_seconds: float) -> None:
        """Callers of Act hold no game, so a version that they use stays until it has been idle."""
        if len(self.versions) == 1:
            return
        in_use = {self.current} | {game.version for game in self.games.by_handle.values()}
        if self.canary:
            in_use.add(self.canary.version)
        lately = time.monotonic() - idle_seconds
        self.versions = [version for version in self.versions if version in in_use or version.last_act > lately]
        self.stats.forget_old_versions(loaded={version.number for version in self.versions})

    def find(self, number: int, *, resuming: bool = False) -> Version | None:
        """A retired version is found only for `resuming` a game that played it."""
        numbered = [version for version in self.versions if version.number == number]
        active = next((version for version in numbered if not version.retired), None)
        return active or (numbered[-1] if resuming and numbered else None)

    def find_by_digest(self, number: int | None, digest: bytes) -> Version | None:
        """`digest` may be just the start of one. With no `number`, any will do."""
        numbered = (version for version in self.versions if number in (None, version.number))
        return next((version for version in numbered if version.model.digest.startswith(digest)), None)

    def version(self, pin: int | None, *, resuming: bool = False) -> Version:
        if pin is None:
            return self.current
        if version := self.find(pin, resuming=resuming):
            return version
        self._check_room_for(pin)
        raise UnknownPolicy(f'policy "{self.name}" has no version {pin}; it has {self._available_numbers}')

    def version_with_digest(self, number: int, digest: str) -> Version:
        """The file that made an Act's state."""
        for version in self.versions:
            if (version.number, version.digest) == (number, digest):
                return version
        other = self.version(number, resuming=True)
        raise VersionGone(f"the state was made by another file than this server's {other}; start new episodes")

    def missing(self, pin: int | None, snapshots: Sequence[GameSnapshot] = (), *, resuming: bool = False) -> Wanted:
        """The versions that a call needs and that are not loaded."""
        unknown = [snapshot for snapshot in snapshots if snapshot.version and not self._saved_by(snapshot)]
        wanted: Wanted = {snapshot.digest if snapshot.may_be_local else snapshot.version for snapshot in unknown}
        return wanted if pin is None or self.find(pin, resuming=resuming) else wanted | {pin}

    def version_for_new_episode(self, game: OpenGame) -> Version:
        if game.pinned or not _can_play(game, self.current):
            return game.version
        canary = self.canary
        if canary and _can_play(game, canary.version) and canary.takes(game.seed, game.step_number):
            return canary.version
        return self.current

    def begin_episode(self, game: OpenGame, version: Version, *, replay: bool) -> None:
        game.abandon_episode()
        game.version, game.episode_return, game.in_episode, game.demonstrated = version, 0.0, True, False
        # Games that only one of the versions can have would bias the comparison.
        has_choice = _can_play(game, self.current) and (not self.canary or _can_play(game, self.canary.version))
        _count_in(self.stats.compared if has_choice and not (replay or game.pinned) else self.stats.uncompared, game)

    def count_failure(self, version: Version, *, regression: bool) -> None:
        version.stats.failures += 1
        version.failures_in_a_row += 1
        period = self.stats.compared.current(version.number, version.digest)
        period.failures += 1
        period.regressions += regression

    def open(
        self,
        snapshots: Sequence[GameSnapshot],
        keys: Sequence[str],
        *,
        first_row: int,
        pin: int | None,
        sample: bool | None,
        stream: int | None,
    ) -> list[OpenGame]:
        """Opens all of the games or none. A new game is a snapshot with only a seed. `keys` are the whole call's."""
        games, states = [], {}
        for row, saved in enumerate(snapshots, first_row):
            version = self._version_for(saved, pin, row)
            if sample:
                version.check_can_sample()
            if not math.isfinite(saved.episode_return):
                raise damaged(row, "its return is not finite")
            if saved.step_number > _MAX_STEP_NUMBER:
                raise damaged(row, "its step number is out of range")
            pinned, resumed, number = pin is not None, bool(saved.state), saved.step_number
            game = OpenGame(version, saved.seed, sample, pinned, stream, number, saved.episode_return, resumed, number)
            if keys:
                game.key = keys[row][:MAX_KEY_CHARACTERS]
            games.append(game)
            if resumed:
                states[game] = unpack_state(version, saved.state, row)
        self.games.add(games)
        for version in self.versions:
            version.reserve(self.games.capacity)
        for game, state in states.items():
            _count_in(self.stats.uncompared, game)
            for name, array in state.items():
                game.version.state[name][game.slot] = array
        if self.observer and states:
            self.observer.on_resume(list(states))
        return games

    def end_episodes(
        self,
        rows: Sequence[int],
        games: Sequence[OpenGame] | Mapping[int, OpenGame],
        rewards: Sequence[float],
        endings: Mapping[int, Ending],
    ) -> None:
        """Counts and reports the episodes in these rows of a call. Their returns already hold the last rewards."""
        for row in rows:
            games[row].count_episode()
        if self.observer and rows:
            told = [(index, endings[row]) for index, row in enumerate(rows) if row in endings]
            self.observer.on_episode_end(
                [games[row] for row in rows],
                [rewards[row] for row in rows],
                {index: ending.final_observation for index, ending in told if ending.final_observation},
                {index: ending.statistics for index, ending in told if ending.statistics},
            )

    def close(
        self,
        games: Mapping[int, OpenGame],
        rewards: Sequence[float],
        ends: Sequence[bool],
        endings: Mapping[int, Ending],
        *,
        want_snapshots: bool,
    ) -> list[GameSnapshot]:
        """`games` are by their rows in a call, whose `rewards` are what the last actions earned."""
        for row, game in games.items():
            game.episode_return += rewards[row]
        ending = [row for row, game in games.items() if ends[row] and game.in_episode]
        self.end_episodes(ending, games, rewards, endings)
        for row, game in games.items():
            if ends[row]:
                game.episode_return, game.in_episode = 0.0, False
        snapshots = list(map(snapshot_of, games.values())) if want_snapshots else []
        self.remove(games.values())
        return snapshots

    def expire(self, idle_seconds: float) -> None:
        idle = self.games.idle_since(time.monotonic() - idle_seconds)
        self.remove(idle)
        self.stats.expired_games += len(idle)

    def remove(self, games: Iterable[OpenGame]) -> None:
        """Closes those that are still open, with no episode end."""
        games = [game for game in games if game.is_open]
        if self.observer and games:
            self.observer.on_close(games)
        for game in games:
            game.abandon_episode()
        self.games.remove(games)
        free = self.games.free_slots
        if free > len(self.games) and free * self.bytes_per_game > _MAX_UNUSED_BYTES:
            self._shrink()

    def _shrink(self) -> None:
        """Gives back the memory of closed games, which the state limit no longer counts."""
        old_slots = {game: game.slot for game in self.games.by_handle.values()}
        self.games.compact()
        for version in self.versions:
            games = [game for game in old_slots if game.version is version]
            version.move([old_slots[game] for game in games], [game.slot for game in games], self.games.capacity)

    def _check_room_for(self, number: int) -> None:
        if self.is_full and number in self._available_numbers:
            raise OverLimit(
                f'cannot load "{self.name}@{number}" with {len(self.versions)} of its versions in use; '
                f"raise --max-versions from {self._max_versions}"
            )

    def _saved_by(self, snapshot: GameSnapshot) -> Version | None:
        if not snapshot.state:
            return self.find(snapshot.version, resuming=True)
        if version := self.find_by_digest(snapshot.version, snapshot.digest):
            return version
        if snapshot.may_be_local:
            return self.find_by_digest(None, snapshot.digest)
        # The reverse: a bare file here is version 1, whichever number it had where the game was saved.
        return None if snapshot.version in self._available_numbers else self.find_by_digest(1, snapshot.digest)

    def _version_for(self, snapshot: GameSnapshot, pin: int | None, row: int) -> Version:
        if not (snapshot.state or snapshot.version):
            return self.version(pin)
        if pin not in (None, snapshot.version):
            if (
                snapshot.state
                and 1 in (pin, snapshot.version)
                and (version := self.find_by_digest(pin, snapshot.digest))
            ):
                return version
            if snapshot.state:
                raise BadInput(f"the snapshot in row {row} is of version {snapshot.version}, not {pin}", [row])
            return self.version(pin)
        # With the right number but another digest, unpacking tells a damaged snapshot from a replaced file.
        if version := self._saved_by(snapshot) or self.find(snapshot.version, resuming=True):
            return version
        if snapshot.state or pin is not None:
            self._check_room_for(snapshot.version)
            raise VersionGone(f'the snapshot in row {row} needs "{self.name}@{snapshot.version}", which is gone', [row])
        return self.current


def _count_in(periods: Periods, game: OpenGame) -> None:
    game.period = periods.current(game.version.number, game.version.digest)
    game.period.begun += 1


def _can_play(game: OpenGame, version: Version) -> bool:
    """A game that samples would silently turn greedy on a version that takes no noise."""
    return not game.sample or version.spec.noise_size > 0


def snapshot_of(game: OpenGame) -> GameSnapshot:
    state = pack_state(game.version, game.slot) if game.in_episode else b""
    return GameSnapshot(game.seed, game.version.number, game.step_number, game.episode_return, state)
