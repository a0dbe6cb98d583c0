"""Learns game-playing agents and exports them as policy files. The names in `__all__` are the public ones."""

import importlib
import os
from typing import TYPE_CHECKING, Any

# onnxruntime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# By default torch's idle threads spin for long, which makes training several times slower on a machine with other work.
os.environ.setdefault("GOMP_SPINCOUNT", "20000")

if TYPE_CHECKING:
    from playcall_trainer.public import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """Imports torch on first use, so that the command can say when it is missing, and game workers start quickly."""
    if name == "__all__" or name in ("train", "import_sb3") or name[:1].isupper():
        return getattr(importlib.import_module("playcall_trainer.public"), name)
    raise AttributeError(f"module 'playcall_trainer' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), *(name for name in globals() if name.startswith("__"))]
