"""What a finished run offers to the script that trained it."""

import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import playcall_server
from playcall import Agent
from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall_trainer.evaluation.launched import score_launched
from playcall_trainer.evaluation.scoring import score_policy
from playcall_trainer.experience.actors.launcher import LaunchSettings
from playcall_trainer.experience.actors.remote import PLAYED_AS
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import Row, read_metrics


@dataclass(frozen=True)
class TrainingResult:
    """What `train` returns:

    result.policy                   # the path of the policy file
    result.metrics                  # what the run logged
    result.evaluate(episodes=100)   # play the policy file, and score it
    result.act(observation)         # the policy file's action
    """

    folder: Path
    _game: GameSpec | None = field(repr=False)
    _sample: bool = field(repr=False)
    _policies: tuple[str, ...] = field(default=(), repr=False)
    _launch: LaunchSettings | None = field(default=None, repr=False)
    _cast: tuple[Path, ...] = field(default=(), repr=False)
    """The folders of all the policies that were trained together with this one."""

    @property
    def policies(self) -> dict[str, "TrainingResult"]:
        """The result of each policy, if a multi-agent game has several."""
        cast = tuple(self.folder / name for name in self._policies)
        return {folder.name: replace(self, folder=folder, _policies=(), _cast=cast) for folder in cast}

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

    def act(self, observation: Any, reward: float = 0.0, episode_start: bool = False) -> Any:
        """The action that a server would give one agent. `reward` is what the previous action earned.

        The policy remembers the episode so far, so pass `episode_start` with the first observation of each.
        """
        return self._agent.step(observation, reward, episode_start).action

    @cached_property
    def _agent(self) -> Agent:
        client = playcall_server.load(f"trained={self.policy}", device="cpu")
        weakref.finalize(self, client.close)
        return client.agent("trained")

    def evaluate(
        self,
        episodes: int = 100,
        *,
        seed: int = 0,
        sample: bool | None = None,
        game_options: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Plays the policy file, and returns what `trainer eval --json` prints."""
        if episodes < 1:
            raise BadInput(f"episodes must be at least 1, not {episodes}")
        if self._launch:
            graphs = [
                open_policy_file(path) for path in (*(RunFolder(each).policy for each in self._cast), self.policy)
            ]
            cast = {graph.spec.about[PLAYED_AS]: graph for graph in graphs}
            scores = score_launched(cast, self._launch, game_options or {}, episodes, seed, sample)
            return scores[graphs[-1].spec.about[PLAYED_AS]]
        if self._game is None:
            raise BadInput("the run has no game to evaluate on")
        graph, sample = open_policy_file(self.policy), self._sample if sample is None else sample
        game = replace(graph.spec.game or self._game, factory=self._game.factory)
        return score_policy(graph, game, game_options or {}, episodes, seed, sample)
