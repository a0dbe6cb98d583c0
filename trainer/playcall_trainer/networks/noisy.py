"""Linear layers with learnt noise in their weights (Fortunato et al., 2018)."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn


class NoisyLinear(nn.Linear):
    """Uses its mean weights, as it does when exported, except inside `fresh_noise`."""

    _drawn: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        spread = 0.5 / inputs**0.5
        self.weight_spread = nn.Parameter(torch.full_like(self.weight, spread))
        self.bias_spread = nn.Parameter(torch.full_like(self.bias, spread))
        self.noise: tuple[Tensor, Tensor] | None = None
        # Every draw goes into the same memory, where a compiled gradient step finds it.
        self.register_buffer("_drawn", torch.zeros(inputs + outputs), persistent=False)

    def draw(self) -> None:
        """Factorised noise: one number per input and one per output."""
        normal = torch.randn(self.in_features + self.out_features, device=self.weight.device)
        shrunk = self._drawn.copy_(normal.sign() * normal.abs().sqrt())
        self.noise = shrunk[: self.in_features], shrunk[self.in_features :]

    def forward(self, inputs: Tensor) -> Tensor:
        mean = super().forward(inputs)
        if self.noise is None:
            return mean
        before, after = self.noise
        return mean + after * nn.functional.linear(inputs * before, self.weight_spread, self.bias_spread)


def copy_noise(source: nn.Module, copy: nn.Module) -> None:
    """Gives a copy of a network, on the CPU, the noise that the network holds now."""
    for theirs, ours in zip(source.modules(), copy.modules(), strict=True):
        if isinstance(theirs, NoisyLinear) and isinstance(ours, NoisyLinear):
            ours.noise = theirs.noise and (theirs.noise[0].to("cpu", copy=True), theirs.noise[1].to("cpu", copy=True))


@contextmanager
def fresh_noise(layers: list[NoisyLinear]) -> Iterator[None]:
    """Draws noise once and holds it, so that a round is collected and trained on under the same weights."""
    for layer in layers:
        layer.draw()
    try:
        yield
    finally:
        for layer in layers:
            layer.noise = None
