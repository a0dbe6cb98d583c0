"""A batch of a teacher's actions, and the interface of whatever supplies one."""

from dataclasses import dataclass
from typing import Any, Protocol

import torch
from torch import Tensor

from playcall_trainer.networks.actions import ActionCodec
from playcall_trainer.tensors import Tensors


@dataclass(frozen=True)
class Examples:
    """Sequences [T, B], which are one step long unless the policy has a memory."""

    observations: Tensors
    """Stacked."""
    first_state: Tensors
    """The policy's recurrent state before the first step."""
    starts: Tensor
    actions: Tensor
    """The teacher's, flat."""
    weights: Tensor
    """One, or zero for a step that is there only for the memory's sake or as padding."""


class ExampleSource(Protocol):
    @property
    def ready(self) -> bool:
        """Whether it has anything to draw."""

    def draw(self) -> Examples: ...

    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any]) -> None: ...


def allowed_by(mask: Tensor, actions: Tensor, codec: ActionCodec) -> Tensor:
    """Whether a mask [..., choices] allows every choice of flat actions [..., width]."""
    choices = actions[..., : len(codec.branches)].long() + codec.slots[:, 0]
    return torch.gather(mask != 0, -1, choices).all(-1)
