"""onnxruntime, set up for serving."""

import io
import os
from contextlib import redirect_stdout
from enum import StrEnum
from functools import cache

import onnxruntime

from playcall.errors import BadInput, PlaycallError

_CUDA = "CUDAExecutionProvider"
_CPU = "CPUExecutionProvider"
_FATAL_ONLY = 4
_OUT_OF_MEMORY = ("bad_alloc", "failed to allocate", "out of memory")


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class DeviceFailed(PlaycallError):
    """A device is missing, broken or full. The policy file is not at fault, and may load later."""


def has_cuda() -> bool:
    """Whether this build could use a GPU. It lists CUDA with none present."""
    return _CUDA in onnxruntime.get_available_providers()


def start_session(model: bytes, device: Device, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads would otherwise spin, at a whole core for one game.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Whatever it would log as an error it also raises.
    options.log_severity_level = _FATAL_ONLY
    # By default, a model that is given as bytes takes its external weights from the working directory.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    if device == Device.CUDA:
        _find_cuda_wheels()
    # TF32 would move actions away from those that the export checked.
    providers = [(_CUDA, {"use_tf32": "0"}), _CPU] if device == Device.CUDA else [_CPU]
    try:
        session = onnxruntime.InferenceSession(model, options, providers, enable_fallback=False)
    except Exception as error:  # onnxruntime's errors have no narrower base class
        raise _explained(one_line(error)) from None
    # Even so, it takes the CPU when CUDA's libraries are missing.
    if device == Device.CUDA and _CUDA not in session.get_providers():
        raise DeviceFailed("CUDA's libraries could not be loaded")
    return session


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
