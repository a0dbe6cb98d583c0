"""The `spaces` section of a recipe, for a game that Python never runs."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from gymnasium import spaces
from pydantic import Field, NonNegativeInt, field_validator, model_validator

from playcall.errors import BadInput
from playcall.formats.spec import ACTION_MASK, Space, list_members
from playcall.games import flatten_space
from playcall_trainer.settings import Settings, Size


class StatedSpace(Settings):
    """Either `choices`, one number or a list of them; or the `shape` of a continuous array."""

    choices: Size | Annotated[tuple[Size, ...], Field(max_length=1024)] | None = None
    shape: tuple[NonNegativeInt, ...] | None = None
    dtype: Literal["float32", "uint8"] = "float32"
    low: float | tuple[float, ...] | None = None
    high: float | tuple[float, ...] | None = None
    up_to: Size | None = None
    """Makes an observation a list of from 0 to this many rows, each of which the keys above describe."""
    critic_only: bool = False

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.choices is None) == (self.shape is None):
            raise ValueError('give either "choices" or "shape"')
        try:
            Space("", np.dtype(self.dtype), self.shape or ())  # Gymnasium would allocate bounds of any size.
            self.members("")
        except (BadInput, OverflowError) as error:
            raise ValueError(str(error)) from None
        return self

    def members(self, name: str) -> tuple[Space, ...]:
        (space,) = flatten_space(self.as_gymnasium(), name)
        space = replace(space, critic_only=self.critic_only)
        return list_members(space, self.up_to) if self.up_to else (space,)

    def as_gymnasium(self) -> spaces.Space[Any]:
        if self.shape is None:
            return (
                spaces.Discrete(self.choices)
                if isinstance(self.choices, int)
                else spaces.MultiDiscrete(np.array(self.choices))
            )
        widest = (0, 255) if self.dtype == "uint8" else (-np.inf, np.inf)
        low, high = (
            np.broadcast_to(np.array(default if bound is None else bound, self.dtype), self.shape)
            for bound, default in zip((self.low, self.high), widest, strict=True)
        )
        return spaces.Box(low, high, dtype=np.dtype(self.dtype).type)


class StatedSpaces(Settings):
    """Each is one space, or a mapping from members' dotted names to spaces."""

    observations: dict[str, StatedSpace]
    actions: dict[str, StatedSpace]

    @field_validator("observations", "actions", mode="before")
    @classmethod
    def _as_members(cls, given: Any) -> Any:
        single = isinstance(given, dict) and not any(isinstance(value, dict) for value in given.values())
        return {"": given} if single else given

    @field_validator("observations")
    @classmethod
    def _lists_have_room(cls, stated: dict[str, StatedSpace]) -> dict[str, StatedSpace]:
        for name, space in stated.items():
            if space.up_to and name == ACTION_MASK:
                raise ValueError(f'"{ACTION_MASK}" cannot be a list, so it takes no "up_to"')
            if space.up_to and (count := space.members(name)[1].name) in stated:
                raise ValueError(f'"{count}" is the count of the list "{name}", which its client adds; leave it out')
        return stated

    @field_validator("actions")
    @classmethod
    def _actions_are_plain(cls, stated: dict[str, StatedSpace]) -> dict[str, StatedSpace]:
        for key in ("up_to", "critic_only"):
            if any(getattr(space, key) for space in stated.values()):
                raise ValueError(f'"{key}" is for observations, and an action cannot have it')
        return stated

    def members(self) -> tuple[tuple[Space, ...], tuple[Space, ...]]:
        return _members(self.observations), _members(self.actions)


def _members(stated: dict[str, StatedSpace]) -> tuple[Space, ...]:
    return tuple(member for name, space in stated.items() for member in space.members(name))
