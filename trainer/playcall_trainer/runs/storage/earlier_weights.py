"""Checks that a run is resumed with its checkpoint's spaces, since its optimiser and replay buffer fit no others."""

from dataclasses import replace

from playcall.errors import BadInput
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space

_HINT = '; after a patch of the game, begin a new run with "start_from"'


def in_the_order_of(earlier: PolicySpec, spaces: PolicySpec) -> PolicySpec:
    """The same spaces, with their members in the order that the earlier weights read and write them.

    Games send and receive members by name, so the order matters only to the network and to an action mask.
    """
    ordered = replace(
        spaces,
        observations=_matched("observation", earlier.observations, spaces.observations),
        actions=_matched("action", earlier.actions, spaces.actions),
    )
    before, now = ([space.name for space in spec.actions if space.discrete] for spec in (ordered, spaces))
    if before != now and any(space.name == ACTION_MASK for space in spaces.observations):
        raise BadInput(
            f'the checkpoint reads "{ACTION_MASK}" in the order {before}, but this run has its actions in the order '
            f"{now}; list them in the checkpoint's order"
        )
    return ordered


def _matched(kind: str, earlier: tuple[Space, ...], spaces: tuple[Space, ...]) -> tuple[Space, ...]:
    # A single member cannot be mistaken for another, whatever its name.
    by_name = {earlier[0].name: spaces[0]} if len(earlier) == len(spaces) == 1 else {s.name: s for s in spaces}
    names = [space.name for space in earlier]
    if set(names) != by_name.keys():
        raise BadInput(f"the checkpoint's {kind} has the members {names}, but this run's has {list(by_name)}{_HINT}")
    for was in earlier:
        if _layout(was) != _layout(now := by_name[was.name]):
            member = f'{kind} "{was.name}"' if was.name else kind
            raise BadInput(f"the checkpoint's {member} {_layout(was)}, but this run's {_layout(now)}{_HINT}")
    return tuple(by_name[name] for name in names)


def _layout(space: Space) -> str:
    return f"has {list(space.choices)} choices" if space.discrete else f"has the shape {list(space.shape)}"
