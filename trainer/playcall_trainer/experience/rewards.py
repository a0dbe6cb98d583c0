"""Reshapes rewards for learning. Scores, and the reward that a policy is shown, stay raw."""

import torch
from pydantic import PositiveFloat
from torch import Tensor, nn

from playcall_trainer.networks.normaliser import Moments
from playcall_trainer.settings import Settings


class RewardSettings(Settings):
    """Applied in this order."""

    normalise: bool = False
    """Divide by the running deviation of the discounted return."""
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
        """From a shaper of other games, whose running returns mean nothing here."""
        self.load_state_dict(state | {"running_returns": self.running_returns})

    def forward(self, rewards: Tensor, carried: Tensor) -> Tensor:
        """`carried` [B] is the discount, or zero where the reward is its episode's first."""
        if self.settings.normalise:
            self.running_returns = carried * self.running_returns + rewards
            self.moments.update(self.running_returns)
            # Until returns differ there is no deviation to divide by, so the limit sets the scale.
            rewards = (rewards / (self.moments.variance.sqrt().float() + 1e-8)).clamp(-10, 10)
        rewards = rewards * self.settings.scale
        return rewards if self.settings.clip is None else rewards.clamp(-self.settings.clip, self.settings.clip)
