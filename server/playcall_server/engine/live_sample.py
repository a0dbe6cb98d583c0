"""A sample of the observations that a version has lately been sent, in which monitoring looks for drift."""

import random

import numpy as np

from playcall.drift.detection import RECENT_ROWS, Drift, Sample, find_drift
from playcall.drift.samples import STRIDE, sampled_spaces, thinned
from playcall.formats.members import ArrayDict
from playcall.formats.spec import PolicySpec
from playcall_server.engine.stats import VersionStats

_MOST_ROWS, _MOST_BYTES = 4096, 2**21
# So that the sample spans many frames, however many games there are.
_ROWS_PER_BATCH = 8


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
        self._random = random.Random(0).random

    def add(self, observations: ArrayDict, count: int) -> None:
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
        return find_drift(self._spec, Sample(observations, episodes, self._games))
