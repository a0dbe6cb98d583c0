"""The small process between a program and its owner. It outlives an owner that is killed, and then ends the program.

It runs as a script, on the standard library alone:

    standard input    a line of JSON with the command. Anything more, or its end, means that the program must stop
    standard output   whatever the program prints
    standard error    the program's exit status, or why it could not be started
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_GRACE_SECONDS = 2.0
_POLL_SECONDS = 0.05
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def main() -> None:
    request, must_stop = json.loads(sys.stdin.buffer.readline()), threading.Event()
    command, linux = request["command"], sys.platform == "linux"
    signal.signal(signal.SIGTERM, lambda *_: must_stop.set())
    if linux:
        # The program's orphans become this process's children, even those that left its process group.
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    try:
        program = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            preexec_fn=(lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)) if linux else None,
        )
    except (OSError, ValueError) as error:
        _report(str(error))
        return
    threading.Thread(target=_await_owner, args=(must_stop,), daemon=True).start()
    while program.poll() is None and not must_stop.wait(_POLL_SECONDS):
        # A fork of the owner would hold the pipe open after the owner's death.
        if sys.platform != "win32" and os.getppid() != request["owner"]:
            break
    if program.returncode is not None:
        _report(str(program.returncode))
    _end_all(program)


def _await_owner(must_stop: threading.Event) -> None:
    os.read(0, 1)
    must_stop.set()


def _end_all(program: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(program.pid)], capture_output=True, check=False)
        os._exit(0)
    os.killpg(0, signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_SECONDS
    while _has_children() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    while sys.platform == "linux" and _has_children():
        for child in _children():
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)
        time.sleep(_POLL_SECONDS)
        if time.monotonic() > deadline + _GRACE_SECONDS:
            break  # One that runs as another user cannot be killed.
    os.killpg(0, signal.SIGKILL)


def _has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _children() -> list[int]:
    children = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            # The parent's id is the second field after the name, which is in brackets and may hold any byte.
            if int(status.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(status.parent.name))
    return children


def _report(ending: str) -> None:
    with suppress(OSError):  # The owner may be gone.
        os.write(2, ending.encode(errors="replace"))


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


if __name__ == "__main__":
    main()
