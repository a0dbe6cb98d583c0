"""The processes that torchrun started for one run. Without torchrun there is one, and these functions do nothing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, distributed

from playcall_trainer.stateful import from_bytes, to_bytes


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    size = int(os.environ.get("WORLD_SIZE", 1))
    if size == 1:
        yield
        return
    backend = "gloo"
    if device.type == "cuda":
        backend = "cpu:gloo,cuda:nccl"
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    rendezvous = os.environ.get("PLAYCALL_RENDEZVOUS", "env://")
    distributed.init_process_group(backend, init_method=rendezvous, world_size=size, rank=int(os.environ["RANK"]))
    try:
        yield
    finally:
        distributed.destroy_process_group()


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def average(tensors: Sequence[Tensor]) -> None:
    """Replaces each tensor with its mean over the ranks, in one message."""
    if count() > 1:
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        distributed.all_reduce(flat)
        for tensor, total in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
            tensor.copy_(total.view(tensor.shape) / count())


def moments(batch: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and variance along the first axis over all ranks' batches, which are equally long."""
    variance, mean = torch.var_mean(batch.detach(), dim=0, correction=0)
    if count() > 1:
        own = mean.clone()
        average([mean])
        variance += (own - mean) ** 2
        average([variance])
    return mean, variance


def highest(value: int) -> int:
    if count() > 1:
        tensor = torch.tensor(value)
        distributed.all_reduce(tensor, distributed.ReduceOp.MAX)
        return int(tensor)
    return value


def gather(state: Any) -> list[Any]:
    """Every rank's state, in order. Torch's own `all_gather_object` would unpickle whatever arrived."""
    if count() == 1:
        return [state]
    own = to_bytes(state)
    # A leading byte of 1 marks where the padding ends.
    padded = torch.frombuffer(bytearray((b"\1" + own).rjust(highest(len(own)) + 1, b"\0")), dtype=torch.uint8)
    gathered = [torch.empty_like(padded) for _ in range(count())]
    distributed.all_gather(gathered, padded)
    return [from_bytes(each.numpy().tobytes().lstrip(b"\0")[1:]) for each in gathered]


def from_first(state: Any) -> Any:
    """The first rank's state, on every rank."""
    return gather(state if rank() == 0 else None)[0]
