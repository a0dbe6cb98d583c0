"""What the three commands share: --version, and errors that end in one line and a non-zero exit status."""

import functools
import gc
import importlib
import io
import json
import sys
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import typer

from playcall.errors import BadInput, PlaycallError
from playcall.formats.stores import local_path
from playcall.formats.text import printable

_EXTRAS = {
    "server": (
        "onnxruntime", "grpc_health", "grpc_reflection", "grpc_status", "picows", "prometheus_client", "psutil",
        "uvloop",
    ),
    "games": ("gymnasium", "ale_py", "imageio", "PIL", "pygame", "pettingzoo", "dateutil"),
    "trainer": ("torch", "onnx", "onnxscript", "yaml", "tensorboard", "matplotlib", "optuna"),
}  # fmt: skip


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version  # Slow to import, and every start would pay for it.

        print(f"Playcall {version('playcall')}")
        raise typer.Exit


VersionFlag = Annotated[
    bool,
    # Without the last setting, the server would take a PLAYCALL_VERSION in its environment for this flag.
    typer.Option(
        "--version", callback=_print_version, is_eager=True, help="Print the version.", allow_from_autoenv=False
    ),
]


AllowImport = Annotated[
    list[str] | None,
    typer.Option(metavar="MODULE", help="Allow importing the policy's environment from this module. Repeatable."),
]


def version_option(version: VersionFlag = False) -> None:
    """The `callback` of a typer app that has subcommands."""


def run_command(module: str, extras: str = "") -> None:
    """Runs the typer `app` of `module`. If a package is missing, the error names `extras`, or else its own extra."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks must not fail a command.
        sys.stdout.reconfigure(errors="backslashreplace")
    # A command's user has no use for the line of code that warned.
    warnings.formatwarning = lambda message, *_, **__: printable(f"warning: {message}") + "\n"
    try:
        app = _import_for_good(module).app
        for command in app.registered_commands:
            command.callback = _refusing_urls(command.callback)
        app()
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        extra = next((extra for extra, packages in _EXTRAS.items() if package in packages), None)
        if extra is None:
            raise
        sys.exit(f'error: {package} is not installed; in a clone of Playcall, run: pip install ".[{extras or extra}]"')
    except (PlaycallError, OSError) as error:
        # Only a traceback of the user's own code takes more than one line.
        line, *traceback = f"error: {error}".partition("\nTraceback (most recent call last):")
        sys.exit(printable(line) + "".join(traceback))


def _import_for_good(module: str) -> ModuleType:
    """The garbage collector would visit all of torch many times: as it loads, during an export, and at the exit."""
    gc.disable()
    try:
        return importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()


def _refusing_urls(command: Callable[..., Any]) -> Callable[..., Any]:
    """In every flag and argument that takes a path."""

    @functools.wraps(command)
    def run(**arguments: Any) -> Any:
        for name, value in arguments.items():
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, Path):
                    local_path(f'the argument "{name.replace("_", "-")}"', each)
        return command(**arguments)

    return run


def json_or_text(text: str) -> Any:
    """The value of a KEY=VALUE flag."""
    try:
        return json.loads(text)
    except ValueError:
        return {"True": True, "False": False}.get(text, text)


def game_options(flags: Iterable[str]) -> dict[str, Any]:
    options = {}
    for flag in flags:
        key, equals, value = flag.partition("=")
        if not (key and equals):
            raise BadInput(f'--game-option takes KEY=VALUE, not "{flag}"')
        options[key] = json_or_text(value)
    return options
