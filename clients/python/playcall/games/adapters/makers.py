"""Checks that a function makes a PettingZoo environment, without calling it.

An environment's id names the function, and its options are the arguments. Without this check, a recipe could call any
function with any arguments.
"""

import inspect
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

from playcall.errors import BadInput

_USUAL_NAMES = ("env", "parallel_env", "raw_env")


def require_maker(maker: Any, name: str, bases: tuple[type, ...]) -> None:
    """Accepts a subclass of `bases`, a function that refers to one, or a function with one of the usual names."""
    if not ((name in _USUAL_NAMES and inspect.isfunction(maker)) or _leads_to_a_game(maker, bases)):
        raise BadInput(
            f'"{name}" is not known to make a PettingZoo game, so it was not called; name the class of the game, '
            "or a function that is annotated to return an AECEnv or a ParallelEnv"
        )


def _leads_to_a_game(maker: Any, bases: tuple[type, ...]) -> bool:
    waiting, seen = deque([maker]), set()
    while waiting:
        each = waiting.popleft()
        if isinstance(each, type) and issubclass(each, bases):
            return True
        if isinstance(each, partial):
            waiting.append(each.func)
        elif inspect.ismethod(each):
            waiting += each.__self__, each.__func__
        elif inspect.isfunction(each) and each not in seen:
            seen.add(each)
            returns = inspect.signature(each).return_annotation
            # An annotation may be text, a union or a generic, and each of those spells the class out.
            if any(base.__name__ in str(returns) for base in bases):
                return True
            if returns not in (None, "None"):
                waiting += returns, *_referred_to(each)
    return False


def _referred_to(function: Any) -> Iterator[Any]:
    """Yields the globals and nonlocals that a function uses, including those that it reaches as `module.name`."""
    variables = inspect.getclosurevars(function)
    waiting, modules = [*variables.globals.values(), *variables.nonlocals.values()], set()
    while waiting:
        yield (value := waiting.pop())
        if inspect.ismodule(value) and value not in modules:
            modules.add(value)
            waiting += (vars(value).get(name) for name in function.__code__.co_names)
