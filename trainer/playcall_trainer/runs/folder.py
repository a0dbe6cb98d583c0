"""Where a run keeps its files."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from playcall.errors import BadInput


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def unused(cls, name: str) -> Self:
        """The first of runs/NAME, runs/NAME-2, ... that does not exist."""
        paths = (Path("runs", name if number == 1 else f"{name}-{number}") for number in count(1))
        return cls(next(path for path in paths if not path.exists()))

    def begin(self, config: str) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with self.config.open("x", encoding="utf-8") as file:
                file.write(config)
        except FileExistsError:
            raise BadInput(f"{self.path} already holds a run; choose another --out") from None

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

    def checkpoint(self, name: str) -> Path:
        return self.path / "checkpoints" / f"{name}.pt"
