"""How a client proves who it is and checks its server. No message here may quote a token or a key."""

import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path

import grpc

from playcall.errors import BadInput
from playcall.formats.text import decode

File = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Tls:
    """TLS settings. The files are PEM, and are read again for each new connection, so they can be rotated."""

    ca: File | None = None
    """The authorities that may sign the server's certificate. By default, the public ones."""
    cert: File | None = None
    """This client's own certificate, for a server that asks for one."""
    key: File | None = None
    server_name: str | None = None
    """The name in the server's certificate, if that is not the host in its address."""


@dataclass(frozen=True)
class Access:
    tls: Tls | None
    token: str | None = field(repr=False)
    token_file: File | None

    def __post_init__(self) -> None:
        if self.token is not None and self.token_file is not None:
            raise BadInput("give `token` or `token_file`, not both")
        self.metadata()
        if self.tls is not None:
            # gRPC would take a wrong file for a server that cannot be reached.
            _load(self.tls)

    @property
    def has_token(self) -> bool:
        return self.token is not None or self.token_file is not None

    def ssl_context(self) -> ssl.SSLContext:
        """For `wss://`, which needs no `tls` to trust the public authorities."""
        tls = self.tls or Tls()
        context = _load(tls)
        if tls.ca is None:
            context.load_default_certs()
        return context

    def credentials(self) -> grpc.ChannelCredentials | None:
        if self.tls is None:
            return None
        files = ("TLS authority", self.tls.ca), ("TLS key", self.tls.key), ("TLS certificate", self.tls.cert)
        return grpc.ssl_channel_credentials(*(None if path is None else _read(role, path) for role, path in files))

    def metadata(self) -> tuple[tuple[str, str], ...]:
        token = self.token if self.token_file is None else _first_token(self.token_file)
        if token is None:
            return ()
        if not (isinstance(token, str) and (token := token.strip()) and token.isascii() and token.isprintable()):
            raise BadInput("a token is one line of printable ASCII")
        return (("authorization", f"Bearer {token}"),)


def _load(tls: Tls) -> ssl.SSLContext:
    if not isinstance(tls, Tls):
        raise BadInput(f"`tls` is True, False or a playcall.Tls, not {type(tls).__name__}")
    if (tls.cert is None) != (tls.key is None):
        raise BadInput("a TLS certificate and its key go together; give both or neither")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if tls.ca is not None:
        _read("TLS authority", tls.ca)
        try:
            context.load_verify_locations(tls.ca)
        except ssl.SSLError:
            raise BadInput(f"the TLS authority file {tls.ca} holds no PEM certificate") from None
    if tls.cert is not None and tls.key is not None:
        _read("TLS certificate", tls.cert)
        _read("TLS key", tls.key)
        try:
            # Without a password, an encrypted key would be asked for on the terminal.
            context.load_cert_chain(tls.cert, tls.key, password="")
        except ssl.SSLError:
            raise BadInput(f"{tls.cert} and {tls.key} are not a PEM certificate and its unencrypted key") from None
    return context


def _first_token(path: File) -> str:
    """The file may be the server's own: a token on each line, and comments after `#`."""
    for line in decode(_read("token", path)).splitlines():
        if line.strip() and not line.lstrip().startswith("#"):
            return line
    raise BadInput(f"the token file {path} holds no token")


def _read(role: str, path: File) -> bytes:
    # The path is left out, since a secret is easily passed where its file's name belongs.
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise BadInput(f"the {role} file cannot be read: {error.strerror}") from None
    except (TypeError, ValueError):
        raise BadInput(f"the {role} is given as the path of a file, not as {type(path).__name__}") from None
