"""onnxruntime, set up for serving."""

import io
from contextlib import redirect_stdout
from enum import StrEnum
from functools import cache

import onnxruntime

from playcall.errors import BadInput, PlaycallError

_CUDA = "CUDAExecutionProvider"
_CPU = "CPUExecutionProvider"
_FATAL_ONLY = 4


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class DeviceMissing(PlaycallError):
    """The device that was asked for cannot be used, whatever the policy."""


def start_session(model: bytes, device: Device, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads would otherwise spin, at a whole core for one game.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Whatever it would log as an error it also raises.
    options.log_severity_level = _FATAL_ONLY
    try_cuda = device != Device.CPU and _CUDA in onnxruntime.get_available_providers()
    if try_cuda:
        _find_cuda_wheels()
    # TF32 would move actions away from those that the export checked.
    providers = [(_CUDA, {"use_tf32": "0"}), _CPU] if try_cuda else [_CPU]
    try:
        session = onnxruntime.InferenceSession(model, options, providers)
    except Exception as error:  # onnxruntime's errors have no narrower base class
        raise BadInput(f"it is not an ONNX model that can be run: {one_line(error)}") from None
    session.disable_fallback()
    if device == Device.CUDA and device_of(session) != Device.CUDA:
        raise DeviceMissing("--device cuda needs an NVIDIA GPU, its CUDA and cuDNN libraries, and playcall[server-gpu]")
    return session


@cache
def _find_cuda_wheels() -> None:
    """CUDA and cuDNN from pip lie where the loader does not look. Any that are missing are reported later."""
    with redirect_stdout(io.StringIO()):
        onnxruntime.preload_dlls()


def device_of(session: onnxruntime.InferenceSession) -> Device:
    """Only a loaded model can tell: onnxruntime lists CUDA with no GPU present, then quietly uses the CPU."""
    return Device.CUDA if _CUDA in session.get_providers() else Device.CPU


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())
