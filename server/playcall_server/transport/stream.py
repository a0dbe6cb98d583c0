"""One Play stream, whatever carries its messages."""

import json
import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from google.protobuf import json_format
from google.protobuf.wrappers_pb2 import UInt64Value

from playcall.errors import BadInput, OverLimit, PlaycallError, PolicyFailed
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.engine.engine import Engine
from playcall_server.transport.responses import Fields
from playcall_server.transport.service import Service, parse

_MAX_UNSENT_BYTES = 64 * 2**20
# JSON is parsed in Python, and every other caller waits meanwhile.
_MAX_JSON_BYTES = 2**20
_CALLS = ", ".join(f"`{field.name}`" for field in wire.PlayRequest.DESCRIPTOR.oneofs_by_name["call"].fields)

log = logging.getLogger(__name__)


class PlayStream:
    """Takes calls as they come, and queues each response when it is ready, so that calls can overlap.

    A request is protobuf or protobuf's JSON, and is answered in kind: as `bytes` or as `str`.
    """

    def __init__(self, engine: Engine, peer: str, on_response: Callable[[], None], *, as_json: bool = False) -> None:
        """`on_response` is called when `responses` has grown. `as_json` is for the one that answers no request."""
        self.responses: deque[bytes | str] = deque()
        self.unanswered = 0
        """The responses that are owed or still queued."""
        self._engine = engine
        self._peer = peer
        self._limits = engine.limits
        self._on_response = on_response
        self._unsent_bytes = 0
        self._id = engine.open_stream(partial(self._announce_drain, as_json))
        self._service = Service(engine, self._id)

    @property
    def congested(self) -> bool:
        """Responses, even refusals, would pile up for a client that never reads. Its transport must stop reading."""
        return self.unanswered > 2 * self._limits.calls_per_stream or self._unsent_bytes > _MAX_UNSENT_BYTES

    def receive(self, message: bytes | memoryview, *, as_json: bool = False) -> None:
        self.unanswered += 1
        request = wire.PlayRequest()
        try:
            if as_json:
                self._parse_json(message, request)
            elif len(message) <= self._limits.message_bytes:
                request = parse(wire.PlayRequest, message)
            else:
                # Its refusal needs only the id, which is field 1 here too. The call is skipped rather than built.
                with suppress(BadInput):
                    request.id = parse(UInt64Value, message).value
            self._limits.check_message(len(message), self.unanswered)
            if (name := request.WhichOneof("call")) is None:
                raise BadInput(f"a PlayRequest needs one of {_CALLS}")
            getattr(self._service, name)(getattr(request, name), partial(self._respond, request.id, name, as_json))
        except PlaycallError as error:
            self._respond(request.id, "error", as_json, error)
        except Exception:
            log.exception("a call from %s failed", self._peer)
            self._respond(request.id, "error", as_json, PolicyFailed("the server failed; its log has the cause"))

    def next_response(self) -> bytes | str:
        response = self.responses.popleft()
        self.unanswered -= 1
        self._unsent_bytes -= len(response)
        return response

    def close(self) -> None:
        self._engine.close_stream(self._id)

    def _parse_json(self, message: bytes | memoryview, request: wire.PlayRequest) -> None:
        """The id is read first, so that even a refusal can carry it."""
        if len(message) > _MAX_JSON_BYTES:
            raise OverLimit(
                f"the message has {len(message)} bytes of JSON, over the limit of {_MAX_JSON_BYTES}; send binary"
            )
        try:
            fields = json.loads(bytes(message))
            if not isinstance(fields, dict):
                raise ValueError("it is not an object")
            with suppress(json_format.ParseError, UnicodeError):
                json_format.ParseDict({"id": fields.get("id")}, request)
            self._limits.check_message(len(message))
            # JSON can spell half of a surrogate pair, which no response could quote.
            json.dumps(fields, ensure_ascii=False).encode()
            json_format.ParseDict(fields, request)
        except RecursionError:
            raise BadInput("the message is not a valid PlayRequest: it is nested beyond the limit") from None
        except UnicodeEncodeError as error:
            fault = ascii(error.object[max(0, error.start - 30) : error.end])
            raise BadInput(f"the message is not a valid PlayRequest: {fault} is not Unicode text") from None
        except (ValueError, TypeError, OverflowError, json_format.ParseError) as error:
            raise BadInput(f"the message is not a valid PlayRequest: {' '.join(str(error).split())[:500]}") from None

    def _respond(self, request_id: int, name: str, as_json: bool, result: Fields | PlaycallError) -> None:
        fields: Any = {name: result}
        if isinstance(result, PlaycallError):
            fields = {"error": self._service.report(result, self._peer)}
        response = wire.PlayResponse(id=request_id, **fields)
        content = json_format.MessageToJson(response, indent=None) if as_json else response.SerializeToString()
        self._unsent_bytes += len(content)
        self.responses.append(content)
        self._on_response()

    def _announce_drain(self, as_json: bool) -> None:
        self.unanswered += 1
        self._respond(0, "draining", as_json, {})
