"""Chooses where training runs."""

import os
from enum import StrEnum

import torch
from torch import nn

from playcall.errors import BadInput

_CORES = torch.get_num_threads()


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


def choose_device(wanted: Device) -> torch.device:
    if wanted is Device.CPU:
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    if wanted is Device.CUDA:
        cause = "no GPU was found" if torch.version.cuda else f"torch {torch.__version__} was built without CUDA"
        raise BadInput(f"--device cuda cannot be used: {cause}")
    return torch.device("cpu")


def choose_threads(network: nn.Module) -> None:
    """Small layers run faster on one thread than on several. OMP_NUM_THREADS overrules this."""
    if "OMP_NUM_THREADS" not in os.environ:
        convolves = any(isinstance(module, nn.Conv2d) for module in network.modules())
        large = sum(parameter.numel() for parameter in network.parameters()) > 500_000
        torch.set_num_threads(_CORES if convolves or large else 1)
