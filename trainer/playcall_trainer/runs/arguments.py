"""Errors name the command's flags. For a caller in Python, this names the arguments that stand for them."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from playcall.errors import PlaycallError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# The first two alternatives pass over a user's own text, and over commands that are to be typed.
_FLAG = re.compile(r""""[^"]*"|`[^`]*`|(?<![^\s(])--([a-z]+(?:-[a-z]+)*)(?![\w/-])""")
_RENAMED = {"from": "episodes"}
_from_command: ContextVar[bool] = ContextVar("from_command", default=False)


@contextmanager
def naming_flags() -> Iterator[None]:
    """Within this, errors keep their flags."""
    token = _from_command.set(True)
    try:
        yield
    finally:
        _from_command.reset(token)


def naming_arguments(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    parameters = inspect.signature(function).parameters

    def as_argument(found: re.Match[str]) -> str:
        name = _RENAMED.get(found[1], found[1] or "").replace("-", "_")
        if name not in parameters:
            return found[0]
        return f"`{name}=True`" if parameters[name].default is False else f"`{name}`"

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except PlaycallError as error:
            if not _from_command.get():
                line, newline, rest = str(error).partition("\n")
                error.args = (_FLAG.sub(as_argument, line) + newline + rest,)
            raise

    return call
