"""TLS and mutual TLS."""

import ssl
from pathlib import Path
from typing import NoReturn

import grpc

from playcall.errors import BadInput


def read_credentials(cert: Path | None, key: Path | None, client_ca: Path | None) -> grpc.ServerCredentials | None:
    """None for plain text. The files are tried first, because gRPC reports any fault in them as a failure to bind."""
    if not (cert or key or client_ca):
        return None
    if not (cert and key):
        raise BadInput("TLS needs both --tls-cert and --tls-key")
    chain = _read_certificates("--tls-cert", cert)
    private_key = read_flag_file("--tls-key", key)

    def refuse_password() -> NoReturn:
        raise BadInput(f"--tls-key {key} is encrypted; give a key that needs no password")

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, refuse_password)
    except ssl.SSLError:
        raise BadInput(f"--tls-key {key} is not the PEM private key of --tls-cert {cert}") from None
    authorities = _read_certificates("--tls-client-ca", client_ca) if client_ca else None
    return grpc.ssl_server_credentials([(private_key, chain)], authorities, require_client_auth=bool(client_ca))


def read_flag_file(flag: str, path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {flag} {path}: {error.strerror}") from None


def _read_certificates(flag: str, path: Path) -> bytes:
    content = read_flag_file(flag, path)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_verify_locations(path)
    except ssl.SSLError:
        raise BadInput(f"{flag} {path} holds no PEM certificate") from None
    return content
