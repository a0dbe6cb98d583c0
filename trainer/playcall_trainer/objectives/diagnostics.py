"""Numbers that show training going wrong."""

import torch
from torch import Tensor


def approximate_kl(log_ratios: Tensor) -> Tensor:
    """A scalar estimate of KL(behaviour policy, current policy) that is never negative (Schulman, 2020).

    log_ratios: any shape. The current log-probability of each action taken, minus the behaviour policy's.
    """
    return (log_ratios.expm1() - log_ratios).mean()


def clip_fraction(log_ratios: Tensor, clip_range: float) -> Tensor:
    """The share of the probability ratios that are further than `clip_range` from 1. `log_ratios` has any shape."""
    return (log_ratios.expm1().abs() > clip_range).float().mean()


def explained_variance(values: Tensor, returns: Tensor) -> Tensor:
    """1 for a perfect critic, and 0 or less for one that is no better than a constant. Both are [T, B].

    It is 0 where the returns do not vary.
    """
    total, unexplained = torch.stack([returns, returns - values]).flatten(1).var(1, correction=0)
    return torch.where(total > 1e-12, 1 - unexplained / total, 0)
