"""One WebSocket connection, which is one Play stream."""

import asyncio
from collections import deque
from contextlib import ExitStack
from typing import Any, cast

import picows
from picows import WSCloseCode, WSFrame, WSMsgType, WSTransport

from playcall.errors import AccessDenied, BadInput, OverLimit, PlaycallError
from playcall_server.engine.engine import Engine
from playcall_server.transport.buffers import Account, BufferBudget
from playcall_server.transport.json_requests import MAX_JSON_BYTES
from playcall_server.transport.read_meter import READ_BYTES, ReadMeter
from playcall_server.transport.stream import PlayStream
from playcall_server.transport.tokens import Tokens

# An application's own code, which picows takes although its enum has no such member.
TOKEN_REFUSED = cast(WSCloseCode, 4401)
# Time for a close frame to be read. Hanging up at once could reset the connection ahead of it.
_CLOSE_SECONDS = 1.0
# Text that is somewhat over JSON's limit gets an error reply, and its stream goes on.
_MAX_TEXT_BYTES = 2 * MAX_JSON_BYTES
_MAX_HEADER_BYTES = 14
# What Python adds to a message that waits.
_BACKLOG_BYTES = 100
_BACKLOG_PER_TURN = 256
# Looking up an enum's member is slow, and each message would need six.
_TEXT, _BINARY, _CONTINUATION = WSMsgType.TEXT, WSMsgType.BINARY, WSMsgType.CONTINUATION
_PING, _PONG, _CLOSE = WSMsgType.PING, WSMsgType.PONG, WSMsgType.CLOSE


class WebSocketConnection(picows.WSListener):
    _transport: WSTransport
    _meter: ReadMeter
    _peer: str

    def __init__(
        self,
        engine: Engine,
        budget: BufferBudget,
        connections: set["WebSocketConnection"],
        tokens: Tokens | None,
        authorization: str,
        accepted: bool,
    ) -> None:
        super().__init__()
        self._engine = engine
        self._connections = connections
        self._tokens, self._authorization, self._accepted = tokens, authorization, accepted
        self._stream: PlayStream | None = None
        self._cleanup = ExitStack()
        self._fragments: bytearray | None = None
        self._backlog: deque[tuple[bytes, bool]] = deque()
        """Messages that had been read when the stream became congested, and whether each is text."""
        self._account = Account(budget, self._overflow)
        self._read_bytes = 0
        """The most that unfinished messages have taken at once. picows never shrinks its buffer."""
        self._is_text = False
        self._open = self._writable = self._reading = True
        self._resuming = False

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._transport = transport
        self._meter = ReadMeter(transport.underlying_transport, self._hold_unfinished)
        self._peer = name_peer(transport.underlying_transport.get_extra_info("peername") or ("unknown", 0))
        self._connections.add(self)
        self._cleanup.callback(self._connections.remove, self)
        if not self._accepted:
            self._refuse_token()
        elif self._tokens:
            self._cleanup.enter_context(self._tokens.watch(self._authorization, self._refuse_token))

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        kind = frame.msg_type
        self._meter.pending, self._meter.is_text = frame.tail_size, False
        if kind == _CLOSE:
            self._close(frame.get_close_code() or WSCloseCode.OK, "")
            transport.disconnect()
        elif not self._open:
            return
        elif frame.rsv1 or frame.rsv2 or frame.rsv3:
            self._refuse(
                WSCloseCode.PROTOCOL_ERROR, BadInput("a reserved bit is set, but there is no compression or extension")
            )
        elif kind == _PING:
            # Pongs too would pile up for a client that never reads.
            if self._writable:
                transport.send_pong(frame.get_payload_as_bytes())
        elif kind != _PONG and (message := self._assemble(kind, frame)) is not None:
            self._receive(message)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._open, self._fragments = False, None
        self._account.close()
        self._account.add(-self._read_bytes - sum(len(message) + _BACKLOG_BYTES for message, _ in self._backlog))
        self._backlog.clear()
        if self._stream:
            self._stream.written()
        self._cleanup.close()

    def pause_writing(self) -> None:
        self._writable = False

    def resume_writing(self) -> None:
        self._writable = True
        if self._stream:
            self._stream.written()
        self._send_responses()

    async def say_goodbye(self) -> None:
        self._close(WSCloseCode.GOING_AWAY, "the server is stopping")
        await self._transport.wait_disconnected()

    def _assemble(self, kind: WSMsgType, frame: WSFrame) -> memoryview | None:
        """The whole message, once its last frame has come. It is valid until the next frame."""
        if (kind == _CONTINUATION) != (self._fragments is not None):
            self._refuse(WSCloseCode.PROTOCOL_ERROR, BadInput("the frames of a fragmented message are out of order"))
            return None
        if self._fragments is None:
            self._is_text = kind == _TEXT
            if frame.fin:
                return frame.get_payload_as_memoryview()
            self._fragments = bytearray()
        self._fragments += frame.get_payload_as_memoryview()
        self._hold_unfinished()
        if not (frame.fin and self._open):
            return None
        message, self._fragments = memoryview(self._fragments), None
        return message

    def _hold_unfinished(self) -> None:
        """Ends the connection if the message that is arriving is too large, or if there is no room for it."""
        meter, fragments = self._meter, len(self._fragments or b"")
        if not self._open:
            meter.discarding = True
            return
        # What follows a fragment in one read may belong to later messages.
        size = fragments if meter.pending < READ_BYTES else fragments + meter.pending - _MAX_HEADER_BYTES
        if (meter.is_text if self._fragments is None else self._is_text) and size > _MAX_TEXT_BYTES:
            self._overflow(OverLimit(f"the message is over the limit of {MAX_JSON_BYTES} bytes for JSON; send binary"))
        elif size > (most := self._engine.limits.transport_bytes):
            self._overflow(OverLimit(f"the message has over {most} bytes; see --max-message-bytes"))
        elif size > self._read_bytes and self._reserve(size - self._read_bytes):
            self._read_bytes = size

    def _reserve(self, size: int) -> bool:
        """What has been read cannot be refused alone, so the connection ends if there is no room."""
        try:
            self._account.reserve(size)
        except OverLimit:
            self._overflow(OverLimit("the server has no room for this message now; see --max-buffer-bytes"))
            return False
        return True

    def _overflow(self, error: OverLimit) -> None:
        self._meter.discarding = True
        self._refuse(WSCloseCode.MESSAGE_TOO_BIG, error)
        if self._stream:
            self._stream.close()

    def _receive(self, message: memoryview) -> None:
        if (stream := self._stream) is None:
            # Only now is it known whether to announce a drain in binary or in JSON.
            stream = PlayStream(self._engine, self._account, self._peer, self._send_responses, as_json=self._is_text)
            self._stream = stream
            self._cleanup.callback(stream.close)
            self._send_responses()
        if not self._reading:
            if self._reserve(len(message) + _BACKLOG_BYTES):
                self._backlog.append((bytes(message), self._is_text))
            return
        stream.receive(message, as_json=self._is_text)
        if stream.congested:
            self._reading = False
            self._transport.underlying_transport.pause_reading()

    def _send_responses(self) -> None:
        if (stream := self._stream) is None:
            return
        while stream.responses and self._writable and self._open:
            response = stream.next_response()
            if isinstance(response, str):
                self._transport.send(_TEXT, response.encode())
            else:
                self._transport.send(_BINARY, response)
            if self._writable:
                stream.written()
        if not self._reading and not self._resuming and not stream.congested:
            # Not from here, which may be the middle of the engine's work on a batch.
            self._resuming = True
            asyncio.get_running_loop().call_soon(self._resume, stream)

    def _resume(self, stream: PlayStream) -> None:
        for _ in range(_BACKLOG_PER_TURN):
            if not self._backlog or stream.congested or not self._open:
                break
            message, is_text = self._backlog.popleft()
            self._account.add(-len(message) - _BACKLOG_BYTES)
            stream.receive(message, as_json=is_text)
        self._resuming = False
        if self._open and self._backlog:
            self._send_responses()
        elif self._open and not stream.congested:
            self._reading = True
            self._transport.underlying_transport.resume_reading()

    def _refuse_token(self) -> None:
        self._refuse(TOKEN_REFUSED, AccessDenied("this server needs a valid token"))

    def _refuse(self, code: WSCloseCode, error: PlaycallError) -> None:
        self._engine.report_refusal(error, self._peer)
        self._close(code, str(error))

    def _close(self, code: WSCloseCode, reason: str) -> None:
        if self._open:
            self._open, self._fragments = False, None
            self._transport.send_close(code, reason.encode())
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self._transport.disconnect, False)


def name_peer(address: Any) -> str:
    host, port = address[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
