"""Value targets. Every argument and result is [T, B], and may have further axes after those.

`discounts` are 0 after a terminal step. `next_values` are of the observation that followed each step.
`truncations` mark the steps whose successor is not the next row, because of a time limit or the end of the data.
There a return bootstraps from the next value alone. The last row always counts as truncated.
"""

import torch
from torch import Tensor

from playcall_trainer.tensors import align


def lambda_returns(
    rewards: Tensor, discounts: Tensor, next_values: Tensor, truncations: Tensor, lambda_: float
) -> Tensor:
    """TD(lambda) returns (Sutton, 1988). Subtracting the values gives GAE (Schulman et al., 2016)."""
    carried = discounts * lambda_ * ~truncations
    carried[-1] = 0
    returns = rewards + (discounts - carried) * next_values
    rows, weights = returns.unbind(), carried.unbind()
    for time in reversed(range(len(rows) - 1)):
        torch.addcmul(rows[time], weights[time], rows[time + 1], out=rows[time])
    return returns


def n_step_sums(
    rewards: Tensor, discounts: Tensor, truncations: Tensor, n: int, length: int
) -> tuple[Tensor, Tensor, Tensor]:
    """From each of the first `length` rows: the sum of up to n rewards, the discount after them, and their number."""
    sums, remaining = rewards[:length].clone(), discounts[:length].clone()
    taken = torch.ones_like(sums, dtype=torch.int64)
    going = torch.ones_like(truncations[:length])
    for ahead in range(1, min(n, len(rewards))):
        rows = min(length, len(rewards) - ahead)
        going = going[:rows] & ~truncations[ahead - 1 : ahead - 1 + rows] & (remaining[:rows] > 0)
        sums[:rows] += going * remaining[:rows] * rewards[ahead : ahead + rows]
        remaining[:rows] *= torch.where(going, discounts[ahead : ahead + rows], 1)
        taken[:rows] += going
    return sums, remaining, taken


def n_step_returns(rewards: Tensor, discounts: Tensor, next_values: Tensor, truncations: Tensor, n: int) -> Tensor:
    """The sum of up to n discounted rewards, plus the discounted value after them (Sutton and Barto, 2018)."""
    sums, remaining, taken = n_step_sums(rewards, discounts, truncations, n, len(rewards))
    last_rows = align(torch.arange(len(rewards), device=rewards.device), taken) + taken - 1
    return sums + remaining * next_values.gather(0, last_rows)
