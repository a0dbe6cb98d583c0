"""Chooses where training runs, and sets torch up for it."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum

import torch
from torch import nn

from playcall.errors import BadInput
from playcall_trainer.console import warn
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.networks.precision import turn_off_tf32, without_tf32
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.recipe.spaces import game_spaces

_CORES = torch.get_num_threads()
# Two layers of 256 units, which have under 70,000 weights, train faster on one thread than on two.
_WEIGHTS_PER_THREAD = 50_000
# Below this, launching a step's kernels is likely to take longer than a CPU's arithmetic.
_WEIGHTS_FOR_A_GPU = 500_000
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class DeviceChoice(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


def choose_device(wanted: str, recipe: Recipe) -> torch.device:
    if wanted not in list(DeviceChoice):
        raise BadInput(f'the device is "auto", "cpu" or "cuda", not {wanted!r}')
    if wanted == DeviceChoice.CUDA:
        if fault := _cuda_fault():
            raise BadInput(f"--device cuda cannot be used: {fault}")
        return torch.device("cuda")
    if wanted == DeviceChoice.AUTO and torch.cuda.is_available() and _gains_from_a_gpu(recipe):
        if not (fault := _cuda_fault()):
            return torch.device("cuda")
        warn(f"training on the CPU, as the GPU cannot be used: {fault}")
    return torch.device("cpu")


def _cuda_fault() -> str | None:
    if not torch.cuda.is_available():
        return "no GPU was found" if torch.version.cuda else f"torch {torch.__version__} was built without CUDA"
    processes, gpus = int(os.environ.get("LOCAL_WORLD_SIZE", 1)), torch.cuda.device_count()
    if processes > gpus:
        return f"torchrun started {processes} processes on this machine, and each needs one of its {gpus} GPUs"
    try:
        _convolve_on_gpu()
    except RuntimeError as error:
        return f"a trial convolution failed: {str(error).strip().splitlines()[0]}"
    return None


def _convolve_on_gpu() -> None:
    """cuDNN is loaded at its first use, so finding a GPU does not show that it works."""
    image = torch.zeros(1, 1, 4, 4, device=f"cuda:{os.environ.get('LOCAL_RANK', torch.cuda.current_device())}")
    nn.functional.conv2d(image, image).cpu()


def _gains_from_a_gpu(recipe: Recipe) -> bool:
    if recipe.agent.needs_cpu:
        return False
    spaces = game_spaces(recipe)
    policy = recipe.build_policy(spaces.observations, spaces.actions)
    return _convolves(policy) or _weights(policy) >= _WEIGHTS_FOR_A_GPU


def configure_torch(policy: TorchPolicy) -> None:
    # Small layers run faster on one thread than on several.
    if "OMP_NUM_THREADS" not in os.environ:
        useful = _weights(policy) // _WEIGHTS_PER_THREAD
        torch.set_num_threads(_CORES if _convolves(policy) else min(max(useful, 1), _CORES))
    if policy.device.type == "cuda":
        turn_off_tf32()


def leave_threads_to_onnxruntime(policy: TorchPolicy) -> None:
    """In a compiled update of plain layers torch has little to do, and its idle threads would slow onnxruntime's."""
    if policy.device.type == "cpu" and not (policy.recurrent or _convolves(policy)):
        torch.set_num_threads(1)


@contextmanager
def preserved_torch_state(wanted: str) -> Iterator[None]:
    """Puts back the threads, the random streams and the TF32 setting that a run changes."""
    threads = torch.get_num_threads()
    # Reading a GPU's random state starts CUDA, which a run on the CPU should not pay for.
    gpus = torch.cuda.device_count() if wanted == DeviceChoice.CUDA or torch.cuda.is_initialized() else 0
    try:
        with torch.random.fork_rng(range(gpus) if "LOCAL_RANK" not in os.environ else ()), without_tf32():
            yield
    finally:
        torch.set_num_threads(threads)


def keep_freed_memory() -> None:
    """Stops glibc from returning each batch of frames to the system, which makes the next one page-fault."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**30)


def _convolves(network: nn.Module) -> bool:
    return any(isinstance(module, nn.Conv2d) for module in network.modules())


def _weights(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())
