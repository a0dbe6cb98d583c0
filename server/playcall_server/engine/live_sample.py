"""A sample of the observations that a version has lately been sent, in which monitoring looks for drift."""

import random
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from playcall.drift.detection import RECENT_ROWS, Drift, Sample, find_drift
from playcall.drift.samples import STRIDE, is_followed, sampled_spaces, thinned
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import PolicySpec
from playcall_server.engine.stats import VersionStats

_MOST_ROWS, _MOST_BYTES = 4096, 2**21
# So that the recent rows span many frames, however many games there are.
_ROWS_PER_BATCH = 32
_PAIRS_KEPT = 128


class Game(Protocol):
    step_number: int


_Block = tuple[int, int, list[bytes]]
"""A number of rows, the count of finished episodes when they were taken, and the rows of each member."""


class _Awaited(NamedTuple):
    """A block whose games have yet to take their next step."""

    block: _Block
    rows: slice
    games: Sequence[Game]
    step_number: int
    """Of the first game."""
    give_up_at: int


class LiveSample:
    """Keeps the bytes of some rows now and then, and of the same games' next step. Only `drift` examines them.

    if stats.steps >= sample.due:
        sample.add(observations, count, games)
    """

    def __init__(self, spec: PolicySpec, stats: VersionStats) -> None:
        self._spec, self._stats, self._spaces = spec, stats, sampled_spaces(spec)
        self._examples = [thinned(space, space.zeros(1)) for space in self._spaces]
        self._is_whole = all(each.shape[1:] == s.shape for s, each in zip(self._spaces, self._examples, strict=True))
        self._capacity = min(max(_MOST_BYTES // sum(each.nbytes for each in self._examples), RECENT_ROWS), _MOST_ROWS)
        self._blocks: deque[_Block] = deque()
        self._pairs: deque[tuple[_Block, _Block]] = deque(maxlen=_PAIRS_KEPT)
        self._awaited: _Awaited | None = None
        self._rows = self._games = self._next = self.due = 0
        self._random = random.Random(0).random

    def add(self, observations: ArrayDict, count: int, games: Sequence[Game]) -> None:
        """`games` have taken these steps, and are empty for an Act."""
        steps, awaited = self._stats.steps, self._awaited
        if awaited and awaited.games[0].step_number != awaited.step_number:
            self._awaited = None
            self._pair(awaited, observations, games)
        elif steps >= self._next:
            stride = -(-count // _ROWS_PER_BATCH)
            # Fixed rows and gaps could fall in step with the games, and always meet the same ones.
            chance = self._random()
            rows = slice(int(chance * stride), None, stride)
            self._keep(block := self._block(observations, rows))
            gap = STRIDE * max(block[0], count // 2) * (0.6 + 0.4 * chance)
            self._games, self._next = count, steps + int(gap)
            if games and not (awaited and steps < awaited.give_up_at):
                chosen = games[rows]
                self._awaited = _Awaited(block, rows, chosen, chosen[0].step_number, steps + STRIDE * _MOST_ROWS)
        self.due = 0 if self._awaited else self._next

    def drift(self, open_games: int) -> list[Drift]:
        """Any thread may ask."""
        blocks, pairs, finished = self._blocks.copy(), self._pairs.copy(), self._stats.episodes
        ended_since = np.repeat([finished - block[1] for block in blocks], [block[0] for block in blocks]).astype(int)
        before, after = (self._arrays([(pair[1][0], 0, pair[side][2]) for pair in pairs]) for side in (0, 1))
        changes = {space.name: after[space.name] - before[space.name] for space in filter(is_followed, self._spaces)}
        # Each game's first episode to end may have begun before the row was taken.
        episodes = np.maximum(ended_since - open_games, 0)
        return find_drift(self._spec, Sample(self._arrays(blocks), episodes, changes, self._games))

    def _pair(self, awaited: _Awaited, observations: ArrayDict, games: Sequence[Game]) -> None:
        first = awaited.games[0]
        if first.step_number != awaited.step_number + 1:
            return
        if games[awaited.rows] == awaited.games:
            self._keep(block := self._block(observations, awaited.rows))
            self._next += STRIDE * block[0]
            self._pairs.append((awaited.block, block))
        elif first in games:
            row = games.index(first)
            self._pairs.append((awaited.block, self._block(observations, slice(row, row + 1))))

    def _block(self, observations: ArrayDict, rows: slice) -> _Block:
        members = []
        for space in self._spaces:
            taken = observations[space.name][rows]
            members.append((taken if self._is_whole else thinned(space, taken)).tobytes())
        return len(taken), self._stats.episodes, members

    def _keep(self, block: _Block) -> None:
        self._blocks.append(block)
        self._rows += block[0]
        while self._rows > self._capacity:
            self._rows -= self._blocks.popleft()[0]

    def _arrays(self, blocks: Sequence[_Block]) -> ArrayDict:
        """Each block gives only as many of its first rows as it counts."""

        def joined(index: int, example: Array) -> Array:
            content = b"".join([members[index][: rows * example.nbytes] for rows, _, members in blocks])
            return np.frombuffer(content, example.dtype).reshape(-1, *example.shape[1:])

        return {space.name: joined(index, self._examples[index]) for index, space in enumerate(self._spaces)}
