"""Who may call."""

from pathlib import Path

from playcall_server.address import Address
from playcall_server.edge.tls import read_credentials
from playcall_server.edge.tokens import TokenGuard


class Access:
    def __init__(self, cert: Path | None, key: Path | None, client_ca: Path | None, token_file: Path | None) -> None:
        self.credentials = read_credentials(cert, key, client_ca)
        self.guards = [TokenGuard(token_file)] if token_file else []
        self._knows_callers = bool(client_ca or token_file)

    def warnings(self, address: Address) -> list[str]:
        """What is left open by listening there."""
        if address.is_loopback:
            return []
        warnings = []
        if not self.credentials:
            warnings.append(f"traffic to {address} is not encrypted; set --tls-cert and --tls-key")
        if not self._knows_callers:
            warnings.append(f"anyone who can reach {address} may play; set --token-file or --tls-client-ca")
        return warnings
