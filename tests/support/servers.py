"""Real server processes on loopback."""

import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from benchmarks.servers import free_address, listens


class Server:
    """`with Server(folder, "--max-games", 8) as server:` runs playcall-server until the block ends."""

    def __init__(self, *arguments, env=None):
        self.arguments = [str(argument) for argument in arguments]
        self.env = env
        self.address = free_address()
        self.metrics_address = free_address()

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name) / "log"
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()

    def start(self):
        """Starts the process, again on the same addresses if it has ended, and waits until it listens."""
        listen = ["--listen", self.address, "--metrics-listen", self.metrics_address]
        with self._log.open("a") as log:
            command = [sys.executable, "-m", "playcall_server", *self.arguments, *listen]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=self.env)
        deadline = time.monotonic() + 60
        while not (listens(self.address) and listens(self.metrics_address)):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise AssertionError(f"the server did not start:\n{self.log()}")
            time.sleep(0.02)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def log(self):
        return self._log.read_text()

    def probe(self, path):
        """The HTTP status of a path beside /metrics."""
        try:
            with urllib.request.urlopen(f"http://{self.metrics_address}{path}") as reply:
                return reply.status
        except urllib.error.HTTPError as error:
            return error.code

    def metric(self, name, **labels):
        """The sum of the samples of that name which have these labels."""
        return sum(sample.value for sample in self.samples(name, **labels))

    def samples(self, name, **labels):
        with urllib.request.urlopen(f"http://{self.metrics_address}/metrics") as reply:
            # Parsing every line would make polling a metric slow.
            lines = [line for line in reply.read().decode().splitlines() if line.startswith(name)]
        families = text_string_to_metric_families("\n".join(lines))
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return [sample for sample in samples if labels.items() <= sample.labels.items()]
