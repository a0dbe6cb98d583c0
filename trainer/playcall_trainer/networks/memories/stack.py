"""A differentiable stack (after Joulin and Mikolov, 2015). Its output is its top."""

from typing import Literal

import torch
from torch import Tensor, nn

from playcall_trainer.networks.memories.base import Cell
from playcall_trainer.settings import Settings, Size
from playcall_trainer.tensors import Tensors


class StackSettings(Settings):
    kind: Literal["stack"] = "stack"
    depth: Size = 8

    def build(self, inputs: int) -> "Stack":
        return Stack(inputs, self.depth)


class Stack(Cell):
    def __init__(self, inputs: int, depth: int) -> None:
        super().__init__()
        self.size = inputs
        self.state_shapes = {"items": (depth, inputs)}
        self.controls = nn.Linear(inputs, 3)
        # Start out keeping nine tenths, like an LSTM's forget bias. Else the latest input drowns the earlier ones.
        with torch.no_grad():
            self.controls.bias[-1] += 3

    def step(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        push, pop, keep = self.controls(inputs).softmax(-1)[:, :, None, None].unbind(1)
        new = inputs[:, None]
        padded = torch.cat([new, state["items"], torch.zeros_like(new)], 1)
        items = push * padded[:, :-2] + pop * padded[:, 2:] + keep * state["items"]
        return items[:, 0], {"items": items}
