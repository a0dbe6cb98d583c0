"""Whole episodes, for learners that have no critic to bootstrap from."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from playcall_trainer.experience.actor import Actor, Explorer
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.tensors import concatenate
from playcall_trainer.transfers import upload


@dataclass(frozen=True)
class WholeEpisodes:
    trajectory: Trajectory
    episode: Tensor
    """Which episode [T, B] each step belongs to, from 0 to `count`. That last number holds the spare steps."""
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
def collect_episodes(actor: Actor, explore: Explorer, each: int) -> WholeEpisodes:
    """Plays until every game has finished `each` episodes, or the run's steps are spent.

    Only those count: keeping the further ones that quick games fit in would favour short episodes. Every game
    is then restarted, so that no episode is played by two versions of the policy.
    """
    games = actor.games.count
    finished = np.zeros(games, int)
    steps: list[Trajectory] = []
    numbers = []
    while not steps or (finished.min() < each and actor.clock.steps + games <= actor.clock.total):
        step = actor.step(explore)
        steps.append(step.trajectory)
        numbers.append(finished)
        finished = finished + step.outcome.ended
    actor.restart()

    kept = finished.clip(max=each)
    number, count = np.stack(numbers), int(kept.sum())
    episode = np.where(number < kept, kept.cumsum() - kept + number, count)
    return WholeEpisodes(concatenate(steps), upload(episode, actor.policy.device), count)
