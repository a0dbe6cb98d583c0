"""The open games of one policy, and the rule for their step numbers."""

import heapq
import secrets
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from playcall.errors import BadInput, OutOfStep, UnknownHandle
from playcall.formats.members import ArrayDict
from playcall.formats.noise import keyed_noise, noise_keys
from playcall_server.engine.checks import name_rows
from playcall_server.engine.model import Sampling
from playcall_server.engine.stats import PeriodStats
from playcall_server.engine.version import Index, Version, as_index, resized


@dataclass(slots=True, eq=False)
class OpenGame:
    version: Version
    seed: int
    sample: bool | None
    """None samples in those episodes whose version was scored by sampling."""
    pinned: bool
    """It was opened as name@version, so it never changes version."""
    stream: int | None
    """The stream that it ends with, if any."""
    step_number: int
    """The last step taken."""
    episode_return: float
    in_episode: bool
    """If not, its next step starts an episode, and the state in its slot is never read."""
    opened_at: int
    """Its step number when it was opened. Its slot holds a reply only to a later step."""
    key: str = ""
    """The game's own name for the agent."""
    demonstrated: bool = False
    """Whether a person or a script chose any action of this episode. Its return is then not the policy's."""
    period: PeriodStats | None = None
    """Where its episode is counted."""
    last_used: float = field(default_factory=time.monotonic)
    # 96 random bits: a handle is all that a caller needs to step a game.
    handle: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    id: int = field(default_factory=count().__next__)
    slot: int = -1
    """Its row in its version's arrays, which can change between batches. It is -1 unless the game is open."""

    @property
    def is_open(self) -> bool:
        return self.slot >= 0

    @property
    def state(self) -> ArrayDict:
        """Views of its state, with no batch axis. They are valid only until the next batch."""
        return {name: array[self.slot, ...] for name, array in self.version.state.items()}

    def mark_demonstrated(self) -> None:
        self.demonstrated = True
        if self.period:
            self.period.begun -= 1
            self.period = None

    def count_episode(self) -> None:
        if self.demonstrated:
            return
        self.version.stats.episodes += 1
        self.version.stats.episode_returns += self.episode_return
        if period := self.period:
            period.finished += 1
            period.return_sum += self.episode_return
            period.return_squares += self.episode_return * self.episode_return
            self.period = None

    def abandon_episode(self) -> None:
        if self.period:
            self.period.abandoned += 1
            self.period = None


class GameTable:
    """Finds games by handle, and gives each a slot. It keeps what sampling needs of each game in arrays, by slot."""

    def __init__(self) -> None:
        self.by_handle: dict[str, OpenGame] = {}
        self.capacity = 0
        self._by_stream: dict[int | None, set[OpenGame]] = {}
        self._free_slots: list[int] = []
        self._noise_keys = np.zeros(0, np.uint64)
        self._samples = {scored_by_sampling: np.zeros(0, bool) for scored_by_sampling in (False, True)}
        """Whether each game samples, on a version that was scored greedily and on one that was scored by sampling."""

    def __len__(self) -> int:
        return len(self.by_handle)

    @property
    def free_slots(self) -> int:
        """Those that games have used and left."""
        return len(self._free_slots)

    @property
    def may_expire(self) -> bool:
        """Games on a stream may pause for any time, so only the others need a clock."""
        return None in self._by_stream

    def add(self, games: Sequence[OpenGame]) -> None:
        if (needed := len(self) + len(games)) > self.capacity:
            self.capacity = max(needed, 2 * self.capacity)
            self._move(slice(None))
        for game, key in zip(games, noise_keys([game.seed for game in games]), strict=True):
            # The lowest slot first, so that a vector's slots tend to be consecutive, and little memory is touched.
            game.slot = heapq.heappop(self._free_slots) if self._free_slots else len(self.by_handle)
            self.by_handle[game.handle] = game
            self._by_stream.setdefault(game.stream, set()).add(game)
            self._noise_keys[game.slot] = key
            for scored_by_sampling, mask in self._samples.items():
                mask[game.slot] = scored_by_sampling if game.sample is None else game.sample

    def remove(self, games: Iterable[OpenGame]) -> None:
        for game in games:
            del self.by_handle[game.handle]
            self._by_stream[game.stream].remove(game)
            if not self._by_stream[game.stream]:
                del self._by_stream[game.stream]
            heapq.heappush(self._free_slots, game.slot)
            game.slot = -1

    def compact(self) -> None:
        """Renumbers the slots from zero, with no gaps."""
        old_slots = np.array([game.slot for game in self.by_handle.values()], np.intp)
        for slot, game in enumerate(self.by_handle.values()):
            game.slot = slot
        self.capacity, self._free_slots = len(self), []
        self._move(old_slots)

    def sampling(self, version: Version, slots: Index, step_numbers: Sequence[int]) -> Sampling | None:
        """For a step of the games in these slots. It is None if none of them samples."""
        mask = self._samples[version.scored_by_sampling][slots]
        if not np.count_nonzero(mask):
            return None
        return Sampling(mask, keyed_noise(self._noise_keys[slots], step_numbers, version.spec.noise_size))

    def on_stream(self, stream: int | None) -> list[OpenGame]:
        return list(self._by_stream.get(stream, ()))

    def idle_since(self, moment: float) -> list[OpenGame]:
        return [game for game in self.on_stream(None) if game.last_used < moment]

    def _move(self, slots: Index) -> None:
        """Makes these slots the first rows of new arrays, which have the table's capacity."""
        self._noise_keys = resized(self._noise_keys[slots], self.capacity)
        self._samples = {scored: resized(mask[slots], self.capacity) for scored, mask in self._samples.items()}


def slots_of(games: Sequence[OpenGame]) -> Index:
    """The games must be distinct, and still open: one may have closed while its call was waiting."""
    index = as_index(slots := [game.slot for game in games])
    if isinstance(index, slice) and index.start >= 0:
        return index
    if -1 in slots:
        raise unknown_handles([row for row, slot in enumerate(slots) if slot == -1])
    if len(set(slots)) < len(slots):
        uses = Counter(slots)
        rows = [row for row, slot in enumerate(slots) if uses[slot] > 1]
        raise BadInput(f"a handle appears more than once, in {name_rows(rows)}; a call takes each game once", rows)
    return index


def unknown_handles(rows: list[int]) -> UnknownHandle:
    return UnknownHandle(
        f"no open game has the handle in {name_rows(rows)}; it was closed, has expired, or is from another server", rows
    )


def advancing_rows(games: Sequence[OpenGame], step_numbers: Sequence[int]) -> Sequence[int]:
    """The rows whose number is their game's next. Every other row must repeat its last."""
    expected = [game.step_number + 1 for game in games]
    if step_numbers == expected:
        return range(len(games))
    advancing, wrong = [], []
    for row, (game, number) in enumerate(zip(games, step_numbers, strict=True)):
        if number == expected[row]:
            advancing.append(row)
        elif not number == game.step_number > game.opened_at:
            wrong.append(row)
    if wrong:
        got, wanted = step_numbers[wrong[0]], expected[wrong[0]]
        raise OutOfStep(f"wrong step number in {name_rows(wrong)}: got {got}, but the next is {wanted}", wrong)
    return advancing


def random_seeds(count: int) -> list[int]:
    # 53 bits survive any language that reads numbers as doubles.
    return [secrets.randbits(53) for _ in range(count)]
