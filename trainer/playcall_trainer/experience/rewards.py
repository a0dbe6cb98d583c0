"""Scales and clips rewards for learning. Scores, and the reward that a policy observes, stay raw."""

import torch
from pydantic import PositiveFloat
from torch import Tensor, nn

from playcall_trainer.networks.normaliser import Moments
from playcall_trainer.settings import Settings


class RewardSettings(Settings):
    """Applied in this order."""

    normalise: bool = False
    """Divide by the running standard deviation of the discounted return."""
    scale: PositiveFloat = 1.0
    clip: PositiveFloat | None = None


class RewardShaper(nn.Module):
    running_returns: Tensor

    def __init__(self, settings: RewardSettings, games: int) -> None:
        super().__init__()
        self.settings = settings
        self.moments = Moments(())
        self.register_buffer("running_returns", torch.zeros(games))

    def load_statistics(self, state: dict[str, Tensor]) -> None:
        """Loads the moments of another shaper's state, but not its games' running returns."""
        self.load_state_dict(state | {"running_returns": self.running_returns})

    def forward(self, rewards: Tensor, discounts: Tensor) -> Tensor:
        """`discounts` [B] are zero on an episode's first step."""
        if self.settings.normalise:
            self.running_returns = discounts * self.running_returns + rewards
        return self.shape(rewards, self.running_returns)

    def shape(self, rewards: Tensor, running_returns: Tensor) -> Tensor:
        """For a caller that keeps each reward's discounted return so far itself."""
        if self.settings.normalise:
            self.moments.update(running_returns)
            # The variance is zero until two returns differ, and the clamp then sets the scale.
            rewards = (rewards / (self.moments.variance.sqrt().float() + 1e-8)).clamp(-10, 10)
        rewards = rewards * self.settings.scale
        return rewards if self.settings.clip is None else rewards.clamp(-self.settings.clip, self.settings.clip)
