"""Records of tensors: dictionaries and dataclasses, nested to any depth."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import torch
from torch import Tensor

from playcall.errors import BadInput

Tensors = dict[str, Tensor]
Record = TypeVar("Record")


def map_tensors(function: Callable[..., Tensor], record: Record, *others: Record) -> Record:
    """A record of the same form, from `function` applied to the matching tensors of each record."""
    if isinstance(record, Tensor):
        return function(record, *others)  # type: ignore[return-value]
    parts: list[Any] = [each if isinstance(each, dict) else vars(each) for each in (record, *others)]
    return type(record)(**{key: map_tensors(function, *(part[key] for part in parts)) for key in parts[0]})


def select(record: Record, index: Any) -> Record:
    return map_tensors(lambda tensor: tensor[index], record)


def concatenate(records: Sequence[Record], dim: int = 0) -> Record:
    return map_tensors(lambda *tensors: torch.cat(tensors, dim), *records)


def align(flags: Tensor, like: Tensor) -> Tensor:
    """`flags` with axes added at the end, so that it broadcasts against `like`."""
    return flags.reshape(flags.shape + (1,) * (like.ndim - flags.ndim))


def reset_state(state: Tensors, starts: Tensor) -> Tensors:
    """Zeroes the rows of a state [B, ...] where an episode starts."""
    return {name: tensor.masked_fill(align(starts, tensor), 0) for name, tensor in state.items()}


def average(reports: Sequence[Tensors]) -> Tensors:
    return map_tensors(lambda *scalars: torch.stack(scalars).mean(), *reports)


def as_scalar(name: str, value: Any) -> float:
    """A metric from a user's code, which may be a number, or an array or a tensor that holds one."""
    with suppress(TypeError, ValueError, RuntimeError):
        if not isinstance(value, str):
            return float(value.item() if hasattr(value, "item") else value)
    given = f"has shape {list(value.shape)}" if hasattr(value, "shape") else f"is a {type(value).__name__}"
    raise BadInput(f'the metric "{name}" must be one number, but {given}')


def detached(tensors: Tensors) -> Tensors:
    return {name: tensor.detach() for name, tensor in tensors.items()}
