"""How many threads a model may use."""

import math
import os
from pathlib import Path


def usable_cores(cgroup_limit: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """The cores that this process may use. onnxruntime would count the host's, whatever a container's limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = map(int, cgroup_limit.read_text().split())
    except (OSError, ValueError):
        return cores
    return min(cores, math.ceil(quota / period))
