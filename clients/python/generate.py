"""Writes the blocking client's public classes from the asyncio ones. `make blocking` runs it."""

import subprocess
import sys
import tempfile
from pathlib import Path

import unasync

PACKAGE = Path(__file__).parent / "playcall"
FILES = ("agents.py", "client.py")
_NAMES = {"aio": "client", "AsyncBackend": "Backend", "AsyncBaseAgent": "BaseAgent", "AsyncDriver": "Driver"}


def blocking_source(name: str) -> str:
    source = PACKAGE / "aio" / name
    with tempfile.TemporaryDirectory() as folder:
        unasync.unasync_files([str(source)], [unasync.Rule(str(source.parent), folder, _NAMES)])
        lines = (Path(folder) / name).read_text().splitlines(keepends=True)
    # A blocking call needs no decorator to be used both with and without `with`.
    text = "".join(line for line in lines if not line.endswith(("@opening\n", " import opening\n")))
    text = f"# Generated from ../aio/{name} by `make blocking`. Edit that file.\n{text}"
    text = text.replace("playcall.client.driver", "playcall.client.blocking.driver")
    for command in (["check", "--select", "I", "--fix", "--quiet"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--stdin-filename", str(PACKAGE / "client" / name)]
        text = subprocess.check_output(ruff, input=text, text=True)
    return text


if __name__ == "__main__":
    for file in FILES:
        (PACKAGE / "client" / file).write_text(blocking_source(file))
