"""Whole episodes, for algorithms that have no critic to bootstrap from."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from playcall_trainer.experience.source import ExperienceSource, Explorer
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.tensors import concatenate
from playcall_trainer.transfers import upload


@dataclass(frozen=True)
class WholeEpisodes:
    trajectory: Trajectory
    episode: Tensor
    """The index [T, B] of each step's episode. Steps that belong to no counted episode have the index `count`."""
    count: int

    @property
    def counted(self) -> Tensor:
        return self.episode < self.count

    def elite(self, percentile: float) -> Tensor:
        """The steps [T, B] of the episodes whose return reaches that percentile."""
        rewards = self.trajectory.rewards
        returns = rewards.new_zeros(self.count + 1).index_add_(0, self.episode.flatten(), rewards.flatten())
        return self.counted & (returns >= returns[:-1].quantile(percentile / 100))[self.episode]


@torch.no_grad()
def collect_episodes(source: ExperienceSource, explore: Explorer, each: int) -> WholeEpisodes:
    """Plays until every game has finished `each` episodes, or the run is out of steps.

    Only those count: keeping the extra episodes of faster games would bias toward short ones. Every game
    is then restarted, so that no episode is played by two versions of the policy.
    """
    games = source.count
    finished = np.zeros(games, int)
    steps: list[Trajectory] = []
    numbers = []
    while not steps or (finished.min() < each and source.clock.steps + games <= source.clock.total):
        (step,) = source.segments(explore, 1)
        steps.append(step.trajectory)
        numbers.append(finished)
        finished = finished + step.timestep.ended
    source.restart()

    kept = finished.clip(max=each)
    number, count = np.stack(numbers), int(kept.sum())
    episode = np.where(number < kept, kept.cumsum() - kept + number, count)
    return WholeEpisodes(concatenate(steps), upload(episode, source.policy.device), count)
