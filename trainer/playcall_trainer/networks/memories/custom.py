"""A user's own memory."""

import torch

from playcall.errors import BadInput
from playcall.games.adapters.user_code import construct
from playcall_trainer.custom import CustomSettings
from playcall_trainer.networks.memories.base import Cell, Memory


class CustomMemory(CustomSettings):
    """`Class(inputs, **options)` is a `Memory`."""

    def build(self, inputs: int) -> Memory:
        memory: Memory = construct(self.kind, self._key, Memory, {"inputs": inputs}, self.options).eval()
        where = f'"{self._key}": {self.kind}'
        if not (hasattr(memory, "size") and hasattr(memory, "state_shapes")):
            raise BadInput(f"{where} must set `size` and `state_shapes`")
        if isinstance(memory, Cell):
            self.require_signature(memory.step, "step", "inputs", "state")
        self.require_signature(memory.unroll, "unroll", "inputs", "state", "starts")
        state = {name: torch.zeros(2, *shape) for name, shape in memory.state_shapes.items()}
        with torch.no_grad():
            outputs, next_state = memory.unroll(torch.zeros(1, 2, inputs), state)
        if outputs.shape != (1, 2, memory.size):
            raise BadInput(f"{where} has a `size` of {memory.size}, but gave {list(outputs.shape[1:])} for 2 games")
        declared, found = ({name: list(each.shape[1:]) for name, each in part.items()} for part in (state, next_state))
        if declared != found:
            raise BadInput(f"{where} has the `state_shapes` {declared}, but gave {found}")
        return memory
