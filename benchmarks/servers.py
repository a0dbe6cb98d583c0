"""Starts a real Playcall server on loopback."""

import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import playcall

_START_SECONDS = 60


@dataclass(frozen=True)
class Server:
    address: str
    pid: int
    metrics_address: str = ""


@contextmanager
def playcall_server(policies: Mapping[str, Path], *flags: str, device: str = "cpu") -> Iterator[Server]:
    address, metrics_address = free_address(), free_address()
    command = [sys.executable, "-m", "playcall_server", *(f"{name}={path}" for name, path in policies.items())]
    command += ["--listen", address, "--metrics-listen", metrics_address, "--device", device]
    with subprocess.Popen([*command, *flags]) as server:
        try:
            playcall.connect(address, wait=_START_SECONDS).close()
            yield Server(address, server.pid, metrics_address)
        finally:
            server.kill()


def free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def listens(address: str) -> bool:
    host, port = address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0
