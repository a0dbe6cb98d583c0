"""Memories in layers and side by side. A network with no memory has zero layers."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from playcall_trainer.networks.memories.base import Memory
from playcall_trainer.tensors import Tensors


class CombinedMemory(Memory):
    """Each layer's memories read the same inputs, and their joined outputs feed the next layer."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.size = inputs
        self.state_shapes = {}
        self.memories = nn.ModuleDict()
        self.layers: list[Mapping[str, Memory]] = []

    def add_layer(self, layer: Mapping[str, Memory]) -> None:
        self.layers.append(layer)
        self.memories.update(layer)
        self.size = sum(memory.size for memory in layer.values())
        for name, memory in layer.items():
            self.state_shapes |= {f"{name}.{key}": shape for key, shape in memory.state_shapes.items()}

    def unroll(self, inputs: Tensor, state: Tensors, starts: Tensor | None = None) -> tuple[Tensor, Tensors]:
        next_state: Tensors = {}
        for layer in self.layers:
            outputs = []
            for name, memory in layer.items():
                output, own = memory.unroll(
                    inputs, {key: state[f"{name}.{key}"] for key in memory.state_shapes}, starts
                )
                outputs.append(output)
                next_state |= {f"{name}.{key}": tensor for key, tensor in own.items()}
            inputs = torch.cat(outputs, -1)
        return inputs, next_state
