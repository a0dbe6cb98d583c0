"""A process that answers one line of JSON with another. It runs today's code, a peer's or the release's."""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support.release import release_environment, unpack_release

ROOT = Path(__file__).parents[1]
PEERS = ROOT / ".peers"
RELEASE = PEERS / "release"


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
    module: str, *arguments: str, peer: bool = False, env: Mapping[str, str] | None = None, cwd: Path = ROOT
) -> Iterator[WorkerProcess]:
    python = PEERS / "bin" / "python" if peer else Path(sys.executable)
    if not python.exists():
        raise FileNotFoundError(f"{python} is missing; `make bench` installs the peers")
    command, pipe = [str(python), "-m", module, *arguments], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=cwd, env=env) as process:
        try:
            yield WorkerProcess(process)
        finally:
            process.kill()


def first_release() -> dict[str, str]:
    """The environment in which a process runs the first release. It is unpacked on first use."""
    if not RELEASE.exists():
        unpack_release(RELEASE)
    return release_environment(RELEASE)


def messages() -> Iterator[Any]:
    """In the worker."""
    return map(json.loads, iter(sys.stdin.readline, ""))


def answer(message: Any) -> None:
    print(json.dumps(message), flush=True)
