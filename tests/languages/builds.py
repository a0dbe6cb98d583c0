"""What every language's build uses. Builds go into ignored folders, where a second run finds most of the work done."""

import os
import subprocess
from importlib import import_module
from pathlib import Path
from types import ModuleType

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def run(*command: str | Path, cwd: Path = ROOT, env: dict[str, str] | None = None) -> str:
    """The output of a program that must succeed."""
    done = subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def programs(language: str) -> ModuleType:
    return import_module(f"tests.languages.{language}.programs")


def clients() -> list[tuple[str, str]]:
    """Every language, with each of its transports."""
    languages = sorted(path.parent.name for path in HERE.glob("*/programs.py"))
    return [(name, transport) for name in languages for transport in getattr(programs(name), "TRANSPORTS", ())]
