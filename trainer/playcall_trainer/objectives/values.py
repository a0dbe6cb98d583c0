"""Losses that fit values to their targets. Each gives one loss per step."""

from typing import Literal

import torch
from torch import Tensor
from torch.nn.functional import huber_loss

ValueLoss = Literal["squared", "huber"]
_NEVER_REACHED = 1e30


def value_loss(errors: Tensor, kind: ValueLoss) -> Tensor:
    """Half the squared error. Huber's form grows only linearly beyond an error of 1."""
    # One operation, where a square and a half would be two, each with its own way back.
    bound = 1.0 if kind == "huber" else _NEVER_REACHED
    return huber_loss(errors, torch.zeros_like(errors), reduction="none", delta=bound)


def weighted_mean(losses: Tensor, weights: Tensor) -> Tensor:
    """Over the steps whose weight is not zero, so that padding changes nothing."""
    return (losses * weights).sum() / weights.count_nonzero().clamp(min=1)
