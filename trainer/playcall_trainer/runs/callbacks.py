"""How a script watches and steers a run."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, SupportsFloat

from playcall.errors import BadInput
from playcall_trainer.agents.shared.base import Algorithm
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.runs.storage.logs import FIRST_COLUMNS, Row
from playcall_trainer.tensors import as_scalar


class RunHandle:
    """What a callback may do with its run."""

    def __init__(
        self, folder: Path, recipe: Recipe, algorithm: Algorithm[Any, Any], stop: Callable[[], None], logged: Row
    ) -> None:
        """`logged` receives the callbacks' own metrics."""
        self.folder = folder
        self.algorithm = algorithm
        self._recipe, self._stop, self._logged = recipe, stop, logged

    @property
    def steps(self) -> int:
        return self.algorithm.clock.steps

    @property
    def policy(self) -> TorchPolicy:
        """The torch module that is being trained. Change its weights only in place."""
        return self.algorithm.policy

    @property
    def recipe(self) -> dict[str, Any]:
        """What the run's config.yaml holds."""
        return self._recipe.model_dump(mode="json")

    def log(self, metrics: Mapping[str, SupportsFloat]) -> None:
        """Adds these to the row that `on_report` is being told of, or else to the next row."""
        if not isinstance(metrics, Mapping):
            raise BadInput(f'`log` takes names with numbers, such as {{"speed": 1.5}}, not {metrics!r}')
        for name, value in metrics.items():
            if not isinstance(name, str) or not name.isprintable() or name in ("", *FIRST_COLUMNS):
                raise BadInput(
                    f"a metric cannot be named {name!r}; a name is text, other than {', '.join(FIRST_COLUMNS)}"
                )
            self._logged[name] = as_scalar(name, value)

    def stop(self) -> None:
        """Ends the run at this step. It is still evaluated, saved and exported, and can be resumed."""
        self._stop()

    def call(self, method: str, *arguments: Any, **keywords: Any) -> list[Any]:
        """Calls a method of each training game, or of one of its wrappers, and returns the results."""
        return self.algorithm.source.call(method, *arguments, **keywords)


class Callback:
    """Override any of these. Each runs between two rounds."""

    def on_start(self, run: RunHandle) -> None:
        """Before the first round, also of a resumed run."""

    def on_report(self, run: RunHandle, metrics: dict[str, float]) -> None:
        """With each row of metrics.csv, just before it is written."""

    def on_evaluation(self, run: RunHandle, mean_return: float) -> None:
        """After each evaluation."""

    def on_checkpoint(self, run: RunHandle, path: Path) -> None:
        """After each checkpoint that can be resumed."""
