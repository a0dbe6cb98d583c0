import pytest

from tests.support.checkout import ROOT
from tests.support.processes import python


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The wheel, unpacked by pip. Its dependencies come from the tests' own environment."""
    folder = tmp_path_factory.mktemp("wheel")
    python("-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    offline = "--no-deps", "--no-index", "--no-compile"
    python("-m", "pip", "install", *offline, "--target", folder / "site", *folder.glob("*.whl"))
    return folder / "site"
