"""Reads every recording once, and keeps a line about each episode and a sample of the observations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from playcall.drift.detection import RECENT_ROWS, Drift, Sample, find_drift
from playcall.drift.samples import STRIDE, is_followed, sampled_spaces, thinned
from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.recordings import Recording
from playcall.formats.spec import PolicySpec
from playcall_trainer.experience.recorded.dataset import EpisodeFiles

_SAMPLE_ROWS = 4096


@dataclass(frozen=True, slots=True)
class Episode:
    number: int
    """From 1, in the order of the files."""
    path: Path
    index: int
    """Within its file."""
    steps: int
    total: float
    """Its return."""
    demonstrated: bool
    version: int | None
    digest: str
    key: str | None
    start_time: float | None


class ObservationSample:
    """Observations spread evenly over all the episodes, and the latest ones."""

    def __init__(self, spec: PolicySpec) -> None:
        self._spec, self._spaces = spec, sampled_spaces(spec)
        self._spread: ArrayDict = {}
        self._latest: ArrayDict = {}
        self._stride, self._episodes = STRIDE, 0
        self.steps = 0

    def add(self, observations: ArrayDict, ends: Array) -> None:
        rows = {f"observation.{space.name}": thinned(space, observations[space.name]) for space in self._spaces}
        for space in filter(is_followed, self._spaces):
            steps = observations[space.name]
            rows[f"change.{space.name}"] = np.diff(steps, axis=0, prepend=steps[:1])
        rows["episode"] = self._episodes + np.cumsum(ends) - ends
        self._latest = {name: kept[-_SAMPLE_ROWS:] for name, kept in self._extended(self._latest, rows, STRIDE).items()}
        self._spread = self._extended(self._spread, rows, self._stride)
        while len(self._spread["episode"]) > 2 * _SAMPLE_ROWS:
            self._spread, self._stride = {name: kept[::3] for name, kept in self._spread.items()}, 3 * self._stride
        self.steps, self._episodes = self.steps + len(ends), self._episodes + int(ends.sum())

    def drift(self) -> list[Drift]:
        """A fault that began with the latest patch of a game may be too small a part of the whole to show there."""
        found: dict[str, Drift] = {}
        for rows, recent in ((self._spread, 2 * _SAMPLE_ROWS), (self._latest, RECENT_ROWS)) if self.steps else ():
            sample = {space.name: rows[f"observation.{space.name}"] for space in self._spaces}
            changes = {space.name: rows[f"change.{space.name}"] for space in filter(is_followed, self._spaces)}
            drifts = find_drift(self._spec, Sample(sample, self._episodes - 1 - rows["episode"], changes), recent)
            found = {each.input: each for each in drifts} | found
        return sorted(found.values(), key=lambda each: -each.severity)

    def _extended(self, kept: ArrayDict, rows: ArrayDict, stride: int) -> ArrayDict:
        new = {name: array[-self.steps % stride :: stride] for name, array in rows.items()}
        return {name: np.concatenate([kept.get(name, array[:0]), array]) for name, array in new.items()}


class Survey:
    def __init__(self, recordings: Path, spec: PolicySpec) -> None:
        self._spec = spec
        self.episodes: list[Episode] = []
        self.samples: dict[str, ObservationSample] = defaultdict(lambda: ObservationSample(spec))
        """By the digest of the file that played, which is empty where that was not recorded."""
        if not (paths := EpisodeFiles(recordings).paths()):
            raise BadInput(f"{recordings} holds no recorded episodes, which are .npz files; see --record on the server")
        for path in paths:
            # A server that is still recording deletes its oldest files.
            if recording := self._load(path):
                self._add(path, recording)

    def read(self, episodes: Iterable[Episode]) -> Iterator[tuple[Episode, Recording]]:
        """Their steps, in the order of the files."""
        for path, group in groupby(sorted(episodes, key=lambda each: each.number), lambda each: each.path):
            if recording := self._load(path):
                steps = list(recording.episodes())
                yield from ((each, steps[each.index]) for each in group)

    def _load(self, path: Path) -> Recording | None:
        try:
            recording = Recording.load(path)
        except FileNotFoundError:
            return None
        try:
            return recording.fitted(self._spec.observations, self._spec.actions)
        except BadInput as error:
            raise BadInput(f"{path} is a recording of another policy: {error}") from None

    def _add(self, path: Path, recording: Recording) -> None:
        if recording.rewards is None and self._spec.uses_reward:
            raise BadInput(f'the policy acts on its rewards, but {path} has no "rewards"')
        ends = recording.terminated | recording.truncated
        lengths = np.diff(np.flatnonzero(ends), prepend=-1)
        firsts, count = np.cumsum(lengths) - lengths, len(lengths)

        def sums(column: Array | None) -> list[float]:
            return [0.0] * count if column is None else np.add.reduceat(column.astype(float), firsts).tolist()

        totals, shown = sums(recording.rewards), sums(recording.demonstrated)
        versions = [None] * count if recording.versions is None else recording.versions[firsts].astype(int).tolist()
        digests = np.full(count, "") if recording.digests is None else recording.digests
        keys, times = (
            [None] * count if each is None else each.tolist() for each in (recording.keys, recording.start_times)
        )
        for at, length in enumerate(lengths.tolist()):
            facts = totals[at], shown[at] > 0, versions[at], str(digests[at]), keys[at] or None, times[at]
            self.episodes.append(Episode(len(self.episodes) + 1, path, at, length, *facts))
        for digest in np.unique(digests):
            rows = np.repeat(digests == digest, lengths)
            self.samples[str(digest)].add(
                {name: each[rows] for name, each in recording.observations.items()}, ends[rows]
            )
