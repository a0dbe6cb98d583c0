"""Experience from a vector whose copies rest for a step between episodes. That step is not experience."""

from typing import Any

import numpy as np

from playcall.formats.members import ArrayDict
from playcall.games import Games
from playcall_trainer.experience.actors.players import ActorPlayer
from playcall_trainer.experience.actors.sequence_source import SequenceSettings, SequenceSource
from playcall_trainer.experience.source import draw_seed
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock


class RestingVectorSource(SequenceSource):
    """Each copy is an agent that leaves at the end of its episode, and comes back after its rest."""

    saved = (*SequenceSource.saved, "_seeds")

    def __init__(self, games: Games, policy: TorchPolicy, clock: Clock, seed: int, settings: SequenceSettings) -> None:
        super().__init__(policy, clock, settings)
        self.name, self._games, self._seeds = games.spec.id, games, np.random.default_rng(seed)
        self._player = ActorPlayer(self.actor, self.queue)
        self._actions = {space.name: space.zeros(games.count) for space in games.actions}
        self._rewards, self._returns = np.zeros((2, games.count))
        self._resting = np.zeros(games.count, bool)
        self._observations: ArrayDict = {}

    def call(self, method: str, *arguments: Any, **keywords: Any) -> list[Any]:
        return self._games.call(method, arguments, keywords)

    def close(self) -> None:
        self._games.close()

    def _wait(self) -> None:
        # Not before the first step, so that a resumed run has restored its seeds.
        self._observations = self._observations or self._games.reset(draw_seed(self._seeds))
        if len(rows := np.flatnonzero(~self._resting)):
            observations = {name: array[rows] for name, array in self._observations.items()}
            for name, array in self._player.act(rows.tolist(), observations, self._rewards[rows].tolist()).items():
                self._actions[name][rows] = array
        step = self._games.step(self._actions)
        self._rewards = np.where(self._resting, 0, step.rewards)
        self._returns += self._rewards
        for row in np.flatnonzero(ended := step.ended).tolist():
            final = (
                {name: array[row, ...] for name, array in step.observations.items()} if step.truncated[row] else None
            )
            self._player.finish(row, float(self._rewards[row]), final)
        self.episode_returns += self._returns[ended].tolist()
        self._returns[ended] = 0
        self._observations, self._resting = step.observations, ended
