import shutil
import subprocess

import pytest

from tests.languages.builds import HERE, ROOT
from tests.support.tools import tool

BREAKING = ("breaking", "--against", HERE / "baseline.binpb")


def complaints(*arguments, cwd=ROOT):
    done = subprocess.run([tool("buf"), *arguments], cwd=cwd, capture_output=True, text=True)
    assert bool(done.returncode) == bool(done.stdout), done.stderr
    return done.stdout


def edited(folder, old, new):
    """A copy of the contract with one change."""
    shutil.copy(ROOT / "buf.yaml", folder)
    service = shutil.copytree(ROOT / "protos", folder / "protos") / "playcall/v1/policy_service.proto"
    assert old in service.read_text()
    service.write_text(service.read_text().replace(old, new))
    return folder


def test_the_protos_pass_lint():
    assert complaints("lint") == ""


def test_the_protos_break_no_client_of_the_baseline():
    assert complaints(*BREAKING) == ""


@pytest.mark.parametrize(
    ("new", "complaint"),
    [("", "was deleted"), ("bool replay = 80;", "was deleted"), ("string replay = 8;", "changed type")],
)
def test_a_breaking_change_is_caught(tmp_path, new, complaint):
    assert complaint in complaints(*BREAKING, cwd=edited(tmp_path, "bool replay = 8;", new))


def test_a_new_field_breaks_nothing(tmp_path):
    assert complaints(*BREAKING, cwd=edited(tmp_path, "bool replay = 8;", "bool replay = 8; bool novel = 80;")) == ""
