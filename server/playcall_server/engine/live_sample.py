"""A sample of the observations that a version has lately been sent, in which monitoring looks for drift."""

import random
from collections import deque
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from playcall.drift.detection import RECENT_ROWS, Drift, Sample, find_drift
from playcall.drift.samples import STRIDE, is_followed, sampled_spaces, thinned
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import PolicySpec
from playcall_server.engine.stats import VersionStats

_MOST_ROWS, _MOST_BYTES = 4096, 2**21
# So that the sample spans many frames, however many games there are.
_ROWS_PER_BATCH = 8
_CHANGES_KEPT = 128


class Game(Protocol):
    step_number: int


class LiveSample:
    """Most steps only count down. The rest are copied into a ring, which is not examined until someone asks."""

    def __init__(self, spec: PolicySpec, stats: VersionStats) -> None:
        self._spec, self._stats = spec, stats
        spaces = sampled_spaces(spec)
        examples = [thinned(space, space.zeros(1)) for space in spaces]
        self._capacity = min(max(_MOST_BYTES // sum(each.nbytes for each in examples), RECENT_ROWS), _MOST_ROWS)
        self._rings = [
            (space, np.zeros((self._capacity, *each.shape[1:]), each.dtype), each.shape[1:] == space.shape)
            for space, each in zip(spaces, examples, strict=True)
        ]
        self._episodes = np.zeros(self._capacity, np.int64)
        self._next = self._end = self._games = self._steps_to_skip = 0
        self._followed = [(space.name, ring) for space, ring, _ in self._rings if is_followed(space)]
        self._changes: deque[list[Array]] = deque(maxlen=_CHANGES_KEPT)
        self._watched: tuple[Game, int, int] | None = None
        """A sampled game whose next step is awaited, with its step number and its place in the ring."""
        self._random = random.Random(0).random

    def add(self, observations: ArrayDict, count: int, games: Sequence[Game]) -> None:
        """`games` have taken these steps, and are empty for an Act."""
        if (watched := self._watched) and watched[0].step_number != watched[1]:
            self._follow(observations, games, *watched)
        if (first := self._steps_to_skip) >= count:
            self._steps_to_skip = first - count
            return
        start, stride = self._next, STRIDE if count <= STRIDE * _ROWS_PER_BATCH else count // _ROWS_PER_BATCH
        taken = min((count - first - 1) // stride + 1, self._capacity - start)
        rows, places = slice(first, first + taken * stride, stride), slice(start, start + taken)
        for space, ring, whole in self._rings:
            ring[places] = observations[space.name][rows] if whole else thinned(space, observations[space.name][rows])
        self._episodes[places] = self._stats.episodes
        self._next, self._games = places.stop % self._capacity, count
        # A game that has gone quiet is given up before its row is overwritten.
        if self._followed and (not self._watched or start <= self._watched[2] < places.stop):
            self._watched = (games[first], games[first].step_number, start) if games else None
        if places.stop > self._end:
            self._end = places.stop
        # A fixed gap could fall in step with the games, and always meet the same ones.
        self._steps_to_skip = int(self._random() * (2 * stride - 1 if count < stride else stride))

    def drift(self, open_games: int) -> list[Drift]:
        """Any thread may ask. A row that is overwritten meanwhile is only newer than it seems."""
        order = np.roll(np.arange(self._end), -self._next)
        # Each game's first episode to end may have begun before the row was taken.
        episodes = np.maximum(self._stats.episodes - self._episodes[order] - open_games, 0)
        observations = {space.name: ring[order] for space, ring, _ in self._rings}
        by_member = zip(self._followed, zip(*self._changes.copy(), strict=True), strict=False)
        changes = {name: np.array(rows) for (name, _), rows in by_member}
        return find_drift(self._spec, Sample(observations, episodes, changes, self._games))

    def _follow(self, observations: ArrayDict, games: Sequence[Game], game: Game, number: int, place: int) -> None:
        self._watched = None
        if game.step_number == number + 1 and game in games:
            row = games.index(game)
            self._changes.append([observations[name][row] - ring[place] for name, ring in self._followed])
