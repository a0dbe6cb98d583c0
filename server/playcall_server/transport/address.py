"""Where a server listens."""

from dataclasses import dataclass
from typing import Self

from playcall.client.addresses import is_loopback_host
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
        return is_loopback_host(self.bare_host)

    def unusable(self, flag: str) -> BadInput:
        return BadInput(f"cannot listen on {self}: it is in use, or not an address of this machine; change {flag}")

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"
