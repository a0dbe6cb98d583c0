"""Where a server listens."""

import ipaddress
from dataclasses import dataclass
from typing import Self

from playcall.errors import BadInput


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, flag: str, text: str) -> Self:
        host, _, port = text.rpartition(":")
        if not (host and port.isdecimal() and int(port) < 2**16):
            raise BadInput(f'{flag} takes HOST:PORT, such as 127.0.0.1:50051, not "{text}"')
        return cls(host, int(port))

    @property
    def bare_host(self) -> str:
        """Without the brackets of an IPv6 address."""
        return self.host.strip("[]")

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.bare_host)

    def unusable(self, flag: str) -> BadInput:
        return BadInput(f"cannot listen on {self}: it is in use, or not an address of this machine; change {flag}")

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def is_loopback(host: str) -> bool:
    """No name is looked up, since whoever owns a name chooses where it leads."""
    host = host.lower()
    try:
        # A socket that takes both families gives an IPv4 caller this prefix.
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host in ("localhost", "localhost.")
