"""From the addresses that a caller gives to the replicas that they stand for."""

import ipaddress
import socket
from collections.abc import Sequence
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

from playcall.errors import BadInput

DEFAULT_ADDRESS = "localhost:50051"


class Target(NamedTuple):
    address: str
    """What is dialled: `name`, with its host replaced by one of its DNS records."""
    name: str
    """The address as the caller gave it."""

    @property
    def websocket(self) -> bool:
        return is_websocket(self.name)

    def may_share_a_host_with(self, other: Self) -> bool:
        """A name's IPv4 and IPv6 records usually lead to the same servers."""
        return self.name == other.name and ("[" in self.address) != ("[" in other.address)


class Addresses:
    def __init__(self, given: Any) -> None:
        names = given.split(",") if isinstance(given, str) else given
        if not (isinstance(names, Sequence) and names and all(map(_is_address, names))):
            forms = f'"{DEFAULT_ADDRESS}" or "ws://localhost:50052"'
            raise BadInput(f"an address has the form {forms}, and several are a list, not {given!r}")
        self.names = list(dict.fromkeys(name.strip() for name in names))
        for name in filter(is_websocket, self.names):
            _check_url(name)
        self._records: dict[str, list[str]] = {name: [] for name in self.names}

    def __str__(self) -> str:
        return ", ".join(self.names)

    def resolve(self) -> list[Target]:
        """Blocks. A name that cannot be resolved now keeps the records that it had."""
        self._records = {name: _records(name) or known for name, known in self._records.items()}
        names = {address: name for name, records in self._records.items() for address in records}
        return [Target(address, name) for address, name in names.items()]


def is_websocket(address: str) -> bool:
    return address.lower().startswith(("ws://", "wss://"))


def is_host_and_port(address: str) -> bool:
    """Anything else, such as `unix:PATH` or `dns:///HOST:PORT`, is gRPC's to interpret."""
    host, _, port = address.rpartition(":")
    return bool(host) and port.isdecimal() and "/" not in host and (":" not in host or host.startswith("["))


def is_loopback(address: str) -> bool:
    """Whether the address stays on this machine. Only its text counts, since a name's records can change."""
    if is_websocket(address):
        return is_loopback_host(urlsplit(address).hostname or "")
    scheme, _, rest = address.partition(":")
    if scheme in ("unix", "unix-abstract") and not rest.isdecimal():
        return True
    targets = rest.split(",") if scheme in ("ipv4", "ipv6") else [address.removeprefix("dns:///")]
    return all(is_host_and_port(each) and is_loopback_host(each.rpartition(":")[0].strip("[]")) for each in targets)


def is_loopback_host(host: str) -> bool:
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return host.lower().removesuffix(".") == "localhost"
    return (getattr(number, "ipv4_mapped", None) or number).is_loopback


def _is_address(name: Any) -> bool:
    return isinstance(name, str) and bool(name.strip()) and not name.strip().startswith(("http://", "https://"))


def _check_url(name: str) -> None:
    if "@" in name.split("/")[2]:
        raise BadInput("a WebSocket address takes no user name or password; pass `token` or `token_file`")
    try:
        url = urlsplit(name)
        sound = url.hostname and url.port != 0 and not url.fragment and name.isascii() and len(name.split()) == 1
    except ValueError:
        sound = False
    if not sound:
        raise BadInput(f'a WebSocket address has the form "ws://HOST:PORT" or "wss://HOST:PORT/PATH", not {name!r}')


def _records(name: str) -> list[str]:
    if is_websocket(name):
        url = urlsplit(name)
        port = f":{url.port}" if url.port else ""
        return [url._replace(netloc=host + port).geturl() for host in _hosts(url.hostname or "")]
    host, _, port = name.rpartition(":")
    if not is_host_and_port(name) or host.startswith("["):
        return [name]
    return [f"{record}:{port}" for record in _hosts(host)]


def _hosts(host: str) -> list[str]:
    """A host's numeric addresses, as a URL writes them. A numeric host is its own."""
    try:
        numbers = [str(at[0]) for *_, at in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        return []
    return [f"[{number}]" if ":" in number else number for number in numbers]
