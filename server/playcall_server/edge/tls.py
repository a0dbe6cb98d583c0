"""TLS and mutual TLS."""

import logging
import ssl
from pathlib import Path
from typing import NoReturn

import grpc

from playcall.errors import BadInput

log = logging.getLogger(__name__)


def read_credentials(cert: Path | None, key: Path | None, client_ca: Path | None) -> grpc.ServerCredentials | None:
    """None for plain text. Each new connection gets the files as they are then."""
    if not (cert or key or client_ca):
        return None
    if not (cert and key):
        raise BadInput("TLS needs both --tls-cert and --tls-key")
    files = _Files(cert, key, client_ca)
    # gRPC documents None from the fetcher, but its type stubs leave that out.
    return grpc.dynamic_ssl_server_credentials(files.configuration, files.renewed, bool(client_ca))  # type: ignore[arg-type]


class _Files:
    def __init__(self, cert: Path, key: Path, client_ca: Path | None) -> None:
        self._cert, self._key, self._client_ca = cert, key, client_ca
        self._contents = self._read()
        self._fault = ""
        self.configuration = self._configure(*self._contents)

    def renewed(self) -> grpc.ServerCertificateConfiguration | None:
        """gRPC asks before each handshake. None keeps what it has."""
        try:
            if (contents := self._read()) == self._contents:
                return None
            self.configuration, self._contents, self._fault = self._configure(*contents), contents, ""
        except (BadInput, OSError) as error:
            if str(error) != self._fault:
                log.warning("keeping the TLS files as they were: %s", error)
            self._fault = str(error)
            return None
        log.info("the TLS files have changed, and new connections use them")
        return self.configuration

    def _read(self) -> tuple[bytes, bytes, bytes | None]:
        chain, private_key = read_flag_file("--tls-cert", self._cert), read_flag_file("--tls-key", self._key)
        return chain, private_key, read_flag_file("--tls-client-ca", self._client_ca) if self._client_ca else None

    def _configure(
        self, chain: bytes, private_key: bytes, authorities: bytes | None
    ) -> grpc.ServerCertificateConfiguration:
        """The files are tried first, because gRPC reports any fault in them as a failure to bind."""

        def refuse_password() -> NoReturn:
            raise BadInput(f"--tls-key {self._key} is encrypted; give a key that needs no password")

        _check_certificates("--tls-cert", self._cert)
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self._cert, self._key, refuse_password)
        except ssl.SSLError:
            raise BadInput(f"--tls-key {self._key} is not the PEM private key of --tls-cert {self._cert}") from None
        if self._client_ca:
            _check_certificates("--tls-client-ca", self._client_ca)
        return grpc.ssl_server_certificate_configuration([(private_key, chain)], authorities)


def read_flag_file(flag: str, path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {flag} {path}: {error.strerror}") from None


def _check_certificates(flag: str, path: Path) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_verify_locations(path)
    except ssl.SSLError:
        raise BadInput(f"{flag} {path} holds no PEM certificate") from None
