"""Imports the classes that a recipe or a policy's game names as `module:Class`."""

import importlib
import inspect
import json
import shlex
import sys
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from playcall.errors import BadInput

PETTINGZOO = "pettingzoo:"
ENVPOOL = "envpool:"
GODOT = "godot:"


def is_multi_agent(game_id: str) -> bool:
    return game_id.startswith(PETTINGZOO)


def is_godot(game_id: str) -> bool:
    return game_id.startswith(GODOT)


def search_working_directory() -> None:
    """Last on the import path, so that a stray file there cannot replace an installed package."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)


def import_named(module: str) -> ModuleType:
    """Imports a module that a recipe or a file names."""
    if module.endswith(".__main__"):
        raise BadInput(f'"{module}" is a program, which importing it would run; name a module that only defines things')
    search_working_directory()
    return importlib.import_module(module)


def require_allowed(names: Iterable[str], allowed: Collection[str], source: str) -> None:
    """Refuses any `module:name` unless it, its module or its package is allowed. `source` is what named it."""
    unlisted = (name for name in names if ":" in name and name not in allowed and not name.startswith(ENVPOOL))
    modules = dict.fromkeys(name.removeprefix(PETTINGZOO).partition(":")[0] for name in unlisted)
    refused = [module for module in modules if not any(f"{module}.".startswith(f"{each}.") for each in allowed)]
    if refused:
        flags = " ".join(f"--allow-import {json.dumps(module)}" for module in refused)
        raise BadInput(f"{source} would import a module of its own choosing; if you trust it, pass {flags}")


def require_named(game_id: str, allowed: Collection[str], source: str) -> None:
    """Refuses a Godot game that only `source` names. Allowing a module allows no path."""
    if is_godot(game_id) and game_id not in allowed:
        flag = f"--game {shlex.quote(game_id)}"
        raise BadInput(f"{source} would start a program of its own choosing; if you trust it, pass {flag}")


def find_class(name: str, key: str, base: type | tuple[type, ...]) -> Any:
    """`key` is where the recipe names it. An error that the module itself raises keeps its traceback."""
    module, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), attribute)):
        raise BadInput(f'"{key}" takes a class as module:Class, not {name!r}')
    try:
        found = getattr(import_named(module), attribute, None)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise BadInput(f'"{key}": there is no module "{module}", installed or in the working directory') from None
    if found is None:
        raise BadInput(f'"{key}": the module "{module}" has no "{attribute}"')
    if not (isinstance(found, type) and issubclass(found, base)):
        bases = " or ".join(each.__name__ for each in (base if isinstance(base, tuple) else [base]))
        raise BadInput(f'"{key}": {name} is not a subclass of {bases}')
    if inspect.isabstract(found):
        missing = sorted(found.__abstractmethods__)  # type: ignore[attr-defined]
        raise BadInput(f'"{key}": {name} does not define {" or ".join(missing)}')
    return found


def construct(
    name: str, key: str, base: type | tuple[type, ...], first: Mapping[str, Any], options: Mapping[str, Any]
) -> Any:
    """An instance of the class. The values of `first` are passed by position, and its keys describe them."""
    found = find_class(name, key, base)
    try:
        inspect.signature(found).bind(*first.values(), **options)
    except TypeError as error:
        arguments = ", ".join([*first, *(f"{option}=..." for option in options)])
        raise BadInput(f'"{key}": {name} cannot be called with ({arguments}): {error}') from None
    return found(*first.values(), **options)
