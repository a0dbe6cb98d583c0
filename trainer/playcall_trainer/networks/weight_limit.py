"""Refuses a network that is too large before its weights are allocated."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from playcall.errors import BadInput

_MAX_WEIGHTS = 2**29
"""As float32 these fill the 2 GiB that one ONNX file can hold."""


def check_weights(count: int) -> None:
    if count > _MAX_WEIGHTS:
        raise BadInput(f'"network" needs {count:,} numbers or more, and the limit is {_MAX_WEIGHTS:,}, or 2 GiB')


class WeightLimit(TorchFunctionMode):
    """Counts the tensors that are made within it, whichever layer makes them."""

    def __init__(self) -> None:
        super().__init__()
        self._count = 0

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if function in (torch.empty, torch.zeros, torch.ones, torch.rand, torch.randn):
            shape = args[0] if len(args) == 1 and isinstance(args[0], Sequence) else args
            self._count += math.prod(shape)
            check_weights(self._count)
        return function(*args, **kwargs)
