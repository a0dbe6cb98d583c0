"""Where a run keeps its files."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Self

import filelock

from playcall.errors import BadInput
from playcall.games import is_godot
from playcall_trainer.console import warn
from playcall_trainer.recipe.files import read_document
from playcall_trainer.runs.storage.checkpoints import Checkpoint, DamagedCheckpoint
from playcall_trainer.runs.storage.own_runs import is_own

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

    def named_code(self) -> list[str]:
        """Each `module:name` in config.yaml, which is all that the folder's other files may import unasked.

        It reads the plain document, since parsing a recipe would import the agent. A Godot game counts only in a run
        that this user trained.
        """
        document = read_document(self.config) if self.config.is_file() else {}
        names = _names_in([document.get(key) for key in ("game", "network", "agent")])
        return [name for name in names if not is_godot(name) or is_own(self.path, name)]

    def load(self, checkpoint: Path, allowed: Collection[str] = ()) -> Checkpoint:
        """`allowed` has the modules that it may import beside those of config.yaml."""
        return Checkpoint.load(checkpoint, [*allowed, *self.named_code()])

    def load_last(self, allowed: Collection[str] = ()) -> Checkpoint:
        """The newest checkpoint that is not damaged."""
        for path in reversed(self.checkpoints()):
            try:
                return self.load(path, allowed)
            except DamagedCheckpoint as error:
                warn(f"{error}; trying the one before")
        raise BadInput(f"{self.path} has no checkpoint that can be read")

    def load_best(self, allowed: Collection[str] = ()) -> Checkpoint:
        """Falls back to the last checkpoint in a run that never evaluated."""
        return self.load(self.best, allowed) if self.best.exists() else self.load_last(allowed)


def load_checkpoint(path: Path, allowed: Collection[str] = ()) -> Checkpoint:
    """A checkpoint file, or the best of a run's folder."""
    return (
        RunFolder(path).load_best(allowed) if path.is_dir() else Checkpoint.load(path, allowed_imports(path, allowed))
    )


def allowed_imports(source: Path, allowed: Collection[str]) -> list[str]:
    """What the user `allowed`, and for a run's folder or a checkpoint in one, what its config.yaml names."""
    if source.is_dir():
        return [*allowed, *RunFolder(source).named_code()]
    within = source.resolve().parent
    return allowed_imports(within.parent, allowed) if within.name == "checkpoints" else list(allowed)


def _names_in(node: Any) -> Iterator[str]:
    """A game's or a wrapper's options are data, and so name no code."""
    if isinstance(node, str) and ":" in node:
        yield node
    elif isinstance(node, dict):
        yield from _names_in([value for key, value in node.items() if key != "options"])
    elif isinstance(node, list):
        for each in node:
            yield from _names_in(each)


def _numbered(within: Path, name: str) -> Iterator[Path]:
    return (within / (name if number == 1 else f"{name}-{number}") for number in count(1))
