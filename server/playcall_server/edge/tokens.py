"""Bearer tokens from a file. No message here may quote one."""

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
from playcall_server.edge.tls import read_flag_file

log = logging.getLogger(__name__)


class TokenGuard(grpc.aio.ServerInterceptor):
    """Checks each call and each stream as it begins, against the file as it is then."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._content = read_flag_file("--token-file", path)
        self._digests = self._parse(self._content)
        self._fault = ""
        if not self._digests:
            raise BadInput(f"--token-file {path} holds no tokens; write one on each line")

    async def intercept_service(
        self, continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]], details: grpc.HandlerCallDetails
    ) -> Any:
        header = dict(details.invocation_metadata or ()).get("authorization", "")
        if details.method.startswith(f"/{health.SERVICE_NAME}/") or self._admits(str(header)):
            return await continuation(details)
        return grpc.stream_stream_rpc_method_handler(_refuse)

    def _admits(self, header: str) -> bool:
        self._reread()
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


async def _refuse(_: object, context: grpc.aio.ServicerContext[Any, Any]) -> None:
    metrics.ERRORS.labels(grpc.StatusCode.UNAUTHENTICATED.name).inc()
    await context.abort(
        grpc.StatusCode.UNAUTHENTICATED, 'this server needs a valid token, sent as "authorization: Bearer TOKEN"'
    )
