"""The targets of UNREAL's auxiliary tasks (Jaderberg et al., 2017)."""

from torch import Tensor
from torch.nn.functional import avg_pool1d, avg_pool2d

from playcall_trainer.objectives.returns import lambda_returns
from playcall_trainer.tensors import align


def cell_changes(frames: Tensor, cell: int) -> Tensor:
    """The mean absolute change in each cell, [T, B, cells], between frames [T + 1, B, channels, *sides].

    There are one or two sides. The cells go row by row, and those at a far edge may be smaller.
    """
    changes = (frames[1:] - frames[:-1]).abs().mean(2)
    pool = avg_pool1d if changes.ndim == 3 else avg_pool2d
    return pool(changes, cell, ceil_mode=True).flatten(2)


def pixel_control_returns(changes: Tensor, goes_on: Tensor, next_best: Tensor, cuts: Tensor, discount: float) -> Tensor:
    """Each cell's changes [T, B, cells] summed to the end of the sequence, where its best Q-value takes over.

    `goes_on` [T, B] is false for a terminal step: the frame after that is another episode's, and no change of its.
    """
    goes_on = align(goes_on, changes).expand_as(changes)
    return lambda_returns(changes * goes_on, discount * goes_on, next_best, align(cuts, changes), 1.0)


def reward_classes(rewards: Tensor) -> Tensor:
    """0 for a negative reward, 1 for none and 2 for a positive one."""
    return rewards.sign().long() + 1
