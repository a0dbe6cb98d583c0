"""How a script watches and steers a run."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from playcall_trainer.experience.source import ExperienceSource


class RunHandle:
    """What a callback may do with its run."""

    def __init__(self, folder: Path, source: ExperienceSource, stop: Callable[[], None]) -> None:
        self.folder = folder
        self._source, self._stop = source, stop

    @property
    def steps(self) -> int:
        return self._source.clock.steps

    def stop(self) -> None:
        """Ends the run at this step. It is still evaluated, saved and exported, and can be resumed."""
        self._stop()

    def call(self, method: str, *arguments: Any, **keywords: Any) -> list[Any]:
        """Calls a method of each training game, or of one of its wrappers, and returns the results."""
        return self._source.call(method, *arguments, **keywords)


class Callback:
    """Override any of these. Each runs between two rounds."""

    def on_start(self, run: RunHandle) -> None:
        """Before the first round, also of a resumed run."""

    def on_report(self, run: RunHandle, metrics: dict[str, float]) -> None:
        """With each row of metrics.csv."""

    def on_evaluation(self, run: RunHandle, mean_return: float) -> None:
        """After each evaluation."""

    def on_checkpoint(self, run: RunHandle, path: Path) -> None:
        """After each checkpoint that can be resumed."""
