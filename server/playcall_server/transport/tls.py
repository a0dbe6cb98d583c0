"""The files for TLS and mutual TLS, which may be renewed while the server runs."""

import logging
import ssl
import threading
from pathlib import Path
from typing import NamedTuple, NoReturn

from playcall.errors import BadInput

log = logging.getLogger(__name__)


class Certificates(NamedTuple):
    chain: bytes
    key: bytes
    client_authorities: bytes | None
    context: ssl.SSLContext


class TlsFiles:
    def __init__(self, cert: Path, key: Path, client_ca: Path | None) -> None:
        self._cert, self._key, self._client_ca = cert, key, client_ca
        self._certificates = Certificates(*self._read(), self._context())
        self._fault = ""
        # gRPC asks from a thread of its own.
        self._lock = threading.Lock()

    def current(self) -> Certificates:
        """The files as they are now, or as they last were when they were valid."""
        with self._lock:
            try:
                if (contents := self._read()) != self._certificates[:3]:
                    self._certificates, self._fault = Certificates(*contents, self._context()), ""
                    log.info("the TLS files have changed, and new connections use them")
            except (BadInput, OSError) as error:
                if str(error) != self._fault:
                    log.warning("keeping the TLS files as they were: %s", error)
                self._fault = str(error)
            return self._certificates

    def _read(self) -> tuple[bytes, bytes, bytes | None]:
        chain, key = read_flag_file("--tls-cert", self._cert), read_flag_file("--tls-key", self._key)
        return chain, key, read_flag_file("--tls-client-ca", self._client_ca) if self._client_ca else None

    def _context(self) -> ssl.SSLContext:
        """This also checks the files for gRPC, which would report any fault in them as a failure to bind."""

        def refuse_password() -> NoReturn:
            raise BadInput(f"--tls-key {self._key} is encrypted; give a key that needs no password")

        _trust(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), "--tls-cert", self._cert)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(self._cert, self._key, refuse_password)
        except ssl.SSLError:
            raise BadInput(f"--tls-key {self._key} is not the PEM private key of --tls-cert {self._cert}") from None
        if self._client_ca:
            _trust(context, "--tls-client-ca", self._client_ca)
            context.verify_mode = ssl.CERT_REQUIRED
        # A resumed session would skip the check against renewed authorities.
        context.options |= ssl.OP_NO_TICKET
        context.num_tickets = 0
        return context


def read_flag_file(flag: str, path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {flag} {path}: {error.strerror}") from None


def _trust(context: ssl.SSLContext, flag: str, path: Path) -> None:
    try:
        context.load_verify_locations(path)
    except ssl.SSLError:
        raise BadInput(f"{flag} {path} holds no PEM certificate") from None
