"""Turns `godot:PATH` and its options into the command that runs the game."""

import math
import os
import re
import shutil
import sys
import time
from contextlib import closing
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Self

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.formats.text import printable
from playcall.games.adapters.failures import GameFailed
from playcall.games.adapters.user_code import GODOT
from playcall.games.programs import Program

EDITOR = f"{GODOT}editor"
POLL_SECONDS = 0.05
_IMPORT_SECONDS = 1800


@dataclass(frozen=True)
class Launch:
    """The game's id and options. A policy file may hold the options, so none of them can name a program."""

    id: str
    scene: str | None = None
    action_repeat: int | None = None
    speedup: int | None = None
    window: bool = False
    timeout: float = 60
    port: int = 11008
    """Where the editor's game connects. A game that Playcall starts is given a free port."""
    max_episode_steps: int | None = None

    @classmethod
    def of(cls, game: GameSpec) -> Self:
        if game.wrappers:
            raise BadInput('a Godot game takes no "game.wrappers"')
        editor = game.id == EDITOR
        unknown = ("id", "scene", "action_repeat", "speedup", "window") if editor else ("id", "port")
        known = [field.name for field in fields(cls) if field.name not in unknown]
        for name, value in game.options.items():
            if name not in known:
                raise BadInput(f'game "{game.id}" has no option "{name}"; it has {", ".join(known)}')
            if expected := _expected(name, value):
                raise BadInput(f'the option "{name}" takes {expected}, not {value!r}')
        # A person has to press Play, and may then stop at a breakpoint.
        return replace(cls(game.id, timeout=600) if editor else cls(game.id), **game.options)

    def command(self, port: int, seed: int, *, pictures: bool) -> list[str]:
        command = self._program() + ([self.scene] if self.scene else [])
        if not self.window:
            # A fixed frame rate frees the game from the clock. Headless Godot draws nothing, not even for a camera.
            drawn = pictures and has_display()
            command += ["--fixed-fps", "60", "--audio-driver", "Dummy", "--disable-vsync" if drawn else "--headless"]
        command += [f"--port={port}", f"--env_seed={seed % 2**31}", f"--speedup={self.speedup or 1}"]
        return command + ([f"--action_repeat={self.action_repeat}"] if self.action_repeat else [])

    def prepare(self) -> str | None:
        """Imports a project if it needs that. Returns the name of a model that Godot could not import, if any."""
        if self.id == EDITOR or not (project := self._project):
            return None
        unfinished = project / ".godot/playcall_importing"
        if (project / ".godot/global_script_class_cache.cfg").exists() and not unfinished.exists():
            return None
        command = [_engine(), "--headless", "--path", str(project), "--import"]
        print(printable(f"Importing {project}"), file=sys.stderr)
        unfinished.parent.mkdir(exist_ok=True)
        unfinished.touch()
        deadline = time.monotonic() + _IMPORT_SECONDS
        with closing(Program(command)) as program:
            while program.running and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
            if not program.succeeded:
                ending = f"took over {_IMPORT_SECONDS} s" if program.running else program.ending
                raise failure(f'game "{self.id}" was not imported, as Godot {ending}', program)
        if not (missing := _left_for_blender(project)):
            unfinished.unlink(missing_ok=True)
        return missing

    @property
    def _path(self) -> Path:
        if not (given := self.id.removeprefix(GODOT)):
            raise BadInput(f'"{GODOT}" needs a project\'s folder or an exported game after it, or else "editor"')
        return Path(given).expanduser().absolute()

    @property
    def _project(self) -> Path | None:
        folder = self._path.parent if self._path.name == "project.godot" else self._path
        return folder if (folder / "project.godot").is_file() else None

    def _program(self) -> list[str]:
        if self._project:
            return [_engine(), "--path", str(self._project)]
        path = next(self._path.glob("Contents/MacOS/*"), self._path)
        if path.is_file() and os.access(path, os.X_OK):
            return [str(path)]
        cause = "has no project.godot" if path.is_dir() else "is not executable" if path.exists() else "does not exist"
        raise BadInput(f'game "{self.id}" must be a project\'s folder or an exported game, but {path} {cause}')


def failure(what: str, program: Program | None) -> GameFailed:
    """Ends the program, so that all of its output has been read."""
    if program is None:
        return GameFailed(what)
    program.close()
    output = [f"    {printable(line.expandtabs(4))}" for line in program.last_output]
    return GameFailed("\n".join([f"{what}. {'Its last output:' if output else 'It printed nothing'}", *output]))


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _left_for_blender(project: Path) -> str | None:
    """Without Blender, Godot gives up on every asset and still succeeds. The game may then run without its floor."""
    if not any(project.rglob("*.blend")):
        return None
    imported = {file.name.rpartition("-")[0] for file in project.glob(".godot/imported/*") if file.suffix != ".md5"}
    for scene in project.rglob("*.tscn"):
        for used in re.findall(
            r'path="res://([^"]+\.(?:blend|glb|gltf|obj|fbx))"', scene.read_text("utf-8", "replace")
        ):
            if (project / used).is_file() and Path(used).name not in imported:
                return str(used)
    return None


def _engine() -> str:
    named = os.environ.get("GODOT")
    if found := shutil.which(named or "godot"):
        return found
    cause = f'$GODOT is "{named}", which is not a program' if named else "`godot` is not on the PATH"
    raise BadInput(f"a project needs Godot 4 to run it, but {cause}; set GODOT to the engine's path")


def _expected(name: str, value: object) -> str | None:
    """What the option takes, if this value is not that."""
    if name == "scene":
        inside = isinstance(value, str) and value.startswith("res://") and ".." not in value
        return None if inside else 'a path in the project, such as "res://train.tscn"'
    if name == "window":
        return None if isinstance(value, bool) else "true or false"
    number = value if isinstance(value, int | float) and not isinstance(value, bool) else math.nan
    if name == "timeout":
        return None if 0 < number <= 1e6 else "a positive number of seconds"
    most = 65535 if name == "port" else 10**9
    return None if isinstance(number, int) and 1 <= number <= most else f"a whole number from 1 to {most:,}"
