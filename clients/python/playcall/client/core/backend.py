"""What the public classes need from whatever runs the policies: servers over a network, or an engine in this process.

The public classes check and copy every argument, so a backend is given arrays of the policy's own types and shapes,
which it may keep. The values in them are the backend's to check.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from playcall.errors import PlaycallError
from playcall.formats.members import ArrayDict
from playcall.formats.spec import Space
from playcall.formats.statistics import Statistics
from playcall.results import Policy
from playcall.v1 import policy_service_pb2 as wire

T = TypeVar("T")

PackedObservation = tuple[bytes, ...]
"""One session's observation, as the data of each space in order. Bytes are far cheaper than arrays to make and join."""


@dataclass(slots=True)
class AgentOptions:
    """Sessions to open. They start from `snapshots`, or else from `seeds`, or else from random seeds."""

    policy: str
    """NAME or NAME@VERSION."""
    count: int
    sample: bool | None
    """None plays each episode as its version was scored."""
    seeds: Sequence[int] = ()
    snapshots: Sequence[wire.Snapshot] = ()
    forget_if_gone: bool = False
    """Whether a session whose version is gone continues with fresh memory, instead of raising `VersionGone`."""
    grouped: bool = False
    """Whether the session belongs to an `AgentGroup`."""
    keys: Sequence[str] = ()
    """The game's own name for each session, if it has given any."""


@dataclass(slots=True, eq=False)
class StepInput:
    """One step of some sessions. Every array and list has one row per session."""

    observations: ArrayDict
    """In the order of the policy's spaces."""
    rewards: list[float]
    episode_starts: list[bool]
    outputs: tuple[str, ...] = ()
    rows: Sequence[int] | None = None
    """Which of the agent's sessions these are. None is all of them, in order."""
    truncated: Sequence[int] = ()
    """The positions in this step, ascending, of the episodes that a time limit ended."""
    final_observations: ArrayDict | None = None
    """One row for each entry of `truncated`."""
    demonstrations: dict[int, ArrayDict] | None = None
    """The actions that a person or a script chose, by position. Each array has one row."""
    statistics: dict[int, Statistics] | None = None
    """Of the episodes that have just ended, by position."""


@dataclass(slots=True, eq=False)
class CloseInput:
    """How some sessions end. The optional fields are as in `StepInput`."""

    rewards: list[float]
    episode_ends: list[bool]
    """False where a session is closed in the middle of its episode."""
    truncated: Sequence[int] = ()
    final_observations: ArrayDict | None = None
    statistics: dict[int, Statistics] | None = None


@dataclass(slots=True)
class StepResult:
    """Steps that ran together may share their arrays, which the caller is free to write to."""

    actions: ArrayDict
    outputs: ArrayDict
    versions: list[int]
    """One for each session of this step."""
    start: int = 0
    """Where this step's rows begin in the arrays."""
    digest_prefixes: Sequence[int] = ()
    """From a server, one for each session if any of them starts an episode."""
    snapshots: Sequence[wire.Snapshot] = ()
    """From a server, one for each session if any step in the message wanted them."""
    parameters: Mapping[str, float] | None = None
    """From a listening trainer that has a curriculum."""


@dataclass(slots=True, eq=False)
class GroupStep:
    """One step for each of some single sessions, none of which starts a new episode. Each succeeds or fails alone."""

    spaces: Sequence[Space]
    sessions: list[Any]
    """The backend's own `OpenGames`."""
    observations: list[PackedObservation]
    rewards: list[float]
    outputs: tuple[str, ...]
    demonstrations: dict[int, ArrayDict]
    """As in `StepInput`."""
    answers: deque[tuple[Sequence[int], StepResult | PlaycallError]] = field(default_factory=deque)
    """The backend adds positions in this step, with their outcome, as it learns of them and from any thread."""


@dataclass(slots=True)
class ActInput:
    """A step for agents whose state the caller carries."""

    policy: str
    """NAME@VERSION if there is `state`."""
    observations: ArrayDict
    state: ArrayDict
    rewards: list[float]
    episode_starts: list[bool]
    outputs: tuple[str, ...]
    sample: bool | None
    seeds: Sequence[int]
    """Empty for fresh noise, and then so is `step_numbers`."""
    step_numbers: list[int]
    digest: str = ""
    """Of the file that made `state`."""


@dataclass(slots=True)
class ActResult:
    actions: ArrayDict
    outputs: ArrayDict
    state: ArrayDict
    version: int
    digest: str


class Call(Generic[T]):
    """The outcome of a backend's method.

    A backend that works at once returns `Call(value)`, or raises. One that has to wait returns a call that is not
    `done`, and begins the work when the call is given to `run` or `start`.
    """

    __slots__ = ("done", "error", "value")

    def __init__(self, value: Any = None, error: Exception | None = None) -> None:
        self.value: T = value
        self.error = error
        self.done = True


class OpenGames(Protocol):
    """The sessions of one `Agent` or `Agents`. Calls take effect in the order in which they are begun.

    An error's `rows` number these sessions, not the positions in a step. Until `open` has succeeded, and after
    `close` has, `step` and `snapshots` fail with `UnknownHandle` and `close` does nothing.
    """

    def open(self) -> Call[Policy]: ...

    def step(self, step: StepInput) -> Call[StepResult]: ...

    def snapshots(self) -> Call[list[wire.Snapshot]]: ...

    def idle(self) -> Call[None]:
        """Does nothing, and so is done as soon as the earlier calls are."""

    def close(self, last: CloseInput | None) -> Call[None]:
        """`last` has the final rewards of all the sessions. If it is refused, they stay open."""


class BaseBackend(Protocol):
    """The methods that never wait."""

    timeout: float
    """The default for a call, in seconds."""

    def games(self, options: AgentOptions) -> OpenGames:
        """Not yet open."""

    def policies(self) -> Call[list[Policy]]: ...

    def describe(self, policy: str) -> Call[Policy]: ...

    def act(self, act: ActInput) -> Call[ActResult]: ...

    def start(self, calls: Sequence[Call[Any]]) -> None:
        """Begins calls that nobody waits for yet."""

    def step_group(self, step: GroupStep) -> Call[None]:
        """It is done once every session is in `step.answers`."""


class Backend(BaseBackend, Protocol):
    """Safe to share among threads."""

    def run(self, call: Call[T], timeout: float | None) -> T:
        """Begins the call, and gives its value or raises its error."""

    def wait(self, calls: Sequence[Call[Any]], timeout: float) -> bool:
        """Whether these calls, which have begun, were all done in time."""

    def close(self) -> None: ...


class AsyncBackend(BaseBackend, Protocol):
    """As `Backend`, for the tasks of one event loop."""

    async def run(self, call: Call[T], timeout: float | None) -> T: ...

    async def wait(self, calls: Sequence[Call[Any]], timeout: float) -> bool: ...

    async def close(self) -> None: ...
