"""Scales and clips rewards for learning. Scores, and the reward that a policy observes, stay raw."""

from typing import Any

import torch
from pydantic import PositiveFloat
from torch import Tensor, nn

from playcall_trainer.experience.outliers import RewardLimiter
from playcall_trainer.networks.normaliser import Moments
from playcall_trainer.settings import Settings

_LIMIT = 10


class RewardSettings(Settings):
    """Applied in this order."""

    normalise: bool = False
    """Divide by the running standard deviation of the discounted return."""
    scale: PositiveFloat = 1.0
    clip: PositiveFloat | None = None


class RewardShaper(nn.Module):
    """A source passes each reward through `limiter` as it arrives, and then through this."""

    running_returns: Tensor

    def __init__(self, settings: RewardSettings, games: int) -> None:
        super().__init__()
        self.settings = settings
        self.limiter = RewardLimiter()
        self.moments = Moments(())
        self.register_buffer("running_returns", torch.zeros(games))

    def get_extra_state(self) -> list[float]:
        return list(self.limiter.largest)

    def set_extra_state(self, state: list[float]) -> None:
        self.limiter.largest = list(state)

    def load_statistics(self, state: dict[str, Any]) -> None:
        """Loads the statistics of another shaper's state, but not its games' running returns."""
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
            deviation = self.moments.variance.sqrt().float() + 1e-8
            # Clamping a rare prize would shrink it beside the other rewards, so all are scaled until it fits.
            rewards = (rewards / deviation.clamp(min=self.limiter.recurring / _LIMIT)).clamp(-_LIMIT, _LIMIT)
        rewards = rewards * self.settings.scale
        return rewards if self.settings.clip is None else rewards.clamp(-self.settings.clip, self.settings.clip)
