"""How the engine reports what the games of a policy do."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from playcall.formats.members import ArrayDict
from playcall.formats.statistics import Statistics
from playcall_server.engine.games import OpenGame
from playcall_server.engine.model import ModelInputs, ModelOutputs


class Observer(Protocol):
    """Told of events in order, and never of a repeated or failed step. It must be quick, and copy what it keeps."""

    def on_step(
        self, games: Sequence[OpenGame], starts: Sequence[int], inputs: ModelInputs, outputs: ModelOutputs
    ) -> None:
        """Games of one version took a step. `starts` are the rows where it was an episode's first."""

    def on_episode_end(
        self,
        games: Sequence[OpenGame],
        rewards: Sequence[float],
        final_observations: Mapping[int, ArrayDict],
        statistics: Mapping[int, Statistics],
    ) -> None:
        """`rewards` are what the last actions earned. The rows with a final observation were truncated."""

    def on_resume(self, games: Sequence[OpenGame]) -> None:
        """Part of these games' episodes was played elsewhere: they came from snapshots, or replayed a step."""

    def on_close(self, games: Sequence[OpenGame]) -> None:
        """The games are gone."""
