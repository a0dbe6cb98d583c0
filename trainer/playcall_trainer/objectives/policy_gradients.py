"""Losses that improve a stochastic policy."""

from torch import Tensor


def policy_gradient_loss(log_probs: Tensor, advantages: Tensor) -> Tensor:
    """The loss [T, B] whose gradient is REINFORCE's (Williams, 1992).

    log_probs: [T, B], of the actions taken.
    advantages: [T, B]. They get no gradient.
    """
    return -log_probs * advantages.detach()


def clipped_surrogate_loss(log_probs: Tensor, old_log_probs: Tensor, advantages: Tensor, clip_range: float) -> Tensor:
    """PPO's clipped surrogate loss [T, B] (Schulman et al., 2017).

    log_probs: [T, B], of the actions taken, under the current policy.
    old_log_probs: [T, B], under the behaviour policy.
    advantages: [T, B].
    """
    ratios = (log_probs - old_log_probs).exp()
    return -(ratios * advantages).clamp(max=ratios.detach().clamp(1 - clip_range, 1 + clip_range) * advantages)


def actor_critic_loss(
    policy_loss: Tensor,
    value_loss: Tensor,
    entropy: Tensor,
    policy_weight: float,
    value_weight: float,
    entropy_weight: float | None,
) -> Tensor:
    """The weighted sum of scalar policy and value losses, less an entropy bonus (Mnih et al., 2016).

    An `entropy_weight` of None saves the cost of the entropy's gradient.
    """
    loss = (policy_weight * policy_loss).add(value_loss, alpha=value_weight)
    return loss if entropy_weight is None else loss - entropy_weight * entropy


def self_imitation_losses(log_probs: Tensor, values: Tensor, returns: Tensor) -> tuple[Tensor, Tensor]:
    """Self-imitation's policy and value losses [T, B] (Oh et al., 2018). Only positive advantages count.

    log_probs, values: [T, B], under the current policy.
    returns: [T, B], as they were observed.
    """
    advantages = (returns - values).clamp(min=0)
    return policy_gradient_loss(log_probs, advantages), 0.5 * advantages**2


def soft_value(q: Tensor, entropy: Tensor, temperature: Tensor) -> Tensor:
    """The value [T, B] that SAC's policy maximises and its critics bootstrap from (Haarnoja et al., 2018).

    q, entropy: [T, B].
    temperature: a scalar.
    """
    return q + temperature * entropy


def temperature_loss(log_temperature: Tensor, entropy: Tensor, target: Tensor | float) -> Tensor:
    """The loss [T, B] that raises SAC's temperature while the entropy is below its target (Haarnoja et al., 2018).

    log_temperature: a scalar.
    entropy: [T, B]. It gets no gradient.
    target: [T, B], or a scalar.
    """
    return log_temperature * (entropy - target).detach()


def standardised(advantages: Tensor, mean: Tensor, variance: Tensor) -> Tensor:
    """Advantages [T, B] scaled by their scalar mean and variance. A batch of equal numbers becomes zeros."""
    return (advantages - mean) / (variance.sqrt() + 1e-8)
