"""Matches a foreign graph's tensors to the members of a game's space, or names members where there is no game."""

import re
from collections.abc import Callable, Mapping, Sequence

from playcall.errors import BadInput
from playcall.formats.spec import Space
from playcall_trainer.importing.model import Port


def name_members(ports: Sequence[Port], keys: Mapping[str, str], flag: str, *, alone: bool) -> dict[Port, str]:
    """A tensor that is `alone` is the whole space, which has the empty name."""
    named = {port: keys.get(port.name) or ("" if alone else port.name) for port in ports}
    for port, key in named.items():
        if key and not re.fullmatch(r"(?!\d+$)[\w-]+", key):
            raise BadInput(f'"{key}" cannot be a key; give {port} a word with {flag} {port.name}=KEY')
    return named


def match_members(
    ports: Sequence[Port],
    keys: Mapping[str, str],
    flag: str,
    spaces: Sequence[Space],
    fits: Callable[[Port, Space], bool],
) -> dict[Port, Space]:
    """By key, then by name, then by a shape that only one pair has. Never by position."""
    free = {space.name: space for space in spaces}
    matched = {}
    for port in ports:
        if key := keys.get(port.name):
            if key not in free:
                raise BadInput(f'{flag} {port.name}={key}: the game has no member "{key}" left, only {list(free)}')
            matched[port] = free.pop(key)
    for port in ports:
        if port not in matched and (name := re.sub(r"^(obs|observations?|actions?)[._]", "", port.name)) in free:
            matched[port] = free.pop(name)
    rest = [port for port in ports if port not in matched]
    for port in rest:
        fitting = [space for space in free.values() if fits(port, space)]
        if len(fitting) > 1 or any(fits(other, space) for space in fitting for other in rest if other != port):
            names = [space.name for space in fitting]
            raise BadInput(f"{port} cannot be matched by its shape to one of {names}; pass {flag} {port.name}=KEY")
        if fitting:
            matched[port] = fitting[0]
    for port in ports:
        if port not in matched or not fits(port, matched[port]):
            raise BadInput(f"{port} does not fit the game, which has {', '.join(map(outline, spaces))}")
    return {port: matched[port] for port in ports}


def outline(space: Space) -> str:
    name = f'"{space.name}" ' if space.name else ""
    choices = f" of {' + '.join(map(str, space.choices))} choices" if space.discrete else ""
    return f"{name}{space.dtype} {list(space.shape)}{choices}"


def squeezed(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(size for size in shape if size != 1)
