"""Bearer tokens from a file. No message here may quote one."""

import asyncio
import codecs
import hashlib
import hmac
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import grpc
from grpc_health.v1 import health

from playcall.errors import BadInput
from playcall_server import metrics
from playcall_server.edge.servicer import SERVICE, Context
from playcall_server.edge.tls import read_flag_file

log = logging.getLogger(__name__)


class TokenGuard(grpc.aio.ServerInterceptor):
    """Checks each call and each stream as it begins, against the file as it is then."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._content = read_flag_file("--token-file", path)
        self._digests = self._parse(self._content)
        self._content_at_last_look = self._content
        self._fault = ""
        self._streams: dict[asyncio.Timeout, str] = {}
        if not self._digests:
            raise BadInput(f"--token-file {path} holds no tokens; write one on each line")

    async def intercept_service(
        self, continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]], details: grpc.HandlerCallDetails
    ) -> Any:
        if details.method.startswith(f"/{health.SERVICE_NAME}/"):
            return await continuation(details)
        header = str(dict(details.invocation_metadata or ()).get("authorization", ""))
        self._reread()
        if not self._admits(header):
            return grpc.stream_stream_rpc_method_handler(_refuse)
        handler = await continuation(details)
        return self._revocable(handler, header) if details.method == f"/{SERVICE}/Play" else handler

    def end_revoked_streams(self) -> None:
        """Acts on what two looks in a row agree about, since a file is empty for a moment while it is rewritten."""
        self._reread()
        if self._content == self._content_at_last_look:
            revoked = {header for header in set(self._streams.values()) if not self._admits(header)}
            for permit, header in self._streams.items():
                if header in revoked and not permit.expired():
                    permit.reschedule(0)
        self._content_at_last_look = self._content

    def _revocable(self, handler: Any, header: str) -> Any:
        async def play(requests: object, context: Context) -> None:
            permit = asyncio.timeout(None)
            try:
                async with permit:
                    self._streams[permit] = header
                    await handler.stream_stream(requests, context)
            except TimeoutError:
                await _refuse(requests, context)
            finally:
                del self._streams[permit]

        return grpc.stream_stream_rpc_method_handler(play)

    def _admits(self, header: str) -> bool:
        scheme, _, token = header.partition(" ")
        offered = _digest(token.strip())
        # Digests are of one length, and all are compared, so the time taken tells nothing.
        matches = [hmac.compare_digest(offered, digest) for digest in self._digests]
        return scheme.lower() == "bearer" and any(matches)

    def _reread(self) -> None:
        try:
            if (content := read_flag_file("--token-file", self._path)) != self._content:
                self._digests, self._content = self._parse(content), content
                log.info("tokens in %s now: %d", self._path, len(self._digests))
            self._fault = ""
        except BadInput as error:
            if str(error) != self._fault:
                log.warning("keeping the tokens as they were: %s", error)
            self._fault = str(error)

    def _parse(self, content: bytes) -> list[bytes]:
        # Windows tools write a byte order mark, and some write UTF-16.
        encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
        digests = []
        for number, line in enumerate(content.decode(encoding, errors="replace").splitlines(), 1):
            if (token := line.strip()) and not token.startswith("#"):
                if not (token.isascii() and token.isprintable()):
                    raise BadInput(f"line {number} of --token-file {self._path} is not printable ASCII")
                digests.append(_digest(token))
        return digests


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


async def _refuse(_: object, context: Context) -> None:
    metrics.ERRORS.labels(grpc.StatusCode.UNAUTHENTICATED.name).inc()
    await context.abort(
        grpc.StatusCode.UNAUTHENTICATED, 'this server needs a valid token, sent as "authorization: Bearer TOKEN"'
    )
