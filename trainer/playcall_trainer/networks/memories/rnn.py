"""The plain recurrent layer (Elman, 1990)."""

from typing import Literal

from torch import Tensor, nn

from playcall_trainer.networks.memories.base import Cell
from playcall_trainer.settings import Settings, Size
from playcall_trainer.tensors import Tensors


class RnnSettings(Settings):
    kind: Literal["rnn"] = "rnn"
    size: Size = 64

    def build(self, inputs: int) -> "Rnn":
        return Rnn(inputs, self.size)


class Rnn(Cell):
    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.state_shapes = {"hidden": (size,)}
        self.read = nn.Linear(inputs, size)
        self.recur = nn.Linear(size, size, bias=False)
        # With no gates, only a norm-preserving matrix lets a gradient reach far back.
        nn.init.orthogonal_(self.recur.weight)

    def step(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        hidden = (self.read(inputs) + self.recur(state["hidden"])).tanh()
        return hidden, {"hidden": hidden}
