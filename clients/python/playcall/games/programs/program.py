"""One running program, as its owner sees it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from playcall.errors import BadInput

Command = str | Sequence[str | os.PathLike[str]]
"""Text is a command line for the shell. A sequence is a program and its arguments, which no shell reads."""

_KEEPER = Path(__file__).with_name("keeper.py")
_LINES_KEPT = 20
_LONGEST_LINE = 1000
_OUTPUT_SECONDS = 2.0
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


class Program:
    """A program that cannot outlive this process, even if this one is killed. Nor can the programs that it starts.

    program = Program(["godot", "--headless"], {"PLAYCALL_SEED": "7"})   # it starts at once
    if not program.running:
        print(program.ending, program.last_output)                       # "exited with status 1", and why
    program.close()                                                      # ends it, and waits until it has ended
    """

    def __init__(self, command: Command, variables: Mapping[str, str] | None = None) -> None:
        """`variables` are added to this process's environment."""
        self._lines: deque[str] = deque(maxlen=_LINES_KEPT)
        self._report = ""
        # In a session of its own, the program does not get the terminal's Ctrl-C while its owner still needs it.
        self._keeper = subprocess.Popen(
            [sys.executable, "-I", "-S", _KEEPER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            env=os.environ | dict(variables or {}),
            start_new_session=True,
        )
        assert self._keeper.stdin
        self._lifeline = self._keeper.stdin
        # As an argument, the command would make the keeper look like a second copy in a list of processes.
        words = command if isinstance(command, str) else [os.fspath(word) for word in command]
        request = {"command": words, "owner": os.getpid()}
        self._lifeline.write(json.dumps(request).encode() + b"\n")
        self._reader = threading.Thread(target=self._read_output, name="playcall-output", daemon=True)
        self._watcher = threading.Thread(target=self._await_end, name="playcall-program", daemon=True)
        self._reader.start()
        self._watcher.start()

    @property
    def pid(self) -> int:
        """Of the keeper, from which all of the program's processes descend."""
        return self._keeper.pid

    @property
    def running(self) -> bool:
        return self._watcher.is_alive()

    @property
    def succeeded(self) -> bool:
        return self._report == "0"

    @property
    def ending(self) -> str:
        """Words to follow the program's name, once it is no longer `running`."""
        try:
            status = int(self._report)
        except ValueError:
            return f"could not be started: {self._report}" if self._report else "was killed"
        # A shell reports a signal that killed its command as 128 more than the signal's number.
        number = -status if status < 0 else status - 128
        killed_by = next((each.name for each in signal.Signals if each == number), None)
        return f"was killed by {killed_by}" if killed_by else f"exited with status {status}"

    @property
    def last_output(self) -> list[str]:
        """The last lines of its standard output and standard error together. They may hold control characters."""
        return list(self._lines.copy())

    def stop(self) -> None:
        """Asks it to end, and does not wait. It is killed if it takes more than two seconds."""
        with suppress(OSError, ValueError):
            self._lifeline.write(b"\n")
        self._lifeline.close()

    def close(self) -> None:
        self.stop()
        self._watcher.join()

    def _read_output(self) -> None:
        assert self._keeper.stdout
        with open(self._keeper.stdout.fileno(), "rb", closefd=False) as output, self._keeper.stdout:
            while line := output.readline(_LONGEST_LINE):
                if text := _COLOUR_CODE.sub("", line.decode(errors="replace")).rstrip():
                    self._lines.append(text)

    def _await_end(self) -> None:
        assert self._keeper.stderr
        with self._keeper.stderr as report:
            self._report = report.read().decode(errors="replace").strip()
        if sys.platform != "win32":
            # The keeper may itself have been killed. Until it is waited for, no other process can take its id.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._keeper.pid, signal.SIGKILL)
        self._keeper.wait()
        self._reader.join(_OUTPUT_SECONDS)


def stop_all(programs: Iterable[Program]) -> None:
    """Closes them all at once, so that slow ones do not add up."""
    programs = list(programs)
    for program in programs:
        program.stop()
    for program in programs:
        program.close()


def require_runnable(flag: str, command: Command) -> None:
    """Refuses a command that plainly names no program. Any other mistake shows when the command runs."""
    if not isinstance(command, Sequence) or not all(isinstance(word, str | os.PathLike) for word in command):
        raise BadInput(f"{flag} takes a command line, or a list of a program and its arguments, not {command!r}")
    words = command.split() if isinstance(command, str) else [os.fspath(word) for word in command]
    if not words:
        raise BadInput(f"{flag} takes the command that starts the game, but it is empty")
    if not (shutil.which(words[0]) or (isinstance(command, str) and _shell_may_know(words[0]))):
        cause = "is not an executable file" if Path(words[0]).exists() else "was not found"
        local = f'; write "./{words[0]}" for the file in this folder' if shutil.which(f"./{words[0]}") else ""
        raise BadInput(f'{flag} cannot start "{words[0]}", which {"is not on the PATH" if local else cause}{local}')


def _shell_may_know(word: str) -> bool:
    """It may be a quoted path, a variable, or one of the shell's own commands."""
    if sys.platform == "win32" or not re.fullmatch(r"[\w./-]+", word):
        return True
    asked = ["/bin/sh", "-c", 'command -v -- "$1"', "sh", word]
    return "/" not in word and subprocess.run(asked, capture_output=True, check=False).returncode == 0
