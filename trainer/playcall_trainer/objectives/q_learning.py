"""Pieces of Q-learning, over tables [..., branches, choices]. Each branch of an action learns its own values."""

from torch import Tensor


def q_of(q: Tensor, actions: Tensor) -> Tensor:
    """The Q-value [..., branches] of each action, from q [..., branches, choices] and actions [..., branches]."""
    return q.gather(-1, actions.long()[..., None]).squeeze(-1)


def greedy_value(q: Tensor, selector: Tensor) -> Tensor:
    """The mean over branches [...] of `q` at the argmax of `selector`. Both are [..., branches, choices].

    With another network as the selector this is double Q-learning (van Hasselt et al., 2016).
    """
    return (q.amax(-1) if selector is q else q_of(q, selector.argmax(-1))).mean(-1)


def q_errors(q: Tensor, actions: Tensor, targets: Tensor) -> Tensor:
    """Temporal-difference errors [..., branches] (Watkins, 1989).

    q: [..., branches, choices].
    actions: [..., branches].
    targets: [...]. They get no gradient.
    """
    return targets.detach()[..., None] - q_of(q, actions)
