import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The wheel, unpacked by pip. Its dependencies come from the tests' own environment."""
    folder, root = tmp_path_factory.mktemp("wheel"), Path(__file__).parents[2]
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=root, check=True)
    install = sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"
    subprocess.run([*install, "--target", folder / "site", *folder.glob("*.whl")], check=True)
    return folder / "site"
