"""What a finished run offers to the script that trained it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall_trainer.evaluation.scoring import score_policy
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import Row, read_metrics


@dataclass(frozen=True)
class TrainingResult:
    """What `train` returns:

    result.policy                   # the path of the policy file
    result.metrics                  # what the run logged
    result.evaluate(episodes=100)   # play the policy file, and score it
    """

    folder: Path
    _game: GameSpec | None = field(repr=False)
    _sample: bool = field(repr=False)
    _policies: tuple[str, ...] = field(default=(), repr=False)

    @property
    def policies(self) -> dict[str, "TrainingResult"]:
        """The result of each policy, if a multi-agent game has several."""
        return {name: TrainingResult(self.folder / name, self._game, self._sample) for name in self._policies}

    @property
    def _run(self) -> RunFolder:
        if self._policies:
            raise BadInput(f"this run has several policies; choose one, as in `.policies[{self._policies[0]!r}]`")
        return RunFolder(self.folder)

    @property
    def policy(self) -> Path:
        return self._run.policy

    @property
    def metrics(self) -> list[Row]:
        """The rows of metrics.csv, without their empty cells."""
        return read_metrics(self._run.metrics)

    @property
    def steps(self) -> int:
        return int(self.metrics[-1]["steps"])

    def evaluate(
        self,
        episodes: int = 100,
        *,
        seed: int = 0,
        sample: bool | None = None,
        game_options: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Plays the policy file, and returns what `trainer eval --json` prints."""
        if self._game is None:
            raise BadInput("the run has no game to evaluate on")
        if episodes < 1:
            raise BadInput(f"episodes must be at least 1, not {episodes}")
        graph, sample = open_policy_file(self.policy), self._sample if sample is None else sample
        game = replace(graph.spec.game or self._game, factory=self._game.factory)
        return score_policy(graph, game, game_options or {}, episodes, seed, sample)
