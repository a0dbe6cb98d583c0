"""Runs other people's programs: to their end, or as servers."""

import subprocess
import time
import urllib.request
from contextlib import contextmanager

from tests.support.tools import tool


def run(name, *arguments, check=True, **options):
    result = subprocess.run([tool(name), *map(str, arguments)], capture_output=True, text=True, **options)
    assert result.returncode == 0 or not check, result.stdout + result.stderr
    return result


@contextmanager
def serving(command, log, is_ready, env=None):
    """The process, once it is ready."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=env)
    try:
        deadline = time.monotonic() + 120
        while not is_ready():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-4000:]
            time.sleep(0.1)
        yield process
    finally:
        process.kill()
        process.wait()


def answers(url):
    try:
        with urllib.request.urlopen(url):
            return True
    except OSError:
        return False
