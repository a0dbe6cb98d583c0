"""Routes each call to its policy, whichever transport it came by."""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from playcall.errors import BadInput, Draining, PlaycallError, UnknownPolicy
from playcall_server.engine.admission import Limits, check_reply
from playcall_server.engine.calls import (
    ActCall,
    ActReply,
    CloseCall,
    OpenCall,
    OpenReply,
    Reply,
    StatsReply,
    StepCall,
    StepReply,
)
from playcall_server.engine.checks import check_rewards, name_rows
from playcall_server.engine.games import OpenGame, random_seeds, slots_of, unknown_handles
from playcall_server.engine.policy import ServedPolicy, Wanted, snapshot_of
from playcall_server.engine.scheduler import Scheduler
from playcall_server.engine.snapshots import GameSnapshot
from playcall_server.engine.stats import current_period
from playcall_server.engine.tensors import endings, per_game
from playcall_server.engine.version import Version

LoadVersions = Callable[[str, Wanted, Callable[[], None]], None]
"""Takes a policy's name, some versions and a callback. It loads the versions that it can, and then calls back."""

# In one turn of the event loop, which either takes about a millisecond.
_OPENS_PER_TURN = 128
_REMOVALS_PER_TURN = 1024


@dataclass(slots=True)
class _Opening:
    """An Open under way. Closures that called each other would keep its message until a full garbage collection."""

    scheduler: Scheduler
    call: OpenCall
    pin: int | None
    total: int
    stream: int | None
    reply: Reply[OpenReply]
    games: list[OpenGame] = field(default_factory=list)
    sought: Wanted = field(default_factory=set)


class Engine:
    """A call either raises a PlaycallError at once, or hands `reply` a result or an error exactly once, now or later.

    It is not thread-safe.
    """

    def __init__(self, limits: Limits, loop: asyncio.AbstractEventLoop | None) -> None:
        """Batches run on the `loop`. With none, steps wait until `flush` runs them on its caller's thread."""
        self.limits = limits
        self.draining = False
        self.errors: Counter[type[PlaycallError]] = Counter()
        self.on_refusal: Callable[[PlaycallError, str], None] = lambda error, peer: None
        self.refusal: Callable[[str], PlaycallError] | None = None
        """Once this is set, every call that names a policy fails with the error that it makes of the name."""
        self.load_versions: LoadVersions = lambda name, wanted, then: then()
        self._id = secrets.token_hex(8)
        self._loop = loop
        self._schedulers: dict[str, Scheduler] = {}
        self._stream_ids = count()
        self._streams: dict[int, Callable[[], None]] = {}
        self.peers: dict[int, str] = {}
        """The address of each open stream's client."""

    @property
    def policies(self) -> list[ServedPolicy]:
        """A copy, which another thread may take too."""
        return [scheduler.policy for scheduler in self._schedulers.copy().values()]

    @property
    def open_games(self) -> int:
        return sum(len(policy.games) for policy in self.policies)

    @property
    def open_streams(self) -> int:
        return len(self._streams)

    @property
    def queued_steps(self) -> dict[str, int]:
        """By policy. Any thread may ask."""
        return {name: scheduler.queued_steps for name, scheduler in self._schedulers.copy().items()}

    def policy_of(self, handle: str) -> ServedPolicy | None:
        """The policy of the open game that has this handle, if any has."""
        for scheduler in self._schedulers.values():
            if handle in scheduler.policy.games.by_handle:
                return scheduler.policy
        return None

    def parameters(self, name: str) -> Mapping[str, float]:
        scheduler = self._schedulers.get(name)
        return scheduler.policy.parameters if scheduler else {}

    def report_refusal(self, error: PlaycallError, peer: str) -> None:
        """A transport calls this for each call or connection that fails."""
        self.errors[type(error)] += 1
        self.on_refusal(error, peer)

    def add_policy(self, policy: ServedPolicy) -> None:
        self._schedulers[policy.name] = Scheduler(policy, self.limits, self._loop)

    def remove_policy(self, policy: ServedPolicy) -> None:
        del self._schedulers[policy.name]

    def between_batches(self, call: Callable[[ServedPolicy], None]) -> None:
        """Makes the call for each policy, at a moment when its games and versions may be removed."""
        for scheduler in list(self._schedulers.values()):
            scheduler.defer(partial(call, scheduler.policy))

    def list_policies(self) -> list[Version]:
        current = [policy.current for policy in self.policies if not policy.withdrawn]
        return sorted(current, key=lambda version: version.name)

    def get_policy(self, reference: str, reply: Reply[Version]) -> None:
        scheduler, pin = self._route_by_name(reference)
        policy = scheduler.policy
        self._after_loading(policy, policy.missing(pin), lambda: reply(policy.version(pin)), reply)

    def get_stats(self, name: str, since: int) -> StatsReply:
        scheduler, pin = self._route_by_name(name)
        if pin is not None:
            raise BadInput(f'statistics cover every version, so ask for "{scheduler.policy.name}", not "{name}"')
        policy = scheduler.policy
        faulty, episodes = dict(sorted(policy.faulty_numbers.items())), policy.stats.compared.since(since)
        return StatsReply(self._id, current_period(), policy.current, policy.canary, faulty, episodes)

    def open(self, call: OpenCall, reply: Reply[OpenReply], stream: int | None = None) -> None:
        """Opens some games in each turn of the loop, so that other callers are answered meanwhile."""
        scheduler, pin = self._route_by_name(call.policy)
        policy, total = scheduler.policy, call.count or len(call.snapshots) or len(call.seeds) or 1
        self._admit(policy, total, stream)
        per_game("seeds", call.seeds, total)
        per_game("snapshots", call.snapshots, total)
        per_game("keys", call.keys, total)
        self._load_next(_Opening(scheduler, call, pin, total, stream, reply))

    def step(self, call: StepCall, reply: Reply[StepReply]) -> None:
        scheduler, games = self._route_by_handles(call.handles)
        scheduler.submit_step(call, games, reply)

    def close(self, call: CloseCall, reply: Reply[list[GameSnapshot]]) -> None:
        """Games that are already gone are skipped, unless their snapshots are wanted."""
        size = len(call.handles)
        rewards = per_game("rewards", call.rewards, size) or [0.0] * size
        ends = per_game("episode_ends", call.episode_ends, size) or [False] * size
        check_rewards(rewards)
        rows = [row for row, handle in enumerate(call.handles) if call.want_snapshots or self.policy_of(handle)]
        if not rows:
            reply([])
            return
        scheduler, games = self._route_by_handles([call.handles[row] for row in rows])
        policy = scheduler.policy
        if call.want_snapshots:
            check_reply(size * policy.bytes_per_game)
        told = endings(call.truncations, call.statistics, ends, policy.current.spec)

        def close_games() -> None:
            if call.want_snapshots:
                slots_of(games)
            last_rows = {game: row for row, game in zip(rows, games, strict=True) if game.is_open}
            by_row = {row: game for game, row in last_rows.items()}
            reply(policy.close(by_row, rewards, ends, told, want_snapshots=call.want_snapshots))

        scheduler.defer(partial(_attempt, close_games, reply))

    def snapshots(self, handles: Sequence[str], reply: Reply[list[GameSnapshot]]) -> None:
        """The games as they are once their waiting steps have been taken."""
        scheduler, games = self._route_by_handles(handles)

        def save() -> None:
            slots_of(games)
            reply([snapshot_of(game) for game in games])

        scheduler.defer(partial(_attempt, save, reply))

    def act(self, call: ActCall, reply: Reply[ActReply]) -> None:
        scheduler, pin = self._route_by_name(call.policy)
        policy, resuming = scheduler.policy, bool(call.state)
        if call.digest and pin is None:
            raise BadInput(f'`digest` names the file of one version, so ask for "{policy.name}@VERSION"')

        def submit() -> None:
            if call.digest and pin is not None:
                version = policy.version_with_digest(pin, call.digest)
            else:
                version = policy.version(pin, resuming=resuming)
            scheduler.submit_act(call, version, reply, pinned=pin is not None)
            version.last_act = time.monotonic()

        self._after_loading(policy, policy.missing(pin, resuming=resuming), submit, reply)

    def flush(self) -> None:
        for scheduler in self._schedulers.values():
            scheduler.flush()

    def open_stream(self, on_drain: Callable[[], None], peer: str = "") -> int:
        """Games opened with the returned id never expire, and end with the stream."""
        self._streams[stream := next(self._stream_ids)] = on_drain
        self.peers[stream] = peer
        if self.draining:
            on_drain()
        return stream

    def close_stream(self, stream: int) -> None:
        del self._streams[stream], self.peers[stream]
        for scheduler in list(self._schedulers.values()):
            self._remove(scheduler, scheduler.policy.games.on_stream(stream))

    def expire(self, idle_seconds: float) -> None:
        self.between_batches(lambda policy: policy.expire(idle_seconds))

    def drain(self) -> None:
        """From now on no game may open, and the streams are told to move theirs."""
        self.draining = True
        for on_drain in list(self._streams.values()):
            on_drain()

    def _admit(self, policy: ServedPolicy, games: int, stream: int | None) -> None:
        if self.draining:
            raise Draining("this server is shutting down and takes no new games; open them on another")
        if policy.withdrawn:
            raise self._unknown(policy.name)
        if stream is not None and stream not in self._streams:
            raise BadInput("the stream ended before its games were opened")
        self.limits.check_room(self.policies, policy, games)

    def _load_next(self, opening: _Opening) -> None:
        policy, start, fail = opening.scheduler.policy, len(opening.games), partial(self._abort, opening)
        stop = min(opening.total, start + _OPENS_PER_TURN) if self._loop else opening.total
        try:
            snapshots = _starting_points(opening.call, start, stop)
            # A version that is gone is looked for once, not in every turn.
            opening.sought.update(missing := policy.missing(opening.pin, snapshots) - opening.sought)
            self._after_loading(policy, missing, partial(self._open_next, opening, snapshots), fail)
        except PlaycallError as error:
            fail(error)

    def _open_next(self, opening: _Opening, snapshots: Sequence[GameSnapshot]) -> None:
        policy, games, pin, stream = opening.scheduler.policy, opening.games, opening.pin, opening.stream
        # Again, since much may have changed since the last turn, or while a version was loading.
        self._admit(policy, opening.total - len(games), stream)
        call = opening.call
        games += policy.open(snapshots, call.keys, first_row=len(games), pin=pin, sample=call.sample, stream=stream)
        if self._loop and len(games) < opening.total:
            self._loop.call_soon(self._load_next, opening)
        else:
            version = policy.version(pin, resuming=True)
            opening.reply(OpenReply([game.handle for game in games], version, [game.seed for game in games]))

    def _abort(self, opening: _Opening, error: PlaycallError) -> None:
        self._remove(opening.scheduler, opening.games, then=partial(opening.reply, error))

    def _remove(self, scheduler: Scheduler, games: list[OpenGame], then: Callable[[], None] = lambda: None) -> None:
        """Takes the games off the list and closes them, some in each turn of the loop."""
        if games:
            scheduler.defer(partial(self._remove_next, scheduler, games, then))
        else:
            then()

    def _remove_next(self, scheduler: Scheduler, games: list[OpenGame], then: Callable[[], None]) -> None:
        start = -_REMOVALS_PER_TURN if self._loop else 0
        scheduler.policy.remove(games[start:])
        del games[start:]
        if self._loop and games:
            self._loop.call_soon(self._remove, scheduler, games, then)
        else:
            then()

    def _after_loading(
        self, policy: ServedPolicy, wanted: Wanted, call: Callable[[], None], reply: Callable[[PlaycallError], None]
    ) -> None:
        if wanted:
            self.load_versions(policy.name, wanted, partial(_attempt, call, reply))
        else:
            call()

    def _route_by_name(self, reference: str) -> tuple[Scheduler, int | None]:
        """`reference` is "name" or "name@version". Gives the version too, if there is one."""
        if self.refusal:
            raise self.refusal(reference)
        name, at, number = reference.partition("@")
        if at and not (number.isascii() and number.isdigit() and len(number) <= 10):
            raise BadInput(f'"{reference}" is not NAME or NAME@VERSION, where VERSION is a whole number')
        scheduler = self._schedulers.get(name)
        if not scheduler or scheduler.policy.withdrawn:
            raise self._unknown(name)
        return scheduler, int(number) if at else None

    def _route_by_handles(self, handles: Sequence[str]) -> tuple[Scheduler, list[OpenGame]]:
        if not handles:
            raise BadInput("`handles` is empty; open a game first")
        for scheduler in self._schedulers.values():
            if handles[0] in (games := scheduler.policy.games.by_handle):
                try:
                    return scheduler, [*map(games.__getitem__, handles)]
                except KeyError:
                    break
        if rows := [row for row, handle in enumerate(handles) if not self.policy_of(handle)]:
            raise unknown_handles(rows)
        rows = [row for row, handle in enumerate(handles) if handle not in games]
        raise BadInput(
            f"a call takes the games of one policy, but row 0 and {name_rows(rows)} play different ones", rows
        )

    def _unknown(self, name: str) -> UnknownPolicy:
        names = ", ".join(version.name for version in self.list_policies())
        return UnknownPolicy(f'there is no policy "{name}"; this server has {names or "none yet"}')


def _starting_points(call: OpenCall, start: int, stop: int) -> Sequence[GameSnapshot]:
    seeds, snapshots = call.seeds[start:stop], call.snapshots[start:stop]
    if snapshots and seeds and list(seeds) != [snapshot.seed for snapshot in snapshots]:
        raise BadInput("`seeds` differ from those in `snapshots`; a game keeps its seed, so leave them out")
    return snapshots or [GameSnapshot(seed) for seed in seeds or random_seeds(stop - start)]


def _attempt(call: Callable[[], None], reply: Callable[[PlaycallError], None]) -> None:
    try:
        call()
    except PlaycallError as error:
        reply(error)
