"""One Play stream."""

import asyncio
from functools import partial
from itertools import count
from typing import Any

import grpc

from playcall.errors import BadInput, PlaycallError
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.core.games import NO_STREAM
from playcall_server.edge.calls import Calls
from playcall_server.edge.failures import report

_stream_ids = count(NO_STREAM + 1)


class Stream:
    """Reads calls as they come and writes each reply when it is ready, so that calls can overlap."""

    def __init__(self, calls: Calls, context: grpc.aio.ServicerContext[wire.PlayRequest, wire.PlayResponse]) -> None:
        self._calls = calls
        self._context = context
        self._id = next(_stream_ids)
        self._unanswered = 0
        # None tells the writer that the reader has finished.
        self._replies: asyncio.Queue[wire.PlayResponse | None] = asyncio.Queue()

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
                    await self._context.write(response)
        finally:
            reader.cancel()
            self._calls.close_stream(self._id)

    async def _read(self) -> None:
        while isinstance(request := await self._context.read(), wire.PlayRequest):
            self._unanswered += 1
            call = request.WhichOneof("call")
            reply = partial(self._reply, request.id, call)
            try:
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
                reply(error)

    def _reply(self, request_id: int, call: Any, result: Any) -> None:
        fields = {"error": report(result)} if isinstance(result, PlaycallError) else {call: result}
        self._replies.put_nowait(wire.PlayResponse(id=request_id, **fields))  # type: ignore[arg-type]
