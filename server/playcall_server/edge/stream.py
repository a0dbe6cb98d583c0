"""One Play stream."""

import asyncio
from functools import partial
from typing import Any

import grpc

from playcall.errors import BadInput, OverLimit, PlaycallError
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.edge.calls import Calls
from playcall_server.edge.failures import report
from playcall_server.edge.messages import check_size, parse

_UNWRITTEN_BYTES = 64 * 2**20


class Stream:
    """Reads calls as they come and writes each reply when it is ready, so that calls can overlap."""

    def __init__(self, calls: Calls, context: grpc.aio.ServicerContext[bytes, bytes]) -> None:
        self._calls = calls
        self._context = context
        self._limits = calls.limits
        self._unanswered = 0
        self._unwritten_bytes = 0
        self._written = asyncio.Event()
        # None tells the writer that the reader has finished.
        self._replies: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._id = calls.open_stream(self._announce_draining)

    async def serve(self) -> None:
        reader = asyncio.create_task(self._read())
        reader.add_done_callback(lambda _: self._replies.put_nowait(None))
        try:
            # A client that has sent its last call is still owed the replies.
            while not reader.done() or self._unanswered:
                if (response := await self._replies.get()) is None:
                    reader.result()
                else:
                    self._unanswered -= 1
                    self._unwritten_bytes -= len(response)
                    self._written.set()
                    await self._context.write(response)
        finally:
            reader.cancel()
            self._calls.close_stream(self._id)

    async def _read(self) -> None:
        while isinstance(content := await self._context.read(), bytes):
            self._unanswered += 1
            self._take(content)
            # Replies, even refusals, would pile up for a client that never reads. Flow control holds that one back.
            while self._unanswered > 2 * self._limits.calls_per_stream or self._unwritten_bytes > _UNWRITTEN_BYTES:
                self._written.clear()
                await self._written.wait()

    def _take(self, content: bytes) -> None:
        request_id = 0
        try:
            request = parse(wire.PlayRequest, content)
            request_id, call = request.id, request.WhichOneof("call")
            check_size(content, self._limits.message_bytes)
            if self._unanswered > (most := self._limits.calls_per_stream):
                raise OverLimit(f"this stream has too many calls unanswered; raise --max-calls-per-stream from {most}")
            reply = partial(self._reply, request_id, call)
            match call:
                case "step":
                    self._calls.step(request.step, reply)
                case "act":
                    self._calls.act(request.act, reply)
                case "open":
                    self._calls.open(request.open, reply, self._id)
                case "close":
                    self._calls.close(request.close, reply)
                case _:
                    raise BadInput("a PlayRequest needs one of `open`, `step`, `close` and `act`")
        except PlaycallError as error:
            self._reply(request_id, "error", error)

    def _reply(self, request_id: int, call: Any, result: Any) -> None:
        fields = {"error": report(result)} if isinstance(result, PlaycallError) else {call: result}
        response = wire.PlayResponse(id=request_id, **fields).SerializeToString()  # type: ignore[arg-type]
        self._unwritten_bytes += len(response)
        self._replies.put_nowait(response)

    def _announce_draining(self) -> None:
        self._unanswered += 1
        self._reply(0, "draining", wire.Draining())
