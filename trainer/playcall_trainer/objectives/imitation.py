"""Losses that draw a policy towards a teacher's actions. Each gives one loss per step [T, B]."""

import torch
from torch import Tensor


def smoothed_cross_entropy(logits: Tensor, allowed: Tensor, choices: Tensor, smoothing: float) -> Tensor:
    """From logits and a mask [T, B, branches, choices], and the teacher's choices [T, B, branches]:

        target = (1 - smoothing) * one_hot(choice) + smoothing * uniform(allowed choices)
        loss = -sum(target * log_softmax(logits))

    Label smoothing (Szegedy et al., 2016) keeps a pupil from growing too sure of itself to explore.
    """
    allowed = allowed.float()
    uniform = allowed / allowed.sum(-1, keepdim=True).clamp(min=1)
    targets = (1 - smoothing) * _one_hot(choices, logits) + smoothing * uniform
    return -(allowed * targets * logits.log_softmax(-1)).sum((-2, -1))


def large_margin_loss(q_values: Tensor, choices: Tensor, margin: float) -> Tensor:
    """From Q-values [T, B, branches, choices], as in DQfD (Hester et al., 2018):

    loss = max over a of (q[a] + margin * (a != choice)) - q[choice]
    """
    chosen = _one_hot(choices, q_values)
    return ((q_values + margin * (1 - chosen)).amax(-1) - (chosen * q_values).sum(-1)).sum(-1)


def _one_hot(choices: Tensor, like: Tensor) -> Tensor:
    return (choices[..., None] == torch.arange(like.shape[-1], device=like.device)).float()
