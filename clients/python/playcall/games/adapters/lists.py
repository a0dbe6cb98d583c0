"""Reads Gymnasium's `Sequence` as a list of entities: rows that are padded to a fixed number, beside their count."""

from collections.abc import Iterator, Mapping
from typing import Any

from gymnasium import spaces
from gymnasium.vector.utils import iterate

from playcall.errors import BadInput
from playcall.formats.members import join
from playcall.formats.spec import GameSpec

LISTS_UP_TO = "lists_up_to"
"""The environment option that gives the most rows of every list, or of each by its name. A `Sequence` states none."""
DEFAULT_UP_TO = 32


def most_rows(game: GameSpec, observations: spaces.Space[Any]) -> dict[str, int]:
    """For each `Sequence` among the observations, by its member's name."""
    option = game.options.get(LISTS_UP_TO, DEFAULT_UP_TO)
    limits = option.values() if isinstance(option, Mapping) else [option]
    if not all(type(limit) is int and limit > 0 for limit in limits):
        raise BadInput(f'the option "{LISTS_UP_TO}" takes a number of rows, or one for each list, not {option!r}')
    names = list(_sequences_in(observations, ""))
    if not isinstance(option, Mapping):
        return dict.fromkeys(names, option)
    if names and (unknown := option.keys() - set(names)):
        raise BadInput(f'the option "{LISTS_UP_TO}" names "{min(unknown)}", but the lists are {names}')
    return {name: option.get(name, DEFAULT_UP_TO) for name in names}


def row_space(sequence: spaces.Sequence, name: str) -> spaces.Space[Any]:
    """An entity that is not a single array, such as a `Dict`, is flattened into one as Gymnasium does it."""
    entity = sequence.feature_space
    if _is_one_array(entity):
        return entity
    if not entity.is_np_flattenable:
        raise BadInput(f'the entities of the list "{name}" are {entity}, which has no fixed size')
    return spaces.flatten_space(entity)


def rows_of(sequence: spaces.Sequence, given: Any) -> list[Any]:
    """Each entity of one observation, as a value of `row_space`."""
    entity = sequence.feature_space
    if _is_one_array(entity):
        return list(given)
    entities = iterate(sequence.stacked_feature_space, given) if sequence.stack else given
    return [spaces.flatten(entity, each) for each in entities]


def _is_one_array(space: spaces.Space[Any]) -> bool:
    return isinstance(space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary)


def _sequences_in(space: spaces.Space[Any], name: str) -> Iterator[str]:
    if isinstance(space, spaces.Sequence):
        yield name
    elif isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from _sequences_in(part, join(name, str(key)))
