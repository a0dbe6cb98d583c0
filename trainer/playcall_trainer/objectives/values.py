"""Losses that fit values to their targets. Each gives one loss per step."""

from typing import Literal

import torch
from torch import Tensor
from torch.nn.functional import huber_loss

ValueLoss = Literal["squared", "huber"]
_NO_BOUND = 1e30


def value_loss(errors: Tensor, kind: ValueLoss) -> Tensor:
    """Half the square of each error, in any shape. The Huber loss (Huber, 1964) is linear beyond an error of 1."""
    # One kernel forward and one backward, where squaring and halving would take two each.
    bound = 1.0 if kind == "huber" else _NO_BOUND
    return huber_loss(errors, torch.zeros_like(errors), reduction="none", delta=bound)


def weighted_mean(losses: Tensor, weights: Tensor) -> Tensor:
    """The scalar mean of losses [T, B] times weights [T, B]. Steps of weight zero are padding, and do not count."""
    return (losses * weights).sum() / weights.count_nonzero().clamp(min=1)
