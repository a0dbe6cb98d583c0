"""Chooses where training runs."""

import ctypes
import os
import platform
from enum import StrEnum

import torch
from torch import nn

from playcall.errors import BadInput
from playcall_trainer.agents.base import AgentSettings

_CORES = torch.get_num_threads()
_WEIGHTS_PER_THREAD = 30_000
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class DeviceChoice(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


def choose_device(wanted: DeviceChoice, agent: AgentSettings) -> torch.device:
    if wanted is DeviceChoice.CPU or (wanted is DeviceChoice.AUTO and agent.needs_cpu):
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    if wanted is DeviceChoice.CUDA:
        cause = "no GPU was found" if torch.version.cuda else f"torch {torch.__version__} was built without CUDA"
        raise BadInput(f"--device cuda cannot be used: {cause}")
    return torch.device("cpu")


def choose_threads(network: nn.Module) -> None:
    """Small layers run faster on one thread than on several. OMP_NUM_THREADS overrules this."""
    if "OMP_NUM_THREADS" not in os.environ:
        convolves = any(isinstance(module, nn.Conv2d) for module in network.modules())
        useful = sum(parameter.numel() for parameter in network.parameters()) // _WEIGHTS_PER_THREAD
        torch.set_num_threads(_CORES if convolves else min(max(useful, 1), _CORES))


def keep_freed_memory() -> None:
    """Stops glibc from returning each batch of frames to the system, which makes the next one page-fault."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**30)
