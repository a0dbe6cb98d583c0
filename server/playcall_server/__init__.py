"""Runs policy files for remote games, over gRPC."""

import os

# onnxruntime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# gRPC's own log would repeat, less clearly, the errors that the server reports itself.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
