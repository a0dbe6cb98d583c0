"""Who may call, on any port."""

import re
from collections.abc import Sequence
from pathlib import Path

from playcall.errors import BadInput
from playcall_server.transport.address import Address
from playcall_server.transport.tls import TlsFiles
from playcall_server.transport.tokens import Tokens

_ORIGIN = re.compile(r"\*|null|[a-z][a-z0-9+.-]*://[^/?#*@\s]+")
# A browser leaves these out of an origin.
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")


class Security:
    def __init__(
        self,
        cert: Path | None = None,
        key: Path | None = None,
        client_ca: Path | None = None,
        token_file: Path | None = None,
        origins: Sequence[str] = (),
        *,
        allow_anonymous: bool = False,
    ) -> None:
        if (cert or key or client_ca) and not (cert and key):
            raise BadInput("TLS needs both --tls-cert and --tls-key")
        self.tls = TlsFiles(cert, key, client_ca) if cert and key else None
        self.tokens = Tokens(token_file) if token_file else None
        self._authenticates = bool(client_ca or token_file)
        # The image sets --allow-anonymous, so a token or a client certificate must still be required beside it.
        self.admits_anyone = allow_anonymous and not self._authenticates
        self.origins = set(map(_normalise, origins))
        for origin in self.origins:
            if not _ORIGIN.fullmatch(origin):
                raise BadInput(f'--allow-origin takes "*" or an origin such as https://example.com, not "{origin}"')

    def allows_origin(self, origin: str) -> bool:
        return "*" in self.origins or _normalise(origin) in self.origins

    def check(self, flag: str, address: Address) -> None:
        """Refuses an address that would let other machines in unchecked, unless that was asked for."""
        if not (address.is_loopback or self._authenticates or self.admits_anyone):
            raise BadInput(
                f"{flag} {address} is not a loopback address, so anyone who can reach it could play; "
                "require a token with --token-file or a certificate with --tls-client-ca, or pass --allow-anonymous"
            )

    def warnings(self, address: Address) -> list[str]:
        """What is left open by listening there."""
        if address.is_loopback:
            return []
        warnings = []
        if not self.tls:
            warnings.append(f"traffic to {address} is not encrypted; set --tls-cert and --tls-key")
        if self.admits_anyone:
            warnings.append(f"anyone who can reach {address} may play; set --token-file or --tls-client-ca")
        return warnings


def _normalise(origin: str) -> str:
    return _DEFAULT_PORT.sub(r"\1\2", origin.strip().lower().removesuffix("/"))
