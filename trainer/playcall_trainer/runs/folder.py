"""Where a run keeps its files."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Self

import filelock

from playcall.errors import BadInput
from playcall_trainer.console import warn
from playcall_trainer.runs.checkpoints import Checkpoint, DamagedCheckpoint

_RUNS = Path("runs")


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def unused(cls, name: str, within: Path = _RUNS) -> Self:
        """The first of runs/NAME, runs/NAME-2, ... that does not exist."""
        return cls(next(path for path in _numbered(within, name) if not path.exists()))

    @classmethod
    def latest(cls, name: str) -> Self:
        """The last of runs/NAME, runs/NAME-2, ... that exists."""
        return cls([_RUNS / name, *takewhile(Path.exists, _numbered(_RUNS, name))][-1])

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system holds the lock, so it ends with the process, however that ends."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / ".lock").acquire(blocking=False)
        except filelock.Timeout:
            raise BadInput(f"another process is training in {self.path}") from None
        with lock:
            for leftover in self.path.glob("checkpoints/.*.partial"):
                leftover.unlink()
            yield

    @property
    def config(self) -> Path:
        return self.path / "config.yaml"

    @property
    def metrics(self) -> Path:
        return self.path / "metrics.csv"

    @property
    def curves(self) -> Path:
        return self.path / "curves.png"

    @property
    def policy(self) -> Path:
        return self.path / "policy.onnx"

    @property
    def best(self) -> Path:
        return self.path / "checkpoints" / "best.pt"

    def checkpoint_at(self, steps: int) -> Path:
        return self.best.with_name(f"step-{steps:012}.pt")

    def checkpoints(self) -> list[Path]:
        """The checkpoints that can be resumed, oldest first."""
        return sorted(self.best.parent.glob("step-*.pt"))

    def load_last(self) -> Checkpoint:
        """The newest checkpoint that is not damaged."""
        for path in reversed(self.checkpoints()):
            try:
                return Checkpoint.load(path)
            except DamagedCheckpoint as error:
                warn(f"{error}; trying the one before")
        raise BadInput(f"{self.path} has no checkpoint that can be read")

    def load_best(self) -> Checkpoint:
        """Falls back to the last checkpoint in a run that never evaluated."""
        return Checkpoint.load(self.best) if self.best.exists() else self.load_last()


def load_checkpoint(path: Path, allowed_imports: Collection[str] | None = None) -> Checkpoint:
    """A checkpoint file, or the best of a run's folder. `allowed_imports` limits only a file that is in no run."""
    if path.is_dir():
        return RunFolder(path).load_best()
    return Checkpoint.load(path, None if is_in_a_run(path) else allowed_imports)


def is_in_a_run(checkpoint: Path) -> bool:
    folder = checkpoint.resolve().parent
    return folder.name == "checkpoints" and RunFolder(folder.parent).config.exists()


def _numbered(within: Path, name: str) -> Iterator[Path]:
    return (within / (name if number == 1 else f"{name}-{number}") for number in count(1))
