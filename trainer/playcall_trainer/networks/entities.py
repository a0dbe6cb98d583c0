"""The encoder of a list of entities, whose result depends on neither their order nor the padding."""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from playcall_trainer.networks.actions import MASKED
from playcall_trainer.networks.layers import LayerFactory
from playcall_trainer.settings import Settings, Units


class AttentionEncoder(Settings):
    kind: Literal["attention"] = "attention"
    units: Units = Field(default=(32, 32), min_length=1)
    """The layers that each row passes through."""
    heads: int = Field(default=2, gt=0, le=64)

    def build(self, shape: tuple[int, ...], context: int, layers: LayerFactory) -> tuple[nn.Module, int]:
        """`shape` is [frames, rows, features], and `context` is the size of the other members' features."""
        frames, rows, features = shape
        module = EntityAttention(rows, features, context, self, layers)
        return module, frames * module.size


class EntityAttention(nn.Module):
    """Attention pooling (Ilse et al., 2018), with each row read in the context of the rest of the observation:

        h[i] = layers(row[i], context)
        pooled[k] = sum over i of softmax(score[k](h[i])) * h[i]

    The result joins each head's `pooled`, each feature's maximum over the rows, and log(1 + count). It is all zeros
    for an empty list. The cost is linear in the rows, so that a policy stays cheap enough to run inside a game.
    """

    positions: Tensor

    def __init__(
        self, rows: int, features: int, context: int, settings: AttentionEncoder, layers: LayerFactory
    ) -> None:
        super().__init__()
        first, *others = settings.units
        self.first_units = first
        self.read_row = layers.linear(features, first)
        self.read_context = layers.initialise(nn.Linear(context, first, bias=False)) if context else None
        self.activate = layers.activate()
        self.mlp, width = layers.mlp(first, others)
        self.scores = layers.linear(width, settings.heads, gain=1.0)
        self.size = (settings.heads + 1) * width + 1
        self.register_buffer("positions", torch.arange(float(rows))[:, None], persistent=False)

    def forward(self, frames: Tensor, counts: Tensor, context: Tensor | None) -> Tensor:
        """From rows [N, frames, rows, features] and their counts [N, frames]. Each frame is pooled by itself."""
        pooled = [self._pool(*frame, context) for frame in zip(frames.unbind(1), counts.unbind(1), strict=True)]
        return pooled[0] if len(pooled) == 1 else torch.cat(pooled, -1)

    def _pool(self, rows: Tensor, counts: Tensor, context: Tensor | None) -> Tensor:
        counts = counts.float()[:, None]
        hidden = self.read_row(rows)
        if self.read_context is not None:
            hidden = hidden + self.read_context(context)[:, None]
        hidden = self.mlp(self.activate(hidden))
        # The penalty is finite, so that an empty list gives numbers, which the last line then turns into zeros.
        penalty = (self.positions >= counts[:, None]).float() * MASKED
        weights = (self.scores(hidden) + penalty).transpose(1, 2).softmax(-1)
        parts = [(weights @ hidden).flatten(1), (hidden + penalty).amax(1), (1 + counts).log()]
        return torch.cat(parts, -1) * counts.clamp(max=1)
