"""An LSTM whose gates also see its cell (Gers and Schmidhuber, 2000)."""

from typing import Literal

import torch
from torch import Tensor, nn

from playcall_trainer.networks.memories.base import Cell
from playcall_trainer.settings import Settings, Size
from playcall_trainer.tensors import Tensors


class PeepholeLstmSettings(Settings):
    kind: Literal["peephole_lstm"] = "peephole_lstm"
    size: Size = 64

    def build(self, inputs: int) -> "PeepholeLstm":
        return PeepholeLstm(inputs, self.size)


class PeepholeLstm(Cell):
    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.state_shapes = {"hidden": (size,), "cell": (size,)}
        self.gates = nn.Linear(inputs + size, 4 * size)
        self.peepholes = nn.Parameter(torch.zeros(3, size))

    def step(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        input_gate, forget_gate, candidate, output_gate = self.gates(torch.cat([inputs, state["hidden"]], -1)).chunk(
            4, -1
        )
        input_peephole, forget_peephole, output_peephole = self.peepholes
        old = state["cell"]
        cell = (forget_gate + forget_peephole * old).sigmoid() * old + (
            input_gate + input_peephole * old
        ).sigmoid() * candidate.tanh()
        hidden = (output_gate + output_peephole * cell).sigmoid() * cell.tanh()
        return hidden, {"hidden": hidden, "cell": cell}
