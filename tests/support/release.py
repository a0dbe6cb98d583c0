"""The first release, unpacked from git. It runs on today's interpreter and libraries, so only Playcall differs."""

import os
import subprocess
from pathlib import Path

COMMIT = "bbd0969"
_ROOT = Path(__file__).parents[2]


def unpack_release(folder: Path) -> None:
    """Needs a clone with its history."""
    archive = subprocess.check_output(["git", "archive", COMMIT], cwd=_ROOT)
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)


def release_environment(folder: Path) -> dict[str, str]:
    """A process with these variables imports the packages that were unpacked in `folder`."""
    packages = (folder / part for part in ("clients/python", "server", "trainer"))
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, packages))}
