"""Values of actions: one per discrete choice, or a critic of an observation and an action together."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Literal

import torch
from torch import Tensor, nn

from playcall.errors import BadInput
from playcall_trainer.networks.actions import ActionCodec
from playcall_trainer.networks.distributions import EpsilonGreedy
from playcall_trainer.networks.encoders import ConvolutionalEncoder
from playcall_trainer.networks.heads import ActionHead
from playcall_trainer.networks.layers import Chain
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.trunk import Encoders
from playcall_trainer.tensors import Tensors

QKind = Literal["plain", "duelling", "pixel"]


def duelling(state_value: Tensor, advantages: Sequence[Tensor]) -> Tensor:
    """A state's value plus each branch's centred advantages (Wang et al., 2016)."""
    return state_value + torch.cat([branch - branch.mean(-1, keepdim=True) for branch in advantages], -1)


class QValues(nn.Module):
    """One value per choice, with all branches end to end.

    The "pixel" kind applies the same weights to each cell of the last convolution. It is for an action that is a
    position on the screen, numbered row by row.
    """

    def __init__(self, size: int, preprocessor: Preprocessor, kind: QKind, actions: ActionCodec | None = None) -> None:
        """`actions` may be a subset of the game's."""
        super().__init__()
        self.actions, layers = actions or preprocessor.actions, preprocessor.settings.layers
        if self.actions.continuous:
            raise BadInput('Q-values need discrete actions; for continuous ones use "sac", "ddpg" or "ppo"')
        self.values: nn.Module
        if kind == "pixel":
            channels = _channels_per_pixel(size, preprocessor)
            self.values = nn.Sequential(
                nn.Unflatten(-1, (-1, channels)), layers.linear(channels, 1, 1.0), nn.Flatten(-2)
            )
        else:
            self.values = layers.linear(size, self.actions.choices, gain=1.0)
        self.state_value = layers.linear(size, 1, gain=1.0) if kind == "duelling" else None

    def forward(self, features: Tensor, mask: Tensor | None) -> Tensor:
        values = self.values(features)
        if self.state_value is not None:
            values = duelling(self.state_value(features), values.split(self.actions.branches, -1))
        return self.actions.masked(values, mask)


class MemberQValues(nn.Module):
    """The Q-values of a composite game: each member has its own hidden layers."""

    def __init__(self, size: int, preprocessor: Preprocessor, kind: QKind, units: Sequence[int]) -> None:
        super().__init__()
        self.actions = preprocessor.actions
        self.layers, self.q_values = nn.ModuleList(), nn.ModuleList()
        for _, spaces in groupby(preprocessor.actions.spaces, key=lambda space: space.name.partition(".")[0]):
            layers, tail_size = preprocessor.settings.layers.mlp(size, units)
            self.layers.append(layers)
            self.q_values.append(QValues(tail_size, preprocessor, kind, ActionCodec(tuple(spaces))))

    def forward(self, features: Tensor, mask: Tensor | None) -> Tensor:
        members = [q(layers(features), None) for layers, q in zip(self.layers, self.q_values, strict=True)]
        return self.actions.masked(torch.cat(members, -1), mask)


class QHead(ActionHead):
    """Acts on the highest Q-value. Sampling takes a random allowed choice with probability `epsilon`."""

    def __init__(self, q_values: QValues | MemberQValues, epsilon: float) -> None:
        super().__init__()
        self.q_values = q_values
        self.epsilon = epsilon
        self.noise_size = EpsilonGreedy.noise_size(q_values.actions.exists)

    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[EpsilonGreedy, Tensors]:
        q_values = self.q_values(features, mask)
        return EpsilonGreedy(self.q_values.actions.table(q_values), self.epsilon), {"q_values": q_values}


class ActionCritic(nn.Module):
    """Q(inputs, action) as [T, B]. The action's features are concatenated to the encoders' output."""

    def __init__(self, preprocessor: Preprocessor) -> None:
        super().__init__()
        settings = preprocessor.settings
        self.encoders = Encoders(preprocessor, units=(), critic=True)
        size = self.encoders.size + preprocessor.actions.feature_size
        hidden, size = settings.layers.mlp(size, settings.units + settings.head_units)
        self.value = Chain(hidden, settings.layers.linear(size, 1, gain=1.0))

    def forward(self, inputs: Tensors, actions: Tensor) -> Tensor:
        value: Tensor = self.value(torch.cat([self.encoders(inputs), actions], -1)).squeeze(-1)
        return value


def _channels_per_pixel(size: int, preprocessor: Preprocessor) -> int:
    settings, pixels = preprocessor.settings, math.prod(preprocessor.actions.branches)
    encoder = settings.encoder
    later_layers = settings.units or settings.memory or settings.head_units
    if not isinstance(encoder, ConvolutionalEncoder) or encoder.units or later_layers:
        raise BadInput('a Q-value per pixel needs a conv2d "network.encoder", with no units and no memory after it')
    channels = encoder.layers[-1].channels
    if len(preprocessor.actions.branches) > 1 or size != pixels * channels:
        raise BadInput(
            f"a Q-value per pixel needs one choice for each cell of the last convolution, "
            f"which has {size // channels}; the game has {list(preprocessor.actions.branches)}"
        )
    return channels
