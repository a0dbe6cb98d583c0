import shutil
from pathlib import Path

import psutil
import pytest

from tests.support.godot import godot


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of the game, which the first test to play it has to import."""
    root = tmp_path_factory.mktemp("godot rl")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GODOT", godot())
        patch.setenv("XDG_STATE_HOME", str(root / "state"))
        patch.delenv("DISPLAY", raising=False)
        patch.delenv("WAYLAND_DISPLAY", raising=False)
        yield shutil.copytree(Path(__file__).with_name("game"), root / "corridors")


@pytest.fixture(autouse=True)
def no_game_is_left(project):
    yield
    running = [" ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"])]
    assert not [command for command in running if f"--path {project}" in command]
