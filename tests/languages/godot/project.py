"""A copy of clients/godot in an ignored folder, with the tests' scripts beside the add-on."""

import shutil
from functools import cache
from pathlib import Path

from tests.languages.builds import ROOT
from tests.support.godot import import_project

HERE = Path(__file__).parent
SOURCE = ROOT / "clients/godot"
BUILD = HERE / "build"


@cache
def project():
    """Godot's own cache is kept, which shortens the next import."""
    for folder in ("addons", "example"):
        shutil.rmtree(BUILD / folder, ignore_errors=True)
    shutil.copytree(SOURCE, BUILD, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".godot", "runs"))
    for script in HERE.glob("*.gd"):
        shutil.copy(script, BUILD)
    import_project(BUILD)
    return BUILD
