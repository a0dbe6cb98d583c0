"""Losses that fit values to their targets. Each gives one loss per step."""

from typing import Literal

from torch import Tensor

ValueLoss = Literal["squared", "huber"]


def value_loss(errors: Tensor, kind: ValueLoss) -> Tensor:
    """Half the squared error. Huber's form grows only linearly beyond an error of 1."""
    if kind == "squared":
        return 0.5 * errors**2
    within = errors.detach().clamp(-1, 1)
    return within * (errors - 0.5 * within)


def weighted_mean(losses: Tensor, weights: Tensor) -> Tensor:
    """Over the steps whose weight is not zero, so that padding changes nothing."""
    return (losses * weights).sum() / weights.count_nonzero().clamp(min=1)
