"""Runs policy files: for remote games as `playcall-server`, or in a game's own process with `load`."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playcall import Client

__all__ = ["load"]

# onnxruntime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# gRPC's own log would repeat, less clearly, the errors that the server reports itself.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")


def load(*policies: str | os.PathLike[str], device: str = "auto") -> "Client":
    """A client that runs policies in this process, and gives the actions and snapshots that a server would.

    It takes what `playcall-server` does: files, NAME=FILE and policies folders, or nothing for the bundled policies.
    A lone file is named by its stem. New versions are picked up until the client is closed.
    """
    # Imported late, so that the command can explain a missing onnxruntime.
    from playcall_server.embedded import start

    return start([os.fspath(policy) for policy in policies], device)
