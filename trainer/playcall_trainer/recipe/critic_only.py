"""Which observations are for the critic alone, and which algorithms can use them."""

from collections.abc import Collection
from dataclasses import replace

from playcall.errors import BadInput
from playcall.formats.spec import ACTION_MASK, Space, without_counts
from playcall_trainer.agents import BUILT_IN
from playcall_trainer.agents.shared.base import AgentSettings


def marked(observations: tuple[Space, ...], names: Collection[str]) -> tuple[Space, ...]:
    """A name stands for a member and for everything beneath it, which includes a list's count."""
    if not names:
        return observations
    return tuple(replace(space, critic_only=any(_is_within(space, name) for name in names)) for space in observations)


def require_members(names: Collection[str], observations: tuple[Space, ...]) -> None:
    members = without_counts(observations)
    for name in names:
        if not any(_is_within(space, name) for space in members):
            known = list(dict.fromkeys(space.name for space in members))
            found = "is one array, with no members" if known == [""] else f"has the members {known}"
            raise BadInput(f'"game.critic_only" names "{name}", but the observation {found}')


def require_usable(observations: tuple[Space, ...], agent: AgentSettings, key: str) -> None:
    """`key` is the one that marked them."""
    if not (hidden := [space.name for space in observations if space.critic_only]):
        return
    if ACTION_MASK in hidden:
        raise BadInput(f'"{key}" cannot hide "{ACTION_MASK}" from the policy, which must obey it')
    if all(space.critic_only or space.name == ACTION_MASK for space in observations):
        raise BadInput(f'"{key}" leaves the policy nothing to observe')
    if not agent.takes_critic_only:
        *others, last = (each.built_in_kind() for each in BUILT_IN if each.takes_critic_only)
        raise BadInput(
            f'"{key}" is set for "{hidden[0]}", but {agent.kind} has no critic apart from its policy; '
            f"use {', '.join(others)} or {last}"
        )


def _is_within(space: Space, name: str) -> bool:
    return space.name == name or space.name.startswith(f"{name}.")
