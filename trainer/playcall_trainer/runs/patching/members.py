"""Matches the members of an earlier policy's spaces with those of a patched game, and says what has changed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from playcall.formats.spec import ACTION_MASK, PolicySpec, Space, has_mask, without_counts

_BESIDE_A_MASK = "observation"
"""The name that a bare array takes once its game has a mask."""


@dataclass(frozen=True)
class Members:
    """The observations or the actions, before and after a patch. Masks and the counts of lists are left out."""

    role: str
    before: tuple[Space, ...]
    after: tuple[Space, ...]

    @classmethod
    def of(cls, earlier: PolicySpec, spec: PolicySpec) -> tuple["Members", "Members"]:
        before, after = (
            tuple(space for space in without_counts(each.observations) if space.name != ACTION_MASK)
            for each in (earlier, spec)
        )
        return cls("observation", before, after), cls("action", earlier.actions, spec.actions)

    @property
    def names(self) -> dict[str, str]:
        """From the earlier name of each member that is kept, to its present one."""
        return {was.name: now.name for was, now in self.pairs}

    @property
    def pairs(self) -> list[tuple[Space, Space]]:
        before, after = self.before, self.after
        if len(before) == len(after) == 1:
            # A single member cannot be mistaken for another, whatever its name.
            found = [(before[0], after[0])]
        elif before[0].name == "":
            found = [(before[0], now) for now in _standing_for(before[0], after)]
        elif after[0].name == "":
            found = [(was, after[0]) for was in _standing_for(after[0], before)]
        else:
            by_name = {space.name: space for space in after}
            found = [(was, by_name[was.name]) for was in before if was.name in by_name]
        return [(was, now) for was, now in found if _kind(was) == _kind(now)]

    def changes(self) -> Iterator[tuple[str, str]]:
        """Each member, under one of the headings Kept, Resized, New and Removed."""
        earlier = {now.name: was for was, now in self.pairs}
        for now in self.after:
            if (was := earlier.get(now.name)) is None or (was.critic_only and not now.critic_only):
                yield "New", self._label(now)
            elif now.critic_only and not was.critic_only:
                yield "Removed", f"{self._label(was)}, except from the critic"
            elif _size(was) == _size(now):
                yield "Kept", self._label(now)
            else:
                yield "Resized", f"{self._label(now)} from {_size(was)} to {_size(now)}"
        kept = self.names
        yield from (("Removed", self._label(was)) for was in self.before if was.name not in kept)

    def _label(self, space: Space) -> str:
        return f'{self.role} "{space.name}"' if space.name else f"the {self.role}"


def in_the_earlier_order(earlier: PolicySpec, spaces: PolicySpec) -> PolicySpec:
    """The same spaces, with the members that are kept first, so that a user's own classes find them where they were.

    Games send and receive members by name. Only a mask depends on the order, so under one the actions keep theirs.
    """

    def ordered(members: tuple[Space, ...], matched: Members) -> tuple[Space, ...]:
        places = {name: place for place, name in enumerate(matched.names.values())}
        places |= {space.count: places[space.name] for space in members if space.count and space.name in places}
        return tuple(sorted(members, key=lambda space: places.get(space.name, len(members))))

    observations, actions = Members.of(earlier, spaces)
    return replace(
        spaces,
        observations=ordered(spaces.observations, observations),
        actions=spaces.actions if has_mask(spaces.observations) else ordered(spaces.actions, actions),
    )


def _standing_for(bare: Space, members: tuple[Space, ...]) -> list[Space]:
    """A bare array has no name to go by, so it is the only member that could be it, if there is just one."""
    alike = [space for space in members if _kind(space) == _kind(bare) and not space.critic_only]
    named = [space for space in alike if space.name == _BESIDE_A_MASK]
    same = [space for space in alike if _size(space) == _size(bare)]
    return next((each for each in (named, same, alike) if len(each) == 1), [])


def _kind(space: Space) -> tuple[bool, bool, int]:
    """What a member must keep in order to be the same one. A single number may become the first of several."""
    return space.discrete, bool(space.count), max(len(space.shape) - bool(space.count), 1)


def _size(space: Space) -> str:
    if space.discrete and not space.count and space.size <= 8:
        return f"{list(space.choices) if space.shape else space.choices[0]} choices"
    return f"{list(space.shape)}{f' with {sum(space.choices)} choices' if space.discrete else ''}"
