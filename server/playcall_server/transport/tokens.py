"""Bearer tokens from a file. No message here may quote one."""

import hashlib
import hmac
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playcall.errors import AccessDenied, BadInput
from playcall.formats.text import decode
from playcall_server.transport.tls import read_flag_file

log = logging.getLogger(__name__)


def refusal() -> AccessDenied:
    return AccessDenied('this server needs a valid token, sent as "authorization: Bearer TOKEN"')


class Tokens:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._content = read_flag_file("--token-file", path)
        self._digests, faults = self._parse(self._content)
        if faults:
            raise BadInput(faults[0])
        self._content_at_last_check = self._content
        self._fault = ""
        self._streams: dict[Callable[[], None], str] = {}
        if not self._digests:
            raise BadInput(f"--token-file {path} holds no tokens; write one on each line")

    def accepts(self, header: str) -> bool:
        """Checks an authorization header against the file as it is now."""
        self._reread()
        return self._matches(header)

    @contextmanager
    def watch(self, header: str, on_revoked: Callable[[], None]) -> Iterator[None]:
        """Calls `on_revoked`, once, if the token is removed from the file while the block lasts."""
        self._streams[on_revoked] = header
        try:
            yield
        finally:
            self._streams.pop(on_revoked, None)

    def end_revoked_streams(self) -> None:
        """Acts on what two checks in a row agree on, since a file is empty for a moment while it is rewritten."""
        self._reread()
        if self._content == self._content_at_last_check:
            revoked = {header for header in set(self._streams.values()) if not self._matches(header)}
            for on_revoked in [call for call, header in self._streams.items() if header in revoked]:
                del self._streams[on_revoked]
                on_revoked()
        self._content_at_last_check = self._content

    def _matches(self, header: str) -> bool:
        scheme, _, token = header.partition(" ")
        offered = _digest(token.strip())
        # Digests are of one length, and all are compared, so the time taken tells nothing.
        matches = [hmac.compare_digest(offered, digest) for digest in self._digests]
        return scheme.lower() == "bearer" and any(matches)

    def _reread(self) -> None:
        try:
            if (content := read_flag_file("--token-file", self._path)) != self._content:
                # The other lines still count, or a mistake in one would keep a removed token valid.
                (self._digests, faults), self._content = self._parse(content), content
                if faults:
                    log.warning("%s, and is skipped", faults[0])
                log.info("tokens in %s now: %d", self._path, len(self._digests))
            self._fault = ""
        except BadInput as error:
            if str(error) != self._fault:
                log.warning("keeping the tokens as they were: %s", error)
            self._fault = str(error)

    def _parse(self, content: bytes) -> tuple[list[bytes], list[str]]:
        """The tokens' digests, and what is wrong with each line that cannot be one."""
        digests, faults = [], []
        for number, line in enumerate(decode(content).splitlines(), 1):
            if (token := line.strip()) and not token.startswith("#"):
                if token.isascii() and token.isprintable():
                    digests.append(_digest(token))
                else:
                    faults.append(f"line {number} of --token-file {self._path} is not printable ASCII")
        return digests, faults


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
