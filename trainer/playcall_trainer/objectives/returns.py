"""Targets for values, from steps [T, B].

`discounts` are 0 after a terminal step. `next_values` are of the observation that followed each step.
`cuts` mark the steps whose successor is not the next row, because a time limit or the end of the data came first:
there a return leans on the next value alone. The last row always counts as cut.
"""

import torch
from torch import Tensor


def lambda_returns(rewards: Tensor, discounts: Tensor, next_values: Tensor, cuts: Tensor, decay: float) -> Tensor:
    """TD(lambda) returns. Less the values, they are the generalised advantages of Schulman et al., 2016."""
    carried = discounts * decay * ~cuts
    carried[-1] = 0
    returns = rewards + (discounts - carried) * next_values
    rows, weights = returns.unbind(), carried.unbind()
    for time in reversed(range(len(rows) - 1)):
        torch.addcmul(rows[time], weights[time], rows[time + 1], out=rows[time])
    return returns
