"""From the addresses that a caller gives to the replicas that they stand for."""

import ipaddress
import socket
from collections.abc import Sequence
from typing import Any

from playcall.core.fleet import Target
from playcall.errors import BadInput

DEFAULT_ADDRESS = "localhost:50051"


class Addresses:
    def __init__(self, given: Any) -> None:
        names = given.split(",") if isinstance(given, str) else given
        if not (isinstance(names, Sequence) and names and all(map(_is_address, names))):
            raise BadInput(f'an address has the form "{DEFAULT_ADDRESS}", and several are a list, not {given!r}')
        self._records: dict[str, list[str]] = {name.strip(): [] for name in names}

    def __str__(self) -> str:
        return ", ".join(self._records)

    def resolve(self) -> list[Target]:
        """Blocks. A name that cannot be resolved now keeps the records that it had."""
        self._records = {name: _records(name) or known for name, known in self._records.items()}
        names = {address: name for name, records in self._records.items() for address in records}
        return [Target(address, name) for address, name in names.items()]


def is_host_and_port(address: str) -> bool:
    """Anything else, such as `unix:PATH` or `dns:///HOST:PORT`, is gRPC's to interpret."""
    host, _, port = address.rpartition(":")
    return bool(host) and port.isdecimal() and "/" not in host and (":" not in host or host.startswith("["))


def _is_address(name: Any) -> bool:
    return isinstance(name, str) and bool(name.strip()) and not name.strip().startswith(("http://", "https://"))


def _records(name: str) -> list[str]:
    host, _, port = name.rpartition(":")
    if not is_host_and_port(name) or _is_numeric(host):
        return [name]
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [f"[{at[0]}]:{port}" if family == socket.AF_INET6 else f"{at[0]}:{port}" for family, *_, at in found]


def _is_numeric(host: str) -> bool:
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True
