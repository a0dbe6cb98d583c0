"""Whole episodes, for learners that have no critic to bootstrap from."""

from dataclasses import dataclass

import torch
from torch import Tensor

from playcall_trainer.experience.actor import Actor, Explorer
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.tensors import concatenate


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
    finished = torch.zeros(games, dtype=torch.int64, device=actor.policy.device)
    steps: list[Trajectory] = []
    numbers = []
    while not steps or (finished.min() < each and actor.clock.steps + games <= actor.clock.total):
        steps.append(actor.step(explore).trajectory)
        numbers.append(finished)
        finished = finished + actor.starts
    actor.restart()

    kept = finished.clamp(max=each)
    number, count = torch.stack(numbers), int(kept.sum())
    return WholeEpisodes(concatenate(steps), torch.where(number < kept, kept.cumsum(0) - kept + number, count), count)
