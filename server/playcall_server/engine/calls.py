"""What transports pass to the engine, and what they get back. policy_service.proto explains each field.

In a call, a list of scalars is empty or has one entry per game.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from playcall.errors import PlaycallError
from playcall.formats.members import Array, ArrayDict
from playcall_server.engine.canary import Canary
from playcall_server.engine.snapshots import GameSnapshot
from playcall_server.engine.stats import PeriodStats
from playcall_server.engine.version import Version

T = TypeVar("T")

Reply = Callable[[T | PlaycallError], None]
"""A callback, because a future and a task for each call would cost more than a small model does."""

NamedArrays = Sequence[tuple[str, Array | list[float]]]
"""Tensors as a caller sent them, not yet checked. A flat list takes the shape of its space."""


@dataclass(slots=True)
class Truncations:
    rows: Sequence[int]
    final_observations: NamedArrays


@dataclass(slots=True)
class DemonstratedRows:
    rows: Sequence[int]
    actions: NamedArrays


@dataclass(slots=True)
class StatisticLists:
    """Each list has one entry for each number."""

    rows: Sequence[int]
    names: Sequence[str]
    values: Sequence[float]


@dataclass(slots=True)
class OpenCall:
    policy: str
    count: int = 0
    sample: bool | None = False
    """None stands for `sample_as_scored`."""
    seeds: Sequence[int] = ()
    snapshots: Sequence[GameSnapshot] = ()
    keys: Sequence[str] = ()


@dataclass(slots=True)
class StepCall:
    handles: Sequence[str]
    observations: NamedArrays
    rewards: Sequence[float] = ()
    episode_starts: Sequence[bool] = ()
    step_numbers: Sequence[int] = ()
    outputs: Sequence[str] = ()
    want_snapshots: bool = False
    replay: bool = False
    truncations: Truncations | None = None
    plain: bool = False
    """It came as plain numbers, and so wants them back."""
    demonstrations: DemonstratedRows | None = None
    statistics: StatisticLists | None = None


@dataclass(slots=True)
class CloseCall:
    handles: Sequence[str]
    want_snapshots: bool = False
    rewards: Sequence[float] = ()
    episode_ends: Sequence[bool] = ()
    truncations: Truncations | None = None
    statistics: StatisticLists | None = None


@dataclass(slots=True)
class ActCall:
    policy: str
    observations: NamedArrays
    state: NamedArrays = ()
    rewards: Sequence[float] = ()
    episode_starts: Sequence[bool] = ()
    sample: bool | None = False
    """None stands for `sample_as_scored`."""
    seeds: Sequence[int] = ()
    step_numbers: Sequence[int] = ()
    outputs: Sequence[str] = ()
    plain: bool = False
    digest: str = ""


@dataclass(slots=True)
class OpenReply:
    handles: list[str]
    version: Version
    seeds: list[int]


@dataclass(slots=True)
class StepReply:
    """Its arrays may be the model's own buffers, so they are valid only until the `Reply` returns."""

    actions: ArrayDict
    outputs: ArrayDict
    versions: list[int]
    snapshots: list[GameSnapshot]
    digest_prefixes: list[int]
    parameters: Mapping[str, float] | None = None


@dataclass(slots=True)
class ActReply:
    """Its arrays too are valid only until the `Reply` returns."""

    actions: ArrayDict
    outputs: ArrayDict
    state: ArrayDict
    version: int
    digest: str


@dataclass(slots=True)
class StatsReply:
    server_id: str
    period: int
    current: Version
    canary: Canary | None
    faulty_versions: dict[int, bytes]
    episodes: list[PeriodStats]
