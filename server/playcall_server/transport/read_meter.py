"""Watches the bytes that picows reads, since it tells its listener nothing of a frame until the frame is whole."""

import asyncio
from collections.abc import Callable
from typing import Any

from picows import WSMsgType

# Every request in one read is handled in one turn of the event loop, so a read is larger only within a large frame.
READ_BYTES = 2**16
_LARGEST_READ_BYTES = 2**20
_OPCODE_BITS = 0x0F
_TEXT_OPCODE = WSMsgType.TEXT.value
_DISCARDED = memoryview(bytearray(READ_BYTES))


class ReadMeter(asyncio.BufferedProtocol):
    """Stands between a transport and its protocol, and passes every call on."""

    def __init__(self, transport: asyncio.Transport, on_large_frame: Callable[[], None]) -> None:
        """`on_large_frame` is called after each read that leaves much of a frame waiting for the rest."""
        self._protocol: Any = transport.get_protocol()
        self._on_large_frame: Callable[[], None] | None = on_large_frame
        self._buffer: memoryview = _DISCARDED
        self.pending = 0
        """The bytes of the unfinished frame. The listener sets this whenever a frame ends."""
        self.is_text = False
        """Whether that frame is known to be text."""
        self.discarding = False
        transport.set_protocol(self)

    def get_buffer(self, size_hint: int) -> memoryview:
        if self.discarding:
            return _DISCARDED
        size = READ_BYTES if self.pending < READ_BYTES else _LARGEST_READ_BYTES
        buffer: memoryview = self._protocol.get_buffer(size_hint)[:size]
        self._buffer = buffer
        return buffer

    def buffer_updated(self, size: int) -> None:
        if self.discarding:
            return
        if not self.pending:
            self.is_text = self._buffer[0] & _OPCODE_BITS == _TEXT_OPCODE
        self.pending += size
        self._protocol.buffer_updated(size)
        if self.pending >= READ_BYTES and self._on_large_frame:
            self._on_large_frame()

    def eof_received(self) -> Any:
        return self._protocol.eof_received()

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()

    def connection_lost(self, error: Exception | None) -> None:
        # Without these references, the protocol's buffer is freed now rather than at the next garbage collection.
        protocol, self._protocol, self._on_large_frame, self.discarding = self._protocol, None, None, True
        protocol.connection_lost(error)
