"""Runs policy files: for remote games as `playcall-server`, or in a game's own process with `load`."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playcall import Client

__all__ = ["load"]

# onnxruntime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# gRPC's own log would repeat, less clearly, the errors that the server reports itself.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")


def load(
    *policies: str | os.PathLike[str],
    device: str = "auto",
    max_run_bytes: int | None = None,
    max_run_seconds: float | None = None,
    max_versions: int | None = None,
) -> "Client":
    """A client that runs policies in this process, and gives the actions and snapshots that a server would.

    It takes what `playcall-server` does: files, NAME=FILE and policies folders, or nothing for the bundled policies.
    A lone file is named by its stem. New versions are picked up until the client is closed.
    The limits are those of the server's flags with the same names, and None gives the server's default.
    """
    # Imported late, so that the command can explain a missing onnxruntime.
    from playcall_server.embedded import start
    from playcall_server.engine.runtime import ModelLimits

    given: dict[str, Any] = {"run_bytes": max_run_bytes, "run_seconds": max_run_seconds, "versions": max_versions}
    limits = ModelLimits(**{name: value for name, value in given.items() if value is not None})
    return start([os.fspath(policy) for policy in policies], device, limits)
