"""Long short-term memory (Hochreiter and Schmidhuber, 1997)."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from playcall_trainer.networks.memories.fused import CLOSED, FusedCell
from playcall_trainer.settings import Settings, Size
from playcall_trainer.tensors import Tensors


class LstmSettings(Settings):
    kind: Literal["lstm"] = "lstm"
    size: Size = 64

    def build(self, inputs: int) -> "Lstm":
        return Lstm(inputs, self.size)


class Lstm(FusedCell):
    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.state_shapes = {"hidden": (size,), "cell": (size,)}
        self.cell = nn.LSTMCell(inputs, size)

    def step(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        layer = self.cell
        gates = linear(inputs, layer.weight_ih, layer.bias_ih) + linear(state["hidden"], layer.weight_hh, layer.bias_hh)
        input_gate, forget_gate, candidate, output_gate = gates.chunk(4, -1)
        cell = forget_gate.sigmoid() * state["cell"] + input_gate.sigmoid() * candidate.tanh()
        hidden = output_gate.sigmoid() * cell.tanh()
        return hidden, {"hidden": hidden, "cell": cell}

    def idle_weights(self) -> Tensor:
        return torch.full_like(self.cell.bias_ih, CLOSED)

    def kernel(self, inputs: Tensor, state: Tensors, weights: list[Tensor]) -> tuple[Tensor, Tensors]:
        learning = torch.is_grad_enabled()
        outputs, hidden, cell = torch.lstm(
            inputs, (state["hidden"], state["cell"]), weights, True, 1, 0.0, learning, False, False
        )
        return outputs, {"hidden": hidden, "cell": cell}
