"""One Play stream, whatever carries its messages."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from playcall.errors import BadInput, OverLimit, PlaycallError, PolicyFailed
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.engine.engine import Engine
from playcall_server.transport.buffers import FREE_BYTES, Account
from playcall_server.transport.costs import request_bytes
from playcall_server.transport.fields import UNCOUNTED_BYTES, count_fields, parse, read_id
from playcall_server.transport.json_requests import parse_json
from playcall_server.transport.responses import Response, write_play
from playcall_server.transport.service import Service

MAX_OWED_BYTES = 64 * 2**20
# JSON is written in Python, and every other caller waits meanwhile. This is as `costs.py` counts a reply.
_MAX_JSON_REPLY_BYTES = 2**23
_CALLS = ", ".join(f"`{field.name}`" for field in wire.PlayRequest.DESCRIPTOR.oneofs_by_name["call"].fields)

log = logging.getLogger(__name__)


class PlayStream:
    """Takes calls as they come, and queues each response when it is ready, so that calls can overlap.

    A request is protobuf or protobuf's JSON, and is answered in kind: as `bytes` or as `str`.
    """

    def __init__(
        self, engine: Engine, account: Account, peer: str, on_response: Callable[[], None], *, as_json: bool = False
    ) -> None:
        """`on_response` is called when `responses` has grown, or the stream may have stopped being congested.

        `as_json` is for the one response that answers no request.
        """
        self.responses: deque[bytes | str] = deque()
        self.unanswered = 0
        """The responses that are owed or still queued."""
        self.owed_bytes = 0
        """Their size, which is an estimate until they are ready."""
        self.account = account
        self._engine = engine
        self._peer = peer
        self._limits = engine.limits
        self._rows = engine.limits.rows
        self._on_response = on_response
        self._writing_bytes = 0
        self._closed = False
        self._counting: asyncio.Task[None] | None = None
        self._id = engine.open_stream(partial(self._announce_drain, as_json), peer)
        self._service = Service(engine, self._id)

    @property
    def congested(self) -> bool:
        """Whether its transport must stop reading.

        Responses, even refusals, would pile up for a client that never reads. And calls must start in the order that
        they were sent, so none may pass a request whose fields are still being counted.
        """
        if self.owed_bytes > FREE_BYTES and (self.owed_bytes > MAX_OWED_BYTES or self.account.overdrawn):
            return True
        return self._counting is not None or self.unanswered > 2 * self._limits.calls_per_stream

    def receive(self, message: bytes | memoryview, *, as_json: bool = False) -> None:
        self.unanswered += 1
        call = _Call(self, len(message), as_json)
        if as_json or len(message) <= UNCOUNTED_BYTES:
            self._start(call, message)
            return
        try:
            self._limits.check_message(len(message), self.unanswered)
            if next(count_fields(wire.PlayRequest, message, self._rows), False):
                # The count begins again on a copy, because the transport reuses its buffer.
                call.reserve(0, 0)
                self._counting = asyncio.create_task(self._count_and_start(call, bytes(message)))
            else:
                self._start(call, message)
        except PlaycallError as error:
            call.id = read_id(message)
            call(error)

    def next_response(self) -> bytes | str:
        """It stays in the account until `written`."""
        response = self.responses.popleft()
        self.unanswered -= 1
        self.owed_bytes -= len(response)
        self._writing_bytes += len(response)
        return response

    def written(self) -> None:
        """The responses that were taken have left the transport's buffers."""
        self.account.add(-self._writing_bytes)
        self.account.active = time.monotonic()
        self._writing_bytes = 0

    def close(self) -> None:
        """Ends its games, and drops its responses, now and as they come."""
        if not self._closed:
            self._closed = True
            self.account.close()
            self.account.add(-sum(map(len, self.responses)))
            self.responses.clear()
            self._engine.close_stream(self._id)

    def respond(self, call: "_Call", result: Response | PlaycallError) -> None:
        name = call.name
        written: Any = result
        if isinstance(result, PlaycallError):
            name, written = "error", self._service.report(result, self._peer)
        size = 0
        if not self._closed:
            content = write_play(call.id, name, written, call.as_json)
            self.responses.append(content)
            size = len(content)
        self.owed_bytes += size - call.reply_bytes
        self.account.add(size - call.reserved)
        self.account.waiting -= call.reserved
        call.reserved = call.reply_bytes = 0
        self._on_response()

    async def _count_and_start(self, call: "_Call", message: bytes) -> None:
        try:
            for _ in count_fields(wire.PlayRequest, message, self._rows):
                await asyncio.sleep(0)
                if self._closed:
                    # Nothing is sent, but the call's memory is given back.
                    call({})
                    return
            self._start(call, message)
        except PlaycallError as error:
            call.id = read_id(message)
            call(error)
        finally:
            self._counting = None
            self._on_response()

    def _start(self, call: "_Call", message: bytes | memoryview) -> None:
        try:
            request = self._parse(message, call)
            if (name := request.WhichOneof("call")) is None:
                raise BadInput(f"a PlayRequest needs one of {_CALLS}")
            call.name = name
            getattr(self._service, name)(getattr(request, name), call)
        except PlaycallError as error:
            call(error)
        except Exception:
            log.exception("a call from %s failed", self._peer)
            call(PolicyFailed("the server failed; its log has the cause"))

    def _parse(self, message: bytes | memoryview, call: "_Call") -> wire.PlayRequest:
        """Gives the call its id, even if it is refused."""
        if call.as_json:
            request = wire.PlayRequest()
            try:
                parse_json(message, request)
            finally:
                call.id = request.id
            self._limits.check_message(len(message), self.unanswered)
            return request
        try:
            self._limits.check_message(len(message), self.unanswered)
            request = parse(wire.PlayRequest, message)
        except PlaycallError:
            call.id = read_id(message)
            raise
        call.id = request.id
        return request

    def _announce_drain(self, as_json: bool) -> None:
        self.unanswered += 1
        call = _Call(self, 0, as_json)
        call.name = "draining"
        call({})


class _Call:
    """The `Caller` of one request on a stream."""

    __slots__ = ("_size", "_stream", "as_json", "id", "name", "reply_bytes", "reserved")

    def __init__(self, stream: PlayStream, size: int, as_json: bool) -> None:
        self._stream = stream
        self._size = size
        self.as_json = as_json
        self.name = "error"
        self.id = self.reserved = self.reply_bytes = 0

    def __call__(self, result: Response | PlaycallError, /) -> None:
        self._stream.respond(self, result)

    def reserve(self, waiting_bytes: int, reply_bytes: int) -> None:
        if self.as_json and reply_bytes > _MAX_JSON_REPLY_BYTES:
            raise OverLimit(
                f"the reply would need {reply_bytes} bytes, over the limit of {_MAX_JSON_REPLY_BYTES} for JSON; "
                "send binary, or fewer games"
            )
        size = request_bytes(self._size) + waiting_bytes + reply_bytes
        self._stream.account.reserve(more := size - self.reserved)
        self._stream.account.waiting += more
        self._stream.owed_bytes += reply_bytes
        self.reserved, self.reply_bytes = size, reply_bytes
