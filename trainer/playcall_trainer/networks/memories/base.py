"""The one interface behind every memory."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from playcall_trainer.tensors import Tensors, reset_state


class Memory(nn.Module, ABC):
    size: int
    """The number of output features."""
    state_shapes: dict[str, tuple[int, ...]]
    """One game's recurrent state, as float32. It is all zeros at the start of an episode."""

    @abstractmethod
    def unroll(self, inputs: Tensor, state: Tensors, starts: Tensor | None = None) -> tuple[Tensor, Tensors]:
        """Outputs [T, B, size] and the last state, from inputs [T, B, F] and the state that preceded them.

        Where `starts` [T, B] is set, the state is zeroed before that step.
        """


class Cell(Memory):
    """A memory that is defined by one step."""

    @abstractmethod
    def step(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]: ...

    def unroll(self, inputs: Tensor, state: Tensors, starts: Tensor | None = None) -> tuple[Tensor, Tensors]:
        outputs = []
        for time, step_inputs in enumerate(inputs.unbind()):
            output, state = self.step(step_inputs, state if starts is None else reset_state(state, starts[time]))
            outputs.append(output)
        return torch.stack(outputs), state
