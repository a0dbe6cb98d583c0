"""Optional bfloat16 for the encoders, which hold nearly all of a network's arithmetic.

Weights, memories, heads and losses stay float32, and so do evaluation and the export.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

import torch
from torch import Tensor

from playcall_trainer.tensors import Tensors

Precision = Literal["float32", "bfloat16"]

_precision: ContextVar[Precision] = ContextVar("precision", default="float32")


@contextmanager
def encoding_in(precision: Precision) -> Iterator[None]:
    token = _precision.set(precision)
    try:
        yield
    finally:
        _precision.reset(token)


def encoded(encode: Callable[[Tensors], Tensor], inputs: Tensors) -> Tensor:
    if _precision.get() == "float32":
        return encode(inputs)
    with torch.autocast(next(iter(inputs.values())).device.type, torch.bfloat16):
        return encode(inputs).float()
