"""The calls of the service, alike whether they come alone or on a stream.

A call either raises a PlaycallError at once, or hands `reply` a response or an error exactly once, now or later.
"""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import TypeVar

from playcall.errors import BadInput, Draining, OverLimit, PlaycallError, UnknownPolicy
from playcall.v1 import policy_service_pb2 as wire
from playcall_server import metrics
from playcall_server.batcher import Batcher
from playcall_server.core.batch import Answer
from playcall_server.core.checks import name_rows
from playcall_server.core.games import NO_STREAM, unknown_handles
from playcall_server.core.policy import Policy
from playcall_server.edge import messages
from playcall_server.limits import Limits
from playcall_server.repository.watcher import Repository

Response = TypeVar("Response")
Reply = Callable[[Response | PlaycallError], None]


class Calls:
    def __init__(self, repository: Repository, limits: Limits) -> None:
        self.limits = limits
        self.draining = False
        self._repository = repository
        self._batchers = repository.batchers
        self._stream_ids = count(NO_STREAM + 1)
        self._streams: dict[int, Callable[[], None]] = {}
        self._loading: set[asyncio.Task[None]] = set()
        metrics.MAX_GAMES.set(limits.games)

    @property
    def open_games(self) -> int:
        return sum(len(batcher.policy.games) for batcher in self._batchers.values())

    def list_policies(self, _: wire.ListPoliciesRequest, reply: Reply[wire.ListPoliciesResponse]) -> None:
        reply(wire.ListPoliciesResponse(policies=[messages.write_policy(policy.current) for policy in self._offered()]))

    def get_policy(self, request: wire.GetPolicyRequest, reply: Reply[wire.GetPolicyResponse]) -> None:
        batcher, pin = self._named(request.policy)

        def describe() -> None:
            policy = messages.write_policy(batcher.policy.version(pin))
            reply(wire.GetPolicyResponse(policy=policy, max_message_bytes=self.limits.message_bytes))

        self._after_loading(batcher.policy, batcher.policy.missing(pin), describe, reply)

    def act(self, request: wire.ActRequest, reply: Reply[wire.ActResponse]) -> None:
        batcher, pin = self._named(request.policy)
        resuming = bool(request.state)

        def submit() -> None:
            version = batcher.policy.version(pin, resuming=resuming)
            act = messages.read_act(request, version, pinned=pin is not None)
            version.last_act = time.monotonic()
            batcher.act(version, act, partial(_answer, reply, messages.write_act, messages.is_plain(request)))

        self._after_loading(batcher.policy, batcher.policy.missing(pin, resuming=resuming), submit, reply)

    def open(self, request: wire.OpenRequest, reply: Reply[wire.OpenResponse], stream: int = NO_STREAM) -> None:
        batcher, pin = self._named(request.policy)
        policy = batcher.policy
        self._admit(policy, messages.count_games(request), stream)
        snapshots = messages.read_open(request)

        def open_games() -> None:
            # Again, since much may have changed while a version was loading.
            self._admit(policy, len(snapshots), stream)
            handles = policy.open(snapshots, pin=pin, sample=request.sample, stream=stream)
            reply(
                wire.OpenResponse(
                    handles=handles,
                    policy=messages.write_policy(policy.version(pin, resuming=True)),
                    seeds=[snapshot.seed for snapshot in snapshots],
                    max_message_bytes=self.limits.message_bytes,
                )
            )

        self._after_loading(policy, policy.missing(pin, snapshots), open_games, reply)

    def step(self, request: wire.StepRequest, reply: Reply[wire.StepResponse]) -> None:
        handles = request.handles[:]
        batcher = self._holding(handles)
        step = messages.read_step(request, handles, batcher.policy.current.spec)
        batcher.step(step, partial(_answer, reply, self._write_step, messages.is_plain(request)))

    def close(self, request: wire.CloseRequest, reply: Reply[wire.CloseResponse]) -> None:
        handles = request.handles[:]
        live = handles if request.want_snapshots else [handle for handle in handles if self._is_open(handle)]
        if not live:
            messages.read_close(request, None)
            reply(wire.CloseResponse())
            return
        batcher = self._holding(live)
        rewards, ends, truncations = messages.read_close(request, batcher.policy.current.spec)

        def close_games() -> None:
            snapshots = batcher.policy.close(handles, rewards, ends, truncations, want_snapshots=request.want_snapshots)
            reply(wire.CloseResponse(snapshots=messages.write_snapshots(snapshots)))

        batcher.between_batches(partial(_attempt, close_games, reply))

    def open_stream(self, announce_draining: Callable[[], None]) -> int:
        self._streams[stream := next(self._stream_ids)] = announce_draining
        if self.draining:
            announce_draining()
        return stream

    def close_stream(self, stream: int) -> None:
        del self._streams[stream]
        for batcher in self._batchers.values():
            batcher.between_batches(partial(batcher.policy.close_stream, stream))

    def expire(self, idle_seconds: float) -> None:
        for batcher in self._batchers.values():
            batcher.between_batches(partial(batcher.policy.expire, idle_seconds))

    def drain(self) -> None:
        """From now on no game may open, and those that are open are told to move."""
        self.draining = True
        metrics.DRAINING.set(1)
        for announce_draining in self._streams.values():
            announce_draining()

    def _write_step(self, answer: Answer, plain: bool) -> wire.StepResponse:
        response = messages.write_step(answer, plain)
        if self.draining:
            response.draining = True
        return response

    def _after_loading(
        self, policy: Policy, numbers: set[int], call: Callable[[], None], reply: Reply[Response]
    ) -> None:
        """Makes the call once these versions have been looked for in the folder."""
        if not numbers:
            call()
            return
        task = asyncio.create_task(self._repository.fetch(policy.name, numbers, partial(_attempt, call, reply)))
        self._loading.add(task)
        task.add_done_callback(self._loading.discard)

    def _offered(self) -> list[Policy]:
        return [batcher.policy for _, batcher in sorted(self._batchers.items()) if not batcher.policy.withdrawn]

    def _named(self, reference: str) -> tuple[Batcher, int | None]:
        name, pin = messages.read_reference(reference)
        batcher = self._batchers.get(name)
        if not batcher or batcher.policy.withdrawn:
            raise self._unknown(name)
        return batcher, pin

    def _unknown(self, name: str) -> UnknownPolicy:
        names = ", ".join(policy.name for policy in self._offered())
        return UnknownPolicy(f'there is no policy "{name}"; this server has {names or "none"}')

    def _holding(self, handles: list[str]) -> Batcher:
        if not handles:
            raise BadInput("`handles` is empty; open a game first")
        for batcher in self._batchers.values():
            slots = batcher.policy.games.slots
            if handles[0] in slots:
                if all(map(slots.__contains__, handles)):
                    return batcher
                break
        if rows := [row for row, handle in enumerate(handles) if not self._is_open(handle)]:
            raise unknown_handles(rows)
        rows = [row for row, handle in enumerate(handles) if handle not in slots]
        raise BadInput(
            f"a call takes the games of one policy, but row 0 and {name_rows(rows)} play different ones", rows
        )

    def _is_open(self, handle: str) -> bool:
        return any(handle in batcher.policy.games.slots for batcher in self._batchers.values())

    def _admit(self, policy: Policy, games: int, stream: int) -> None:
        if self.draining:
            raise Draining("this server is shutting down and takes no new games; open them on another")
        if policy.withdrawn:
            raise self._unknown(policy.name)
        if stream != NO_STREAM and stream not in self._streams:
            raise BadInput("the stream ended before its games were opened")
        if (already := self.open_games) + games > self.limits.games:
            raise OverLimit(
                f"cannot open {games} more with {already} games open; raise --max-games from {self.limits.games}"
            )
        held = sum(len(other.policy.games) * other.policy.bytes_per_game for other in self._batchers.values())
        if held + (needed := games * policy.bytes_per_game) > self.limits.state_bytes:
            raise OverLimit(
                f"these games need {needed} bytes of state with {held} in use; "
                f"raise --max-state-bytes from {self.limits.state_bytes}"
            )


def _attempt(call: Callable[[], None], reply: Reply[Response]) -> None:
    try:
        call()
    except PlaycallError as error:
        reply(error)


def _answer(
    reply: Reply[Response], write: Callable[[Answer, bool], Response], plain: bool, result: Answer | PlaycallError
) -> None:
    reply(write(result, plain) if isinstance(result, Answer) else result)
