"""Builds layers with the activation and initialisation that a recipe asks for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeVar

from torch import Tensor, nn

from playcall_trainer.networks.noisy import NoisyLinear
from playcall_trainer.networks.weight_limit import check_weights

Activation = Literal["relu", "tanh", "elu", "leaky_relu", "gelu", "silu", "sigmoid"]
Initialiser = Literal["orthogonal", "xavier", "kaiming", "torch"]
Layer = TypeVar("Layer", bound=nn.Linear | nn.Conv1d | nn.Conv2d)

_ACTIVATIONS: dict[Activation, type[nn.Module]] = {
    "relu": nn.ReLU,
    "tanh": nn.Tanh,
    "elu": nn.ELU,
    "leaky_relu": nn.LeakyReLU,
    "gelu": nn.GELU,
    "silu": nn.SiLU,
    "sigmoid": nn.Sigmoid,
}
_HIDDEN_GAIN = math.sqrt(2)


class Chain(nn.Sequential):
    """A Sequential that skips module hooks. Checking for them costs about as much as a small layer does."""

    def forward(self, values: Tensor) -> Tensor:
        for module in self:
            values = module.forward(values)
        return values

    __call__ = forward


@dataclass(frozen=True)
class LayerFactory:
    activation: Activation
    initialiser: Initialiser
    noisy: bool

    def activate(self, *, in_place: bool = False) -> nn.Module:
        return nn.ReLU(inplace=True) if in_place and self.activation == "relu" else _ACTIVATIONS[self.activation]()

    def initialise(self, layer: Layer, gain: float = _HIDDEN_GAIN) -> Layer:
        match self.initialiser:
            case "torch":
                return layer
            case "orthogonal":
                nn.init.orthogonal_(layer.weight, gain)
            case "xavier":
                nn.init.xavier_uniform_(layer.weight, gain)
            case "kaiming":
                nn.init.normal_(layer.weight, std=gain / math.sqrt(layer.weight[0].numel()))
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)
        return layer

    def linear(self, inputs: int, outputs: int, gain: float = _HIDDEN_GAIN) -> nn.Module:
        return self.initialise((NoisyLinear if self.noisy else nn.Linear)(inputs, outputs), gain)

    def mlp(self, inputs: int, units: Sequence[int]) -> tuple["Chain", int]:
        """Linear layers with activations, and their output size. With no units it is the identity."""
        sizes = [inputs, *units]
        check_weights(sum(map(math.prod, pairwise(sizes))))  # At once, as initialising a large layer takes minutes.
        modules = [module for pair in pairwise(sizes) for module in (self.linear(*pair), self.activate())]
        return Chain(*modules), sizes[-1]
