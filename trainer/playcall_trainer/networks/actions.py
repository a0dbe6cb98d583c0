"""Converts between a game's actions and the one flat tensor that every algorithm works with.

A flat action holds the index of each discrete branch, then each continuous element with its bounds at -1 and 1.
"""

import numpy as np
import torch
from torch import Tensor, nn

from playcall.formats.spec import Space
from playcall_trainer.tensors import Tensors

MASKED = -1e9
"""The score of a choice that is not allowed. Finite, so that its probability times its logarithm is zero."""

TORCH_DTYPES = {np.dtype(n): getattr(torch, n) for n in ("bool", "uint8", "int32", "int64", "float32", "float64")}


class ActionCodec(nn.Module):
    slots: Tensor
    exists: Tensor
    centre: Tensor
    radius: Tensor
    low: Tensor
    high: Tensor

    def __init__(self, spaces: tuple[Space, ...]) -> None:
        super().__init__()
        self.spaces = spaces
        self._in_order = sorted(spaces, key=lambda space: not space.discrete)
        self.branches = tuple(count for space in spaces for count in space.choices)
        self.choices = sum(self.branches)
        self.continuous = sum(space.size for space in spaces if not space.discrete)
        self.feature_size = len(self.branches) * max(self.branches, default=0) + self.continuous
        self._even = len(set(self.branches)) <= 1

        counts = torch.tensor(self.branches, dtype=torch.int64)[:, None]
        columns = torch.arange(max(self.branches, default=0))
        exists = columns < counts
        low, high = (np.concatenate([space.bounds[side].ravel() for space in self._in_order]) for side in (0, 1))
        # Many games write "no bound" as the largest float.
        scaled = (np.abs(low) < 1e30) & (np.abs(high) < 1e30)
        self.bounded = bool(scaled.all())
        near, far = np.where(scaled, low, -1), np.where(scaled, high, 1)
        discrete = np.arange(len(low)) < len(self.branches)
        for name, buffer in {
            "exists": exists,
            "slots": (counts.cumsum(0) - counts + columns) * exists,
            "centre": torch.tensor(np.where(discrete, near, (near + far) / 2)).float(),
            "radius": torch.tensor(np.where(discrete, 1, (far - near) / 2)).float(),
            "low": torch.tensor(low).float(),
            "high": torch.tensor(high).float(),
        }.items():
            self.register_buffer(name, buffer, persistent=False)
        self._rescaled = bool(self.centre.any() or (self.radius != 1).any())

    def masked(self, scores: Tensor, mask: Tensor | None) -> Tensor:
        return scores if mask is None else torch.where(mask, scores, MASKED)

    def table(self, scores: Tensor) -> Tensor:
        """From a score per choice [..., choices] to [..., branches, most choices], with the padding masked."""
        if self._even:
            return torch.unflatten(scores, -1, self.exists.shape)
        return self.masked(scores[..., self.slots], self.exists)

    def features(self, actions: Tensor) -> Tensor:
        """Flat actions as a network's input, [..., feature_size]: a one-hot table, then the amounts as executed."""
        parts = []
        if self.branches:
            columns = torch.arange(max(self.branches), device=actions.device)
            parts.append((actions[..., : len(self.branches), None].long() == columns).float().flatten(-2))
        if self.continuous:
            amounts = actions[..., len(self.branches) :]
            parts.append(amounts.clamp(-1, 1) if self.bounded else amounts)
        return torch.cat(parts, -1)

    def from_game(self, members: Tensors) -> Tensor:
        """The inverse of `to_game`."""
        values = torch.cat([members[space.name].reshape(-1, space.size).float() for space in self._in_order], -1)
        return (values.clamp(self.low, self.high) - self.centre) / self.radius.clamp(min=1e-30)

    def to_game(self, actions: Tensor) -> Tensors:
        """From flat actions [B, width] to each member in the game's own units, type and bounds."""
        values = self.centre + self.radius * actions if self._rescaled else actions
        if self.continuous:
            values = values.clamp(self.low, self.high)
        parts = values.split([space.size for space in self._in_order], 1) if len(self.spaces) > 1 else [values]
        members = {}
        for space, part in zip(self._in_order, parts, strict=True):
            member, dtype = part.reshape(-1, *space.shape), TORCH_DTYPES[space.dtype]
            members[space.name] = (member if space.discrete or dtype.is_floating_point else member.round()).to(dtype)
        return members
