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


def pixel_control_returns(
    changes: Tensor, continues: Tensor, next_best: Tensor, truncations: Tensor, discount: float
) -> Tensor:
    """The discounted sum of each cell's `changes`, bootstrapped from `next_best` Q-values. All are [T, B, cells].

    `continues` [T, B] is false for a terminal step, whose next frame belongs to another episode.
    """
    continues = align(continues, changes).expand_as(changes)
    return lambda_returns(changes * continues, discount * continues, next_best, align(truncations, changes), 1.0)


def reward_classes(rewards: Tensor) -> Tensor:
    """The class of each reward: 0 for a negative reward, 1 for none and 2 for a positive one."""
    return rewards.sign().long() + 1
