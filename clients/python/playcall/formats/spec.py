"""What a policy takes and gives, as its file and the server describe it."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from google.protobuf import json_format

from playcall.errors import BadInput
from playcall.formats.distributions import Distribution
from playcall.formats.members import Array, join
from playcall.formats.tensors import DTYPES, MAX_AXES, WIRE_TYPES
from playcall.formats.text import MAX_NESTING, parse_json
from playcall.v1 import policy_spec_pb2 as wire

FORMAT_VERSION = 2
"""The newest. A policy with no list and no critic-only member is written as version 1, for older readers."""
METADATA_KEY = "playcall.spec"
ACTION_MASK = "action_mask"
CALLABLE_GAME = "<callable>"
"""The id of a game that a Python callable made."""
# Among the options, older servers pass the wrappers on, and older players refuse the game rather than play it bare.
_WRAPPERS_OPTION = "playcall.wrappers"
# Far beyond any game. A spec is input like any other, and numpy would fail obscurely on what exceeds them.
_MOST_ELEMENTS = 2**26
_MOST_ELEMENTS_IN_ALL = 2**28
_MOST_BRANCHES = 2**20
_MOST_MEMBERS = 2**14
_MOST_CHARACTERS = 2**28
_LARGEST_CHOICE = 2**63


@dataclass(frozen=True)
class Space:
    """One named array of one game, without the batch axis. Bounds are empty, one for all, or one per element."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...] = ()
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    discrete: bool = False
    count: str = ""
    """For a list, the name of the observation that holds its number of rows. See `list_members`."""
    critic_only: bool = False

    def __post_init__(self) -> None:
        if len(self.shape) >= MAX_AXES:
            raise BadInput(f'space "{self.name}" has {len(self.shape)} axes, but the limit is {MAX_AXES - 1}')
        if self.name.count(".") >= MAX_NESTING:
            raise BadInput(f'space "{self.name:.40}..." is nested more deeply than the limit of {MAX_NESTING} levels')
        if self.size == 0:
            raise BadInput(f'space "{self.name}" has shape {list(self.shape)}, which holds nothing')
        if self.size > _MOST_ELEMENTS:
            raise BadInput(
                f'space "{self.name}" has shape {list(self.shape)}, which is too large for one game: '
                f"the limit is {_MOST_ELEMENTS:,} elements"
            )
        for bound in (self.low, self.high):
            if len(bound) not in (0, 1, self.size):
                raise BadInput(f'space "{self.name}" has {len(bound)} bounds for {self.size} elements')
            if self.discrete and not (
                bound and all(abs(value) <= _LARGEST_CHOICE and value % 1 == 0 for value in bound)
            ):
                raise BadInput(f'space "{self.name}" is discrete, so it needs whole numbers as bounds')
        if not np.all(np.array(self.low or -np.inf) <= np.array(self.high or np.inf)):
            raise BadInput(f'space "{self.name}" has a lower bound that is not at or below its upper bound')

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def row_size(self) -> int:
        """The size of one row of a list, or else of the whole member."""
        return math.prod(self.shape[1:] if self.count else self.shape)

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """The inclusive bounds in the space's own shape, infinite where there are none."""
        low, high = (np.broadcast_to(bound, self.size) for bound in (self.low or -np.inf, self.high or np.inf))
        return low.reshape(self.shape), high.reshape(self.shape)

    @cached_property
    def choices(self) -> tuple[int, ...]:
        """How many values each element of a discrete space can take. Empty for any other space."""
        low, high = self.bounds
        return tuple(int(count) for count in np.ravel(high - low + 1)) if self.discrete else ()

    def zeros(self, count: int) -> Array:
        return np.zeros((count, *self.shape), self.dtype)

    def to_proto(self) -> wire.Space:
        return wire.Space(
            name=self.name,
            dtype=WIRE_TYPES[self.dtype],
            shape=self.shape,
            low=self.low,
            high=self.high,
            discrete=self.discrete,
            count=self.count,
            critic_only=self.critic_only,
        )

    @classmethod
    def from_proto(cls, message: wire.Space) -> Self:
        if message.dtype not in DTYPES:
            raise BadInput(f'space "{message.name}" has no known dtype')
        shape, low, high = tuple(message.shape), tuple(message.low), tuple(message.high)
        dtype = DTYPES[message.dtype]
        return cls(message.name, dtype, shape, low, high, message.discrete, message.count, message.critic_only)


def list_members(row: Space, up_to: int) -> tuple[Space, Space]:
    """The two observations that hold a list of such rows: the rows, padded with zeros to `up_to`, and their count."""
    padded = replace(row, shape=(up_to, *row.shape), low=row.low[:1], high=row.high[:1], count=join(row.name, "count"))
    # Only now that the size is known to be within the limit.
    low, high = (bound * up_to if len(bound) > 1 else bound for bound in (row.low, row.high))
    return replace(padded, low=low, high=high), _count_of(padded)


def _count_of(padded: Space) -> Space:
    name, most = join(padded.name, "count"), float(padded.shape[0])
    return Space(name, np.dtype(np.int32), (), (0.0,), (most,), discrete=True, critic_only=padded.critic_only)


def without_counts(observations: Sequence[Space]) -> tuple[Space, ...]:
    """The members that a game sends. Its client adds each list's count."""
    counts = {space.count for space in observations if space.count}
    return tuple(space for space in observations if space.name not in counts)


def bytes_of(spaces: Sequence[Space]) -> int:
    """The size of one game's arrays."""
    return sum(space.size * space.dtype.itemsize for space in spaces)


@dataclass(frozen=True)
class WrapperSpec:
    """A Gymnasium wrapper as `module:Class`, and its keyword arguments."""

    id: str
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class GameSpec:
    """A Gymnasium id and the options to build it with."""

    id: str
    options: dict[str, Any] = field(default_factory=dict)
    wrappers: tuple[WrapperSpec, ...] = ()
    """Innermost first."""
    factory: Callable[..., Any] | None = field(default=None, compare=False, repr=False)
    """Makes a CALLABLE_GAME. It is never stored."""

    def to_proto(self) -> wire.Game:
        wrappers = {_WRAPPERS_OPTION: list(map(vars, self.wrappers))} if self.wrappers else {}
        return wire.Game(id=self.id, options=json.dumps(self.options | wrappers))

    @classmethod
    def from_proto(cls, message: wire.Game) -> Self:
        try:
            options = parse_json(message.options or "{}", f'an option of game "{message.id}"')
        except ValueError:
            options = None
        if not isinstance(options, dict):
            raise BadInput(f'the options of game "{message.id}" are not a JSON object')
        listed, wrappers = options.pop(_WRAPPERS_OPTION, []), []
        for wrapper in listed if isinstance(listed, list) else [None]:
            match wrapper:
                case {"id": str(name), "options": dict(arguments)}:
                    wrappers.append(WrapperSpec(name, arguments))
                case _:
                    raise BadInput(f'the wrappers of game "{message.id}" are not a list of {{id, options}}')
        return cls(message.id, options, tuple(wrappers))


def has_mask(observations: tuple[Space, ...]) -> bool:
    return any(space.name == ACTION_MASK for space in observations)


@dataclass(frozen=True)
class PolicySpec:
    """All that a server or a client needs to know about a policy; policy_spec.proto explains each field."""

    observations: tuple[Space, ...]
    actions: tuple[Space, ...]
    state: tuple[Space, ...] = ()
    outputs: tuple[Space, ...] = ()
    noise_size: int = 0
    uses_reward: bool = False
    game: GameSpec | None = None
    about: dict[str, str] = field(default_factory=dict)
    critic_only: tuple[Space, ...] = ()
    distributions: tuple[Distribution, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        if not (self.observations and self.actions):
            raise BadInput("a policy needs at least one observation and one action")
        members = (*self.observations, *self.actions, *self.state, *self.outputs, *self.critic_only)
        _check_limit(len(members), "members", _MOST_MEMBERS)
        _check_limit(sum(space.size for space in members), "elements for one game", _MOST_ELEMENTS_IN_ALL)
        _check_limit(sum(space.size for space in self.actions if space.discrete), "discrete actions", _MOST_BRANCHES)
        _check_limit(self.noise_size, "random numbers for one step", _MOST_ELEMENTS)
        for spaces in (self.observations + self.critic_only, self.actions, self.state, self.outputs):
            names = [space.name for space in spaces]
            if len(set(names)) < len(names) or ("" in names and len(without_counts(spaces)) > 1):
                raise BadInput(f"the members of a space need distinct names, not {names}")
        for space in (*self.actions, *self.state, *self.outputs):
            if space.count or space.critic_only:
                raise BadInput(f'"{space.name}" is not an observation, so it can be neither a list nor critic-only')
        if all(space.critic_only for space in self.observations):
            raise BadInput("a policy needs at least one observation that is not critic-only")
        _check_lists(self.observations)
        for space in self.observations:
            if space.name == ACTION_MASK and space.size != sum(self.branches):
                raise BadInput(f'"{ACTION_MASK}" has {space.size} elements for {sum(self.branches)} choices')

    @cached_property
    def branches(self) -> tuple[int, ...]:
        """The number of choices of each discrete action, in the order that a mask lists them."""
        return tuple(count for space in self.actions for count in space.choices)

    @cached_property
    def lists(self) -> tuple[Space, ...]:
        return tuple(space for space in self.observations if space.count)

    @cached_property
    def critic_only_names(self) -> frozenset[str]:
        """The members that a game may send, and that are ignored."""
        return frozenset(space.name for space in self.critic_only)

    @cached_property
    def observation_names(self) -> frozenset[str]:
        """All the members that a game may send."""
        return self.critic_only_names | {space.name for space in self.observations}

    @property
    def scored_by_sampling(self) -> bool:
        """Whether the policy's score was earned by sampling, which is then how it plays by default."""
        return self.noise_size > 0 and self.about.get("sample") == "true"

    def for_serving(self) -> Self:
        """The spec of an exported policy, which does not take its critic-only observations, and lists them apart."""
        taken = tuple(space for space in self.observations if not space.critic_only)
        ignored = tuple(space for space in self.observations if space.critic_only)
        return replace(self, observations=taken, critic_only=self.critic_only + ignored)

    def differences(self, other: "PolicySpec") -> list[str]:
        """One sentence for each way in which this policy's observations and actions differ from those of `other`.

        The list is empty if a game can play both. Members go by name, so their order matters only inside a mask.
        Critic-only members do not count.
        """
        found = [
            *_member_differences("observation", self.for_serving().observations, other.for_serving().observations),
            *_member_differences("action", self.actions, other.actions),
        ]
        ours, theirs = ([space.name for space in spec.actions if space.discrete] for spec in (self, other))
        masked = has_mask(self.observations) and has_mask(other.observations)
        if masked and ours != theirs and sorted(ours) == sorted(theirs):
            found.append(f'"{ACTION_MASK}" lists the actions in the order {ours}, not {theirs}')
        return found

    def to_proto(self) -> wire.PolicySpec:
        return wire.PolicySpec(
            # An older client can still play a policy with critic-only members, by leaving them out.
            format_version=FORMAT_VERSION if self.lists else 1,
            observations=[space.to_proto() for space in self.observations],
            actions=[space.to_proto() for space in self.actions],
            state=[space.to_proto() for space in self.state],
            outputs=[space.to_proto() for space in self.outputs],
            noise_size=self.noise_size,
            uses_reward=self.uses_reward,
            game=self.game.to_proto() if self.game else None,
            about=self.about,
            critic_only=[space.to_proto() for space in self.critic_only],
        )

    @classmethod
    def from_proto(cls, message: wire.PolicySpec) -> Self:
        if not 1 <= message.format_version <= FORMAT_VERSION:
            raise BadInput(f"the policy has format version {message.format_version}, but this Playcall reads 1 and 2")
        return cls(
            observations=tuple(map(Space.from_proto, message.observations)),
            actions=tuple(map(Space.from_proto, message.actions)),
            state=tuple(map(Space.from_proto, message.state)),
            outputs=tuple(map(Space.from_proto, message.outputs)),
            noise_size=message.noise_size,
            uses_reward=message.uses_reward,
            game=GameSpec.from_proto(message.game) if message.game.id else None,
            about=dict(message.about),
            critic_only=tuple(map(Space.from_proto, message.critic_only)),
            distributions=tuple(map(Distribution.from_proto, message.distributions)),
        )

    def to_json(self) -> str:
        message = self.to_proto()
        message.distributions.extend(each.to_proto() for each in self.distributions)
        if self.critic_only or any(space.critic_only for space in self.observations):
            message.format_version = FORMAT_VERSION
        return json_format.MessageToJson(message, preserving_proto_field_name=True, indent=None, sort_keys=True)

    @classmethod
    def from_json(cls, text: str) -> Self:
        _check_limit(len(text), "characters", _MOST_CHARACTERS)
        try:
            fields = parse_json(text, "the policy's spec")
            # Fields may be added within a format version, so an older reader skips them.
            message = json_format.ParseDict(fields, wire.PolicySpec(), ignore_unknown_fields=True)
        except (json_format.ParseError, TypeError, ValueError, OverflowError) as error:
            raise BadInput(f"the policy's spec cannot be read: {error}") from None
        return cls.from_proto(message)


def _check_lists(observations: Sequence[Space]) -> None:
    by_name = {space.name: space for space in observations}
    for space in observations:
        if space.name == ACTION_MASK and (space.count or space.critic_only):
            raise BadInput(f'"{ACTION_MASK}" can be neither a list nor critic-only')
        if not space.count:
            continue
        if not space.shape:
            raise BadInput(f'list "{space.name}" has no axis for its rows')
        count = _count_of(space)
        if space.count != count.name or by_name.get(count.name) != count:
            raise BadInput(
                f'list "{space.name}" needs the observation "{count.name}", a discrete int32 from 0 to {space.shape[0]}'
            )
        if space.discrete and not max(space.low) <= 0 <= min(space.high):
            raise BadInput(f'list "{space.name}" is padded with zeros, so 0 must be one of its choices')


def _member_differences(role: str, spaces: Sequence[Space], others: Sequence[Space]) -> Iterator[str]:
    ours, theirs = ({space.name: space for space in without_counts(each)} for each in (spaces, others))
    if ("" in ours) != ("" in theirs):
        now, was = ("one array" if "" in each else f"made of {list(each)}" for each in (ours, theirs))
        yield f"the {role} is {now}, not {was}"
        return
    yield from (f'{role} "{name}" is missing' for name in theirs if name not in ours)
    for name, space in ours.items():
        label = f'{role} "{name}"' if name else f"the {role}"
        if name in theirs:
            yield from (f"{label} {difference}" for difference in _space_differences(space, theirs[name]))
        else:
            yield f"{label} is new"


def _space_differences(space: Space, other: Space) -> Iterator[str]:
    if space.dtype != other.dtype:
        yield f"has type {space.dtype}, not {other.dtype}"
    if space.discrete != other.discrete:
        yield "is discrete, not continuous" if space.discrete else "is continuous, not discrete"
    if space.count != other.count:
        yield "is a list, not an array" if space.count else "is an array, not a list"
    if space.shape != other.shape:
        yield f"has shape {list(space.shape)}, not {list(other.shape)}"
        return
    # A recipe's 0.1 and a game's float32 0.1 are one bound.
    precision = np.float32 if space.dtype == other.dtype == np.float32 else np.float64
    with np.errstate(over="ignore"):
        low, high, other_low, other_high = (bound.astype(precision) for bound in (*space.bounds, *other.bounds))
    unequal = (low != other_low) | (high != other_high)
    if unequal.any():
        first = int(unequal.argmax())
        where = f" in element {first}" if space.size > 1 else ""
        ends = [str(bound.flat[first]).removesuffix(".0") for bound in (low, high, other_low, other_high)]
        yield f"ranges from {ends[0]} to {ends[1]}{where}, not from {ends[2]} to {ends[3]}"


def _check_limit(count: int, what: str, limit: int) -> None:
    if count > limit:
        raise BadInput(f"the policy's spec has {count:,} {what}, but the limit is {limit:,}")
