"""What the benchmarks last measured, kept for the tables and the chart of docs/performance.md."""

import json
import os
import platform
import re
from pathlib import Path
from statistics import median
from typing import Any

_FILE = Path(__file__).with_name("findings.json")


def load() -> dict[str, Any]:
    findings: dict[str, Any] = json.loads(_FILE.read_text()) if _FILE.exists() else {}
    return findings


def record(section: str, name: str, found: Any, *, keep: bool) -> None:
    """Prints a result, and with `keep` also writes it to findings.json."""
    print(f"{section}, {name}:", _summary(found), flush=True)
    if not keep:
        return
    findings = load()
    findings.setdefault("hardware", {})[section] = _hardware()
    findings.setdefault(section, {})[name] = json.loads(
        json.dumps(found), parse_float=lambda x: float(f"{float(x):.4g}")
    )
    _FILE.write_text(json.dumps(findings, indent=1) + "\n")


def _summary(found: Any, indent: str = "\n  ") -> str:
    """Gives the median of each list of rounds, with a line for each contender."""
    if isinstance(found, dict):
        separator = indent if any(isinstance(each, dict) for each in found.values()) else "  "
        return "".join(f"{separator}{name} {_summary(each, indent + '  ')}" for name, each in found.items())
    if isinstance(found, list) and all(isinstance(each, float) for each in found):
        return f"{median(found):,.5g}"
    return f"{found:,.5g}" if isinstance(found, float) else str(found)


def _hardware() -> str:
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    return f"{os.cpu_count()} cores of {named[1] if named else platform.processor()}"
