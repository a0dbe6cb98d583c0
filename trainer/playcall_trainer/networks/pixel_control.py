"""The head that learns how to change each part of an observation. It trains the trunk, and is never exported."""

import math

import torch
from torch import Tensor, nn

from playcall.errors import BadInput
from playcall_trainer.networks.encoders import AsImage, AsSeries, is_image
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.q_heads import duelling
from playcall_trainer.tensors import Tensors

_CHANNELS = 16


class PixelControlHead(nn.Module):
    """A duelling deconvolution over the cells of the observation's largest member, which is an image or a series."""

    def __init__(self, size: int, preprocessor: Preprocessor, cell: int) -> None:
        super().__init__()
        self.actions, layers = preprocessor.actions, preprocessor.settings.layers
        if self.actions.continuous:
            raise BadInput("pixel control learns Q-values, so it needs discrete actions; set its weight to 0")
        if not (arrays := [member for member in preprocessor.members if not member.space.count]):
            raise BadInput("pixel control needs an observation that is not a list; set its weight to 0")
        member = max(arrays, key=lambda member: member.space.size)
        shape, kind = (1, *member.shape[1:]), member.encoder.kind
        layout = preprocessor.settings.image_layout
        two_sides = kind == "conv2d" or (kind != "conv1d" and is_image(shape[1:], layout))
        self._key = member.key
        self._arrange = AsImage(shape, layout) if two_sides else AsSeries(shape)
        grid = [math.ceil(side / cell) for side in self._arrange(torch.zeros(1, *shape)).shape[2:]]
        coarse = [math.ceil(side / 2) for side in grid]
        self._crop = (..., *(slice(side) for side in grid))
        self.layers = nn.Sequential(
            layers.linear(size, _CHANNELS * math.prod(coarse)),
            layers.activate(),
            nn.Unflatten(-1, (_CHANNELS, *coarse)),
            (nn.ConvTranspose2d if two_sides else nn.ConvTranspose1d)(_CHANNELS, 1 + self.actions.choices, 4, 2, 1),
        )

    def frames(self, inputs: Tensors) -> Tensor:
        """The newest frame of each step, [T, B, channels, *sides]."""
        newest = inputs[self._key][:, :, :1]
        frames: Tensor = self._arrange(newest.flatten(0, 1)).unflatten(0, newest.shape[:2])
        return frames

    def forward(self, features: Tensor, mask: Tensor | None) -> Tensor:
        """Q-values [T, B, cells, branches, choices]."""
        maps = self.layers(features.flatten(0, 1))[self._crop].flatten(2).unflatten(0, features.shape[:2])
        value, *branches = maps.transpose(2, 3).split((1, *self.actions.branches), -1)
        q_values = duelling(value, branches)
        return self.actions.table(self.actions.masked(q_values, None if mask is None else mask[:, :, None]))
