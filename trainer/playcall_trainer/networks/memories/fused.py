"""Runs a gated cell over whole sequences in one kernel call, even with episode starts inside them.

Torch's kernels cannot reset state midway. So each game gets two lanes, and its episodes take turns between them.
The idle lane is fed one extra input, whose fixed weights close the gates and hold its state at exactly zero,
ready for the next episode. The two lanes then simply add up.
"""

from abc import abstractmethod

import torch
from torch import Tensor, nn

from playcall_trainer.networks.memories.base import Cell
from playcall_trainer.tensors import Tensors

CLOSED = -1e4


class FusedCell(Cell):
    cell: nn.LSTMCell | nn.GRUCell

    @abstractmethod
    def idle_weights(self) -> Tensor:
        """What to add to the gates so that a step with zero inputs leaves a state of zeros."""

    @abstractmethod
    def kernel(self, inputs: Tensor, state: Tensors, weights: list[Tensor]) -> tuple[Tensor, Tensors]: ...

    def unroll(self, inputs: Tensor, state: Tensors, starts: Tensor | None = None) -> tuple[Tensor, Tensors]:
        if starts is None or len(inputs) == 1:
            return super().unroll(inputs, state, starts)
        odd = starts.cumsum(0) % 2 == 1
        idle = torch.cat([odd, ~odd], 1)[..., None]
        lanes = torch.cat([inputs.repeat(1, 2, 1).masked_fill(idle, 0), idle.to(inputs.dtype)], -1)
        state = {name: torch.cat([tensor, torch.zeros_like(tensor)])[None] for name, tensor in state.items()}
        cell = self.cell
        input_weights = torch.cat([cell.weight_ih, self.idle_weights()[:, None]], 1)
        weights = [input_weights, cell.weight_hh, cell.bias_ih, cell.bias_hh]
        outputs, state = self.kernel(lanes, state, in_one_block(weights) if inputs.is_cuda else weights)
        return _add_lanes(outputs), {name: _add_lanes(tensor)[0] for name, tensor in state.items()}


def in_one_block(weights: list[Tensor]) -> list[Tensor]:
    """The same weights as consecutive views of one buffer. Otherwise cuDNN warns, and repacks them at every call."""
    parts = torch.cat([each.flatten() for each in weights]).split([each.numel() for each in weights])
    return [part.view_as(each) for part, each in zip(parts, weights, strict=True)]


def _add_lanes(lanes: Tensor) -> Tensor:
    return torch.unflatten(lanes, 1, (2, -1)).sum(1)
