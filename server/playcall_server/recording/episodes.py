"""Sorts a step log's rows into whole episodes."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.recordings import Recording
from playcall.formats.spec import PolicySpec, Space
from playcall_server.recording.stats import DropCause, RecordingStats
from playcall_server.recording.step_log import Event, Origin

# Plain numbers, because looking up an enum's member would be most of the loop's time.
_FIRST, _TERMINATED, _TRUNCATED, _RESUMED, _CLOSED = (event.value for event in Event if event != Event.NEXT)


class Episode(NamedTuple):
    origin: Origin
    content: bytearray
    """Its rows in the step log."""


class EpisodeAssembler:
    """Holds each game's unfinished episode, up to `max_bytes` in all.

    An episode that will never finish is dropped, unless it has a demonstration. It is then kept as a truncated one.
    """

    def __init__(self, row: np.dtype[np.void], stats: RecordingStats, max_bytes: int) -> None:
        self._row = row
        self._max_bytes = max_bytes
        self._unfinished: dict[int, Episode] = {}
        self._already_dropped: set[int] = set()
        self._stats = stats
        self._random = np.random.default_rng()

    def add(self, rows: Array, origins: Sequence[Origin]) -> list[Episode]:
        """The episodes that these rows finish."""
        finished = list(self._extend(rows, origins)) if len(rows) else []
        self._evict()
        return finished

    def forget(self) -> None:
        """For when rows were lost, which may have been any game's. Each episode is counted as dropped when it ends."""
        self._unfinished.clear()
        self._already_dropped.clear()

    def abandon(self) -> list[Episode]:
        """For when the server stops, so that no unfinished episode will end. Gives those that are kept."""
        return [kept for game in list(self._unfinished) for kept in self._cut_short(game, DropCause.ABANDONED)]

    def _extend(self, rows: Array, origins: Sequence[Origin]) -> Iterator[Episode]:
        # In the order of the segments.
        unfinished, beginnings = self._unfinished, iter(sorted(origins, key=attrgetter("game")))
        for game, first, last, content in _segments(rows):
            if first == _FIRST:
                unfinished[game] = Episode(next(beginnings), bytearray(content))
            elif game in unfinished:
                unfinished[game].content.extend(content)
            if last == _RESUMED:
                yield from self._cut_short(game, DropCause.PARTIAL)
            elif last in (_TERMINATED, _TRUNCATED, _CLOSED):
                if game not in unfinished:
                    if last != _CLOSED:
                        self._drop(game, DropCause.BACKLOG)
                elif last == _CLOSED:
                    yield from self._cut_short(game, DropCause.ABANDONED)
                else:
                    yield unfinished.pop(game)
                self._already_dropped.discard(game)

    def _cut_short(self, game: int, cause: DropCause) -> list[Episode]:
        """What came of the last action is not known, so that step's observation becomes the final one."""
        if episode := self._unfinished.get(game):
            rows = np.frombuffer(episode.content, self._row)
            if rows["demonstrated"].any() and (steps := rows[rows["event"] <= _FIRST])["demonstrated"][:-1].any():
                steps["event"][-1] = _TRUNCATED
                return [Episode(self._unfinished.pop(game).origin, bytearray(steps.tobytes()))]
        self._drop(game, cause)
        return []

    def _evict(self) -> None:
        """Drops episodes at random, in proportion to size.

        Taking the longest would let none finish where all are long, and taking the shortest would spare the endless.
        """
        lengths = [len(episode.content) for episode in self._unfinished.values()]
        if (excess := sum(lengths) - self._max_bytes) <= 0:
            return
        games, sizes = np.array(list(self._unfinished)), np.array(lengths)
        order = np.argsort(self._random.exponential(1 / sizes))
        for game in games[order[: sizes[order].cumsum().searchsorted(excess) + 1]].tolist():
            self._drop(game, DropCause.MEMORY)

    def _drop(self, game: int, cause: DropCause) -> None:
        self._unfinished.pop(game, None)
        if game not in self._already_dropped:
            self._already_dropped.add(game)
            self._stats.drop(cause)


def to_recording(episodes: Sequence[Episode], row: np.dtype[np.void], spec: PolicySpec) -> Recording:
    rows = np.frombuffer(b"".join([episode.content for episode in episodes]), row)
    _, keys, times, seeds, numbers, sampled, digests = zip(*[episode.origin for episode in episodes], strict=True)
    events = rows["event"]
    # Both masks leave out one row of each episode, so each action lines up with what came of it.
    acted, followed = events <= _FIRST, events != _FIRST

    def arrays(role: str, spaces: tuple[Space, ...], chosen: Array) -> ArrayDict:
        return {space.name: rows[join(role, space.name)][chosen] for space in spaces}

    return Recording(
        observations=arrays("observation", spec.observations, acted),
        actions=arrays("action", spec.actions, acted),
        rewards=rows["reward"][followed],
        terminated=events[followed] == _TERMINATED,
        truncated=events[followed] == _TRUNCATED,
        final_observations=arrays("observation", spec.observations, events == _TRUNCATED),
        spec=spec,
        versions=rows["version"][acted],
        demonstrated=rows["demonstrated"][acted],
        keys=np.array(keys, str),
        start_times=np.array(times, np.float64),
        seeds=np.array(seeds, np.uint64),
        first_step_numbers=np.array(numbers, np.uint64),
        sampled=np.array(sampled, bool),
        digests=np.array(digests, str),
    )


def _segments(rows: Array) -> Iterator[tuple[int, int, int, memoryview]]:
    """The game, first event, last event and bytes of each run of rows that belong to one episode.

    Python then works once for each of these, and all work on single steps is numpy's, which frees the GIL.
    """
    rows = rows.take(np.argsort(rows["game"], kind="stable"))
    games, events = rows["game"], rows["event"]
    cuts = np.flatnonzero((games[1:] != games[:-1]) | (events[:-1] > _FIRST) | (events[1:] == _FIRST)) + 1
    begins, ends = np.append(0, cuts), np.append(cuts, len(rows))
    content = rows.view(np.uint8).data
    spans = map(slice, (begins * rows.itemsize).tolist(), (ends * rows.itemsize).tolist())
    pieces = map(content.__getitem__, spans)
    return zip(games[begins].tolist(), events[begins].tolist(), events[ends - 1].tolist(), pieces, strict=True)
