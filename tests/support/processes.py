"""Runs programs: Python to its end, or any program as a server."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager


def python(*arguments, status=0, env=None, **options):
    """A finished process, which must have ended with this status. `env` adds to this process's variables."""
    command, env = [sys.executable, *map(str, arguments)], os.environ | (env or {})
    done = subprocess.run(command, env=env, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@contextmanager
def serving(command, log, is_ready, **options):
    """The process, once it is ready."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + 120
        while not is_ready():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-4000:]
            time.sleep(0.1)
        yield process
    finally:
        process.kill()
        process.wait()
