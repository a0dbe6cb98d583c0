"""Scales and clips rewards for learning. Scores, and the reward that a policy observes, stay raw."""

from typing import Any

import torch
from pydantic import PositiveFloat
from torch import Tensor, nn

from playcall_trainer import ranks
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

    def shape_steps(self, rewards: Tensor, discounts: Tensor, recurring: Tensor) -> Tensor:
        """What a call for each step of [T, B] would give. `recurring` [T] is what the limiter's was at each."""
        if not self.settings.normalise:
            return self._scaled(rewards)
        returns = [self.running_returns]
        for reward, discount in zip(rewards.unbind(), discounts.unbind(), strict=True):
            returns.append(torch.addcmul(reward, discount, returns[-1]))
        self.running_returns = returns[-1]
        variances = _update_step_by_step(self.moments, torch.stack(returns[1:], 1))
        return self._scaled(_normalised(rewards, variances[:, None], recurring[:, None]))

    def shape(self, rewards: Tensor, running_returns: Tensor) -> Tensor:
        """For a caller that keeps each reward's discounted return so far itself."""
        if self.settings.normalise:
            self.moments.update(running_returns)
            rewards = _normalised(rewards, self.moments.variance, self.limiter.recurring)
        return self._scaled(rewards)

    def _scaled(self, rewards: Tensor) -> Tensor:
        rewards = rewards * self.settings.scale
        return rewards if self.settings.clip is None else rewards.clamp(-self.settings.clip, self.settings.clip)


def _normalised(rewards: Tensor, variance: Tensor, recurring: Any) -> Tensor:
    # The variance is zero until two returns differ, and the clamp then sets the scale.
    deviation = variance.sqrt().float() + 1e-8
    # Clamping a rare prize would shrink it beside the other rewards, so all are scaled until it fits.
    return (rewards / deviation.clamp(min=recurring / _LIMIT)).clamp(-_LIMIT, _LIMIT)


def _update_step_by_step(moments: Moments, values: Tensor) -> Tensor:
    """Adds every rank's values [B, T] to the moments, and returns what the variance was after each step [T]."""
    means, variances = ranks.moments(values.double())
    added = len(values) * ranks.count()
    counts = moments.count + added * torch.arange(1, len(means) + 1, device=means.device)
    # Sums of squares lose less to rounding when they are taken about a value near the mean.
    centre = moments.mean.where(moments.count > 0, means[0])
    gaps = means - centre
    shifts = added * gaps.cumsum(0) / counts
    squares = moments.count * moments.variance + added * (variances + gaps**2).cumsum(0)
    running = (squares / counts - shifts**2).clamp(min=0)
    moments.count.copy_(counts[-1])
    moments.mean.copy_(centre + shifts[-1])
    moments.variance.copy_(running[-1])
    return running
