"""Runs other people's programs, and asks whether they answer."""

import subprocess
import urllib.request

from tests.support.tools import tool


def run(name, *arguments, check=True, **options):
    result = subprocess.run([tool(name), *map(str, arguments)], capture_output=True, text=True, **options)
    assert result.returncode == 0 or not check, result.stdout + result.stderr
    return result


def answers(url):
    try:
        with urllib.request.urlopen(url):
            return True
    except OSError:
        return False
