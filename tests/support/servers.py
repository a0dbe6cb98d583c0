"""Real server processes on loopback, for the tests and the benchmarks."""

import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample


def free_address() -> str:
    """The port is left in TIME_WAIT: a server may bind it, but the kernel hands it to nobody else."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return f"127.0.0.1:{probe.getsockname()[1]}"


def listens(address: str) -> bool:
    host, port = address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


class Server:
    """`with Server(folder, "--max-games", 8) as server:` runs playcall-server until the block ends."""

    def __init__(self, *arguments: object, env: Mapping[str, str] | None = None, websocket: bool = True) -> None:
        self.arguments = [str(argument) for argument in arguments]
        self.env = env
        self.address = free_address()
        self.metrics_address = free_address()
        self.websocket_listen = free_address() if websocket else ""

    @property
    def websocket_address(self) -> str:
        return f"{'wss' if '--tls-cert' in self.arguments else 'ws'}://{self.websocket_listen}"

    def address_for(self, transport: str) -> str:
        return {"grpc": self.address, "websocket": self.websocket_address}[transport]

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name) / "log"
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._folder.cleanup()

    def start(self) -> None:
        """Starts the process, again on the same addresses if it has ended, and waits until it listens."""
        listen = ["--listen", self.address, "--metrics-listen", self.metrics_address]
        if self.websocket_listen:
            listen += ["--websocket-listen", self.websocket_listen]
        with self._log.open("a") as log:
            command = [sys.executable, "-m", "playcall_server", *self.arguments, *listen]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=self.env)
        deadline = time.monotonic() + 60
        while not all(map(listens, listen[1::2])):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise AssertionError(f"the server did not start:\n{self.log()}")
            time.sleep(0.01)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self, seconds: float = 120) -> int:
        """Sends SIGTERM, and gives the exit status."""
        self.process.terminate()
        return self.process.wait(seconds)

    def log(self) -> str:
        return self._log.read_text()

    def probe(self, path: str) -> int:
        """The HTTP status of a path beside /metrics."""
        try:
            with urllib.request.urlopen(f"http://{self.metrics_address}{path}") as reply:
                return int(reply.status)
        except urllib.error.HTTPError as error:
            return error.code

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the samples of that name which have these labels."""
        return sum(sample.value for sample in self.samples(name, **labels))

    def score(self, **labels: str) -> list[float]:
        """How many episodes have finished, and the sum of their returns."""
        return [self.metric(name, **labels) for name in ("playcall_episodes_total", "playcall_episode_returns")]

    def samples(self, name: str, **labels: str) -> list[Sample]:
        with urllib.request.urlopen(f"http://{self.metrics_address}/metrics") as reply:
            # Parsing every line would make polling a metric slow.
            lines = [line for line in reply.read().decode().splitlines() if line.startswith(name)]
        families = text_string_to_metric_families("\n".join(lines))
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return [sample for sample in samples if labels.items() <= sample.labels.items()]
