"""What a client's calls return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from playcall.formats.members import ArrayDict
from playcall.formats.spec import PolicySpec
from playcall.v1 import policy_service_pb2 as wire


@dataclass(frozen=True)
class Policy:
    """One version of a policy that a server runs."""

    name: str
    version: int
    spec: PolicySpec
    parameters: dict[str, float] = field(default_factory=dict, compare=False)
    """What a listening trainer's curriculum asked of the game at the time."""

    @classmethod
    def from_proto(cls, message: wire.Policy) -> Self:
        return cls(message.name, message.version, PolicySpec.from_proto(message.spec))


def read_parameters(values: Mapping[str, float]) -> dict[str, float]:
    """A whole number becomes an `int`, so that a game can count with it."""
    return {name: int(value) if value.is_integer() else value for name, value in sorted(values.items())}


@dataclass(frozen=True)
class State:
    """What a policy remembers of a batch of games. It belongs to the weights that made it."""

    policy: str
    version: int
    arrays: ArrayDict
    digest: str = ""
    """Tells that file from any other that has had the same version number."""


@dataclass(slots=True)
class Decision:
    """A policy's answer. For several games, every array has one row per game."""

    action: Any
    """As `env.step` takes it: a number, an array, or dictionaries and tuples of them."""
    outputs: dict[str, Any]
    """The extra outputs that were asked for, by name."""
    version: Any
    """The policy version that answered: a number, or from `Agents.step` an array."""
    state: State | None = None
    """From `act` only: what to pass to the next `act`."""
