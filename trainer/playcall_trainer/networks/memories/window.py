"""The last few feature vectors, newest first, with zeros before the episode began."""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor

from playcall_trainer.networks.memories.base import Cell
from playcall_trainer.settings import Settings, Size
from playcall_trainer.tensors import Tensors


class WindowSettings(Settings):
    kind: Literal["window"] = "window"
    length: Size = Field(4, ge=2)

    def build(self, inputs: int) -> "Window":
        return Window(inputs, self.length)


class Window(Cell):
    def __init__(self, inputs: int, length: int) -> None:
        super().__init__()
        self.size = inputs * length
        self.state_shapes = {"past": (length - 1, inputs)}

    def step(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        window = torch.cat([inputs[:, None], state["past"]], 1)
        return window.flatten(1), {"past": window[:, :-1]}
