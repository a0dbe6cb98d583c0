"""Learns game-playing agents and exports them as policy files."""

import os

# onnxruntime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# By default torch's idle threads spin for long, which makes training several times slower on a machine with other work.
os.environ.setdefault("GOMP_SPINCOUNT", "20000")
