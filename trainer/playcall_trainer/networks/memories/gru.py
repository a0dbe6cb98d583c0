"""The gated recurrent unit (Cho et al., 2014), in torch's form."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from playcall_trainer.networks.memories.fused import CLOSED, FusedCell
from playcall_trainer.settings import Settings, Size
from playcall_trainer.tensors import Tensors


class GruSettings(Settings):
    kind: Literal["gru"] = "gru"
    size: Size = 64

    def build(self, inputs: int) -> "Gru":
        return Gru(inputs, self.size)


class Gru(FusedCell):
    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.state_shapes = {"hidden": (size,)}
        self.cell = nn.GRUCell(inputs, size)

    def step(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        # Spelt out, because torch's exporter can translate its own GRU wrongly.
        sizes = [2 * self.size, self.size]
        new_gates, new = linear(inputs, self.cell.weight_ih, self.cell.bias_ih).split(sizes, -1)
        old_gates, old = linear(state["hidden"], self.cell.weight_hh, self.cell.bias_hh).split(sizes, -1)
        reset, update = (new_gates + old_gates).sigmoid().chunk(2, -1)
        candidate = (new + reset * old).tanh()
        hidden = candidate + update * (state["hidden"] - candidate)
        return hidden, {"hidden": hidden}

    def idle_weights(self) -> Tensor:
        # With both gates closed the state becomes the tanh of the candidate's bias, so that bias is cancelled.
        bias = self.cell.bias_ih
        return torch.cat([torch.full_like(bias[: 2 * self.size], CLOSED), -bias[2 * self.size :]])

    def kernel(self, inputs: Tensor, state: Tensors, weights: list[Tensor]) -> tuple[Tensor, Tensors]:
        learning = torch.is_grad_enabled()
        outputs, hidden = torch.gru(inputs, state["hidden"], weights, True, 1, 0.0, learning, False, False)
        return outputs, {"hidden": hidden}
