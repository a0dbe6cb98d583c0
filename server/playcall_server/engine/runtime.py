"""onnxruntime, set up for serving."""

import io
import math
import os
import threading
from contextlib import redirect_stdout
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import onnxruntime

from playcall.errors import BadInput, PlaycallError
from playcall_server.engine.graph_cost import GraphCost

_CUDA = "CUDAExecutionProvider"
_CPU = "CPUExecutionProvider"
FATAL_ONLY = 4
_OUT_OF_MEMORY = ("bad_alloc", "failed to allocate", "out of memory")
_ARENA_IS_FULL = "is smaller than requested bytes"
_arena_lock = threading.Lock()


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


@dataclass(frozen=True)
class ModelLimits:
    """Each field is set by the flag --max-FIELD, or by the argument max_FIELD of `load`."""

    run_bytes: int = 128 * 2**20
    """The working memory of one loaded version, beyond its weights."""
    run_seconds: float = 2.0
    versions: int = 32
    """Of one policy, loaded at once."""

    def __post_init__(self) -> None:
        if not 2**20 <= self.run_bytes < 2**62:
            raise BadInput(f"--max-run-bytes must be at least {2**20}, and below 2**62, not {self.run_bytes}")
        if not 0 < self.run_seconds < math.inf:
            raise BadInput(f"--max-run-seconds must be a number of seconds above 0, not {self.run_seconds:g}")
        if self.versions < 1:
            raise BadInput(f"--max-versions must be at least 1, not {self.versions}")


DEFAULT_LIMITS = ModelLimits()


class DeviceFailed(PlaycallError):
    """A device is missing, broken or full. The policy file is not at fault, and may load later."""


def has_cuda() -> bool:
    """Whether this build could use a GPU. It lists CUDA with none present."""
    return _CUDA in onnxruntime.get_available_providers()


def start_session(
    model: bytes, device: Device, threads: int, cost: GraphCost, run_bytes: int
) -> onnxruntime.InferenceSession:
    """The session fails any run that needs more than `run_bytes` of main memory."""
    options = onnxruntime.SessionOptions()
    _limit_optimisations(options, cost, run_bytes)
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.intra_op_num_threads = threads
    # Idle threads would otherwise spin, at a whole core for one game.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Whatever it would log as an error it also raises.
    options.log_severity_level = FATAL_ONLY
    # By default, a model that is given as bytes takes its external weights from the working directory.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    if device == Device.CUDA:
        _find_cuda_wheels()
    # TF32 would move actions away from those that the export checked.
    providers = [(_CUDA, {"use_tf32": "0"}), _CPU] if device == Device.CUDA else [_CPU]
    skipped = ["ConstantFolding"] if cost.folded_tensors is None else []
    try:
        with _arena_lock:
            # The weights are in the arena too, both as they are stored and as they are packed for the kernels.
            _register_arena(run_bytes + 2 * cost.weight_bytes)
            session = onnxruntime.InferenceSession(
                model, options, providers, enable_fallback=False, disabled_optimizers=skipped
            )
    except Exception as error:  # onnxruntime's errors have no narrower base class
        raise _explained(one_line(error)) from None
    # Even so, it takes the CPU when CUDA's libraries are missing.
    if device == Device.CUDA and _CUDA not in session.get_providers():
        raise DeviceFailed("CUDA's libraries could not be loaded")
    return session


def is_arena_full(error: Exception) -> bool:
    return _ARENA_IS_FULL in str(error)


def _register_arena(size: int) -> None:
    """Only a registered arena can have a limit. A session keeps the one that it started with, so each gets its own."""
    memory = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({"max_mem": size}))


def _limit_optimisations(options: onnxruntime.SessionOptions, cost: GraphCost, run_bytes: int) -> None:
    """Work that is done at load is outside the arena and cannot be stopped, so anything large is left to the runs."""
    spare_bytes = run_bytes // 4
    if cost.copied_bytes is None or cost.copied_bytes > spare_bytes:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.disable_prepacking", "1")
    most = spare_bytes // (cost.folded_tensors or 1)
    options.add_session_config_entry("optimization.constant_folding_max_output_size_in_bytes", str(max(1, most)))


def _explained(message: str) -> PlaycallError:
    if any(words in message.lower() for words in _OUT_OF_MEMORY):
        return DeviceFailed(f"there is not enough memory to load it: {message}")
    if "external data" in message.lower() or os.devnull in message:
        return BadInput(
            "its weights are in another file, but a policy is one file; "
            'make one with onnx.save(onnx.load("FILE"), "NEW_FILE")'
        )
    return BadInput(f"it is not an ONNX model that can be run: {message}")


@cache
def _find_cuda_wheels() -> None:
    """CUDA and cuDNN from pip lie where the loader does not look. Any that are missing are reported later."""
    with redirect_stdout(io.StringIO()):
        onnxruntime.preload_dlls()


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())
