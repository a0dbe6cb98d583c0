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


def driver(language: str, transport: str, policies: Path) -> list[str | Path]:
    """The command of a language's driver. One for local policies may have them compiled into it."""
    module = programs(language)
    command: list[str | Path] = module.local_driver(local_files(policies)) if transport == "local" else module.driver()
    return command


def local_files(policies: Path) -> dict[str, Path]:
    """Those of the tests' policies that a local group runs, by name."""
    files = {name: policies / f"{name}.onnx" for name in ("adder", "chooser", "recurrent", "scout")}
    return files | {"miner": policies / "miner/2.onnx"}


def clients() -> list[tuple[str, str]]:
    """Every language, with each of its transports. The transport "local" runs the policy inside the driver."""
    languages = sorted(path.parent.name for path in HERE.glob("*/programs.py"))
    return [(name, transport) for name in languages for transport in getattr(programs(name), "TRANSPORTS", ())]
