"""Full float32 by default, and optional bfloat16 for the encoders, which hold nearly all of a network's arithmetic.

Weights, memories, heads and losses stay float32, and so do evaluation and the export.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

import torch
from torch import Tensor

from playcall_trainer.tensors import Tensors

Precision = Literal["float32", "bfloat16"]

_precision: ContextVar[Precision] = ContextVar("precision", default="float32")


def turn_off_tf32() -> None:
    """With TF32, cuDNN's default, acting, training and serving would each round differently.

    Torch has two sets of flags for it. Its exporter fails unless they agree, so this sets both.
    """
    cudnn: Any = torch.backends.cudnn
    cudnn.fp32_precision, cudnn.allow_tf32 = "ieee", False


@contextmanager
def without_tf32() -> Iterator[None]:
    cudnn: Any = torch.backends.cudnn
    before = [(level, level.fp32_precision) for level in (cudnn, cudnn.conv, cudnn.rnn)]
    allowed = cudnn.conv.fp32_precision == "tf32"
    turn_off_tf32()
    try:
        yield
    finally:
        cudnn.allow_tf32 = allowed
        for level, precision in before:
            # Setting a level that is right already would stop it from following the one above.
            if level.fp32_precision != precision:
                level.fp32_precision = precision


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
