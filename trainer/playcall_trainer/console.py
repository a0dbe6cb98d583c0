"""Where the trainer talks to its user. Standard output is left for results."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

from playcall.formats.text import printable

console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)


def say(line: str) -> None:
    console.print(printable(line))


def warn(message: str) -> None:
    """A line on the console, or a Python warning for a library call that was asked not to print."""
    if console.quiet:
        warnings.warn(message, stacklevel=2)
    else:
        say(f"warning: {message}")


@contextmanager
def printing(enabled: bool) -> Iterator[None]:
    was_quiet, console.quiet = console.quiet, not enabled
    try:
        yield
    finally:
        console.quiet = was_quiet
