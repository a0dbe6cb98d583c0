"""Losses that improve a stochastic policy. Each gives one loss per step."""

from torch import Tensor


def policy_gradient_loss(log_probs: Tensor, advantages: Tensor) -> Tensor:
    """Its gradient is that of REINFORCE (Williams, 1992). The advantages get none."""
    return -log_probs * advantages.detach()


def clipped_surrogate_loss(log_probs: Tensor, old_log_probs: Tensor, advantages: Tensor, clip_range: float) -> Tensor:
    """PPO's loss (Schulman et al., 2017): nothing is gained by moving a probability further than the clip range."""
    ratios = (log_probs - old_log_probs).exp()
    return -(ratios * advantages).clamp(max=ratios.detach().clamp(1 - clip_range, 1 + clip_range) * advantages)


def self_imitation_losses(log_probs: Tensor, values: Tensor, returns: Tensor) -> tuple[Tensor, Tensor]:
    """Of the policy and of the value (Oh et al., 2018). Only steps that turned out better than expected count."""
    advantages = (returns - values).clamp(min=0)
    return policy_gradient_loss(log_probs, advantages), 0.5 * advantages**2


def soft_value(q: Tensor, entropy: Tensor, temperature: Tensor) -> Tensor:
    """What SAC's policy maximises, and what its critics bootstrap from (Haarnoja et al., 2018)."""
    return q + temperature * entropy


def temperature_loss(log_temperature: Tensor, entropy: Tensor, target: Tensor | float) -> Tensor:
    """Raises the temperature while the entropy is below its target, and lowers it while above."""
    return log_temperature * (entropy - target).detach()


def standardised(advantages: Tensor, mean: Tensor, variance: Tensor) -> Tensor:
    """A batch of one, or of equal numbers, becomes zeros."""
    return (advantages - mean) / (variance.sqrt() + 1e-8)
