"""A server's memory: what the manual promises, and what a process has used."""

import re
from pathlib import Path

MiB = 2**20
_PAGE = Path(__file__).parents[2] / "docs/operations.md"


def peak_bytes(record_buffer_bytes=0, **names):
    """The formula in operations.md, exactly as it is written there."""
    formula = re.search(r"^    peak = (.+?)\n\n", _PAGE.read_text(), re.MULTILINE | re.DOTALL)[1]
    return eval(formula, {"KiB": 2**10, "MiB": MiB, "record_buffer_bytes": record_buffer_bytes} | names)


def most_resident_bytes(process):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 2**10
