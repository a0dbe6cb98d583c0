"""The calls of the service, alike whether they come alone or on a stream.

A call either raises a PlaycallError at once, or hands `reply` a response or an error exactly once, now or later.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from playcall.errors import BadInput, OverLimit, PlaycallError, UnknownPolicy
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.batcher import Batcher
from playcall_server.core.batch import Answer
from playcall_server.core.checks import name_rows
from playcall_server.core.games import NO_STREAM, unknown_handles
from playcall_server.core.policy import Policy
from playcall_server.edge import messages

# gRPC's default of 4 MiB is only 148 stacks of Atari frames.
MAX_MESSAGE_BYTES = 64 * 2**20

Response = TypeVar("Response")
Reply = Callable[[Response | PlaycallError], None]


class Calls:
    def __init__(self, policies: list[Policy], max_games: int) -> None:
        self._batchers = {policy.name: Batcher(policy) for policy in policies}
        self._max_games = max_games

    def list_policies(self, _: wire.ListPoliciesRequest, reply: Reply[wire.ListPoliciesResponse]) -> None:
        policies = [messages.write_policy(batcher.policy.current) for batcher in self._batchers.values()]
        reply(wire.ListPoliciesResponse(policies=policies))

    def get_policy(self, request: wire.GetPolicyRequest, reply: Reply[wire.GetPolicyResponse]) -> None:
        batcher, pin = self._named(request.policy)
        reply(wire.GetPolicyResponse(policy=messages.write_policy(batcher.policy.version(pin))))

    def act(self, request: wire.ActRequest, reply: Reply[wire.ActResponse]) -> None:
        batcher, pin = self._named(request.policy)
        version = batcher.policy.version(pin)
        act = messages.read_act(request, version, pinned=pin is not None)
        batcher.act(version, act, partial(_answer, reply, messages.write_act, messages.is_plain(request)))

    def open(self, request: wire.OpenRequest, reply: Reply[wire.OpenResponse], stream: int = NO_STREAM) -> None:
        batcher, pin = self._named(request.policy)
        self._check_room(messages.count_games(request))
        snapshots = messages.read_open(request)
        handles = batcher.policy.open(snapshots, pin=pin, sample=request.sample, stream=stream)
        reply(
            wire.OpenResponse(
                handles=handles,
                policy=messages.write_policy(batcher.policy.version(pin)),
                seeds=[snapshot.seed for snapshot in snapshots],
                max_message_bytes=MAX_MESSAGE_BYTES,
            )
        )

    def step(self, request: wire.StepRequest, reply: Reply[wire.StepResponse]) -> None:
        handles = request.handles[:]
        batcher = self._holding(handles)
        step = messages.read_step(request, handles, batcher.policy.current.spec)
        batcher.step(step, partial(_answer, reply, messages.write_step, messages.is_plain(request)))

    def close(self, request: wire.CloseRequest, reply: Reply[wire.CloseResponse]) -> None:
        handles = request.handles[:]
        live = handles if request.want_snapshots else [handle for handle in handles if self._is_open(handle)]
        if not live:
            messages.read_close(request, None)
            reply(wire.CloseResponse())
            return
        batcher = self._holding(live)
        rewards, ends = messages.read_close(request, batcher.policy.current.spec)

        def close_games() -> None:
            if not request.want_snapshots:
                batcher.policy.close(handles)
                reply(wire.CloseResponse())
                return
            try:
                snapshots = batcher.policy.close_with_snapshots(handles, rewards, ends)
            except PlaycallError as error:
                reply(error)
            else:
                reply(wire.CloseResponse(snapshots=messages.write_snapshots(snapshots)))

        batcher.between_batches(close_games)

    def close_stream(self, stream: int) -> None:
        for batcher in self._batchers.values():
            batcher.between_batches(partial(batcher.policy.close_stream, stream))

    def expire(self, idle_seconds: float) -> None:
        for batcher in self._batchers.values():
            batcher.between_batches(partial(batcher.policy.expire, idle_seconds))

    def _named(self, reference: str) -> tuple[Batcher, int | None]:
        name, pin = messages.read_reference(reference)
        if name not in self._batchers:
            raise UnknownPolicy(f'there is no policy "{name}"; this server has {", ".join(self._batchers)}')
        return self._batchers[name], pin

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

    def _check_room(self, games: int) -> None:
        already = sum(len(batcher.policy.games) for batcher in self._batchers.values())
        if already + games > self._max_games:
            raise OverLimit(
                f"cannot open {games} more with {already} games open; raise --max-games from {self._max_games}"
            )


def _answer(
    reply: Reply[Response], write: Callable[[Answer, bool], Response], plain: bool, result: Answer | PlaycallError
) -> None:
    reply(write(result, plain) if isinstance(result, Answer) else result)
