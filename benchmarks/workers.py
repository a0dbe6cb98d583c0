"""Worker processes, each of which answers one line of JSON with another."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
PEERS = ROOT / ".peers"
PEER_TRAINERS = PEERS / "trainers"


@dataclass(frozen=True)
class WorkerProcess:
    _process: subprocess.Popen[str]

    def send(self, message: Any) -> None:
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def receive(self) -> Any:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            return json.loads(line)
        raise ChildProcessError(f"{self._process.args!r} ended with status {self._process.wait()}")

    def ask(self, message: Any) -> Any:
        self.send(message)
        return self.receive()


@contextmanager
def worker(
    module: str, *arguments: str, venv: Path | None = None, cores: Sequence[int] = ()
) -> Iterator[WorkerProcess]:
    """Runs `module` in this Python, or in that of `venv`. If `cores` are given, it can use no others."""
    python = venv / "bin" / "python" if venv else Path(sys.executable)
    if not python.exists():
        raise FileNotFoundError(f"{python} is missing; `make bench` installs the peers")
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))] if cores else []
    command, pipe = [*pinned, str(python), "-m", module, *arguments], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=ROOT) as process:
        try:
            yield WorkerProcess(process)
        finally:
            process.kill()


def messages() -> Iterator[Any]:
    """Yields the messages that a worker is sent."""
    return map(json.loads, iter(sys.stdin.readline, ""))


def answer(message: Any) -> None:
    print(json.dumps(message), flush=True)
