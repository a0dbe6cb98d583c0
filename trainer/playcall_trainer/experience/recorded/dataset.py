"""Reads recorded episodes from a file or a folder, keeping one file in memory at a time."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from playcall.errors import BadInput
from playcall.formats.recordings import Recording
from playcall.formats.spec import Space
from playcall_trainer.console import say, warn

Spaces = tuple[Space, ...]
Loaded = TypeVar("Loaded")

_POLL_SECONDS = 0.1
_WAIT_SECONDS = 0.5
# Listing the folder for every file of a backlog would be quadratic, so it may take only this share of the time.
_LISTING_SHARE = 0.1


class EpisodeDataset(Protocol):
    name: str
    files_read: int
    """Distinct files, when following a folder."""

    def sample(self) -> Recording:
        """Some episodes, to infer the spaces from."""

    def everything(self) -> Iterator[Recording]:
        """All that can be read now."""

    def next_episode(self, random: np.random.Generator, observations: Spaces, actions: Spaces) -> Recording:
        """One episode, fitted to those spaces."""

    def has_demonstrations(self) -> bool:
        """Whether any step is marked as one. If so, the other steps are a policy's own play."""

    def to_imitate(self, observations: Spaces, actions: Spaces) -> Iterator[Recording]:
        """The recordings that hold demonstrations, or else all with their marks removed, fitted to those spaces."""


class EpisodeFiles:
    """Cycles through every file in a shuffled order.

    When following a folder, it takes the newest unread file. If there is none it waits briefly and then rereads an
    old one, so that the trainer keeps pace with the games and can still be interrupted when they stop.
    """

    def __init__(
        self, path: Path, *, policy: str | None = None, follow: bool = False, needs_rewards: bool = False
    ) -> None:
        self.path, self.name = path, str(path)
        self.files_read = 0
        self._policy = policy
        self._follow, self._needs_rewards = follow, needs_rewards
        self._read: set[Path] = set()
        self._unusable: set[Path] = set()
        self._files: list[Path] = []
        self._episodes: list[Recording] = []
        self._next_listing = 0.0

    def sample(self) -> Recording:
        return self._next_file(np.random.default_rng(0), Recording.load)

    def everything(self) -> Iterator[Recording]:
        for path in self.paths():
            with suppress(BadInput, FileNotFoundError):
                yield Recording.load(path)

    def has_demonstrations(self) -> bool:
        return any(map(holds_demonstrations, self.everything()))

    def to_imitate(self, observations: Spaces, actions: Spaces) -> Iterator[Recording]:
        if not (files := self.paths()):
            raise BadInput(f"{self.path} holds no recorded episodes, which are .npz files; a policy is an .onnx file")
        marked, unusable = self.has_demonstrations(), []
        for path in files:
            try:
                recording = _fitted(path, observations, actions)
            except BadInput as error:
                unusable.append(error)
                continue
            if holds_demonstrations(recording) or not marked:
                yield recording if marked else replace(recording, demonstrated=None)
        if len(unusable) == len(files):
            raise unusable[0]
        for each in unusable:
            warn(f"skipping {each}")

    def next_episode(self, random: np.random.Generator, observations: Spaces, actions: Spaces) -> Recording:
        if not self._episodes:
            episodes = self._next_file(random, lambda path: _playable_episodes(path, observations, actions))
            self._episodes = [episodes[at] for at in random.permutation(len(episodes))]
        episode = self._episodes.pop()
        if episode.rewards is None and self._needs_rewards:
            raise BadInput(f'the episodes in {self.path} have no "rewards"; only bc can learn without them')
        return episode

    def _next_file(self, random: np.random.Generator, load: Callable[[Path], Loaded]) -> Loaded:
        while True:
            path = self._choose(random)
            try:
                return load(path)
            except FileNotFoundError:
                self._files.clear()  # The recorder deleted it to make room.
            except BadInput as error:
                self._unusable.add(path)
                if not self.paths():
                    raise
                warn(f"skipping {error}")

    def _choose(self, random: np.random.Generator) -> Path:
        if self._follow:
            return self._await_file(random)
        if not self._files:
            files = self.paths()
            if not files:
                raise BadInput(f"{self.path} holds no recorded episodes, which are .npz files")
            self._files = [files[at] for at in random.permutation(len(files))]
        return self._files.pop()

    def _await_file(self, random: np.random.Generator) -> Path:
        deadline = time.monotonic() + _WAIT_SECONDS
        if not (self.files_read or self.paths()):
            say(f"Waiting for the first episode in {self.path}" + (f' of "{self._policy}"' if self._policy else ""))
        while True:
            if (began := time.monotonic()) >= self._next_listing or not self._files:
                files = self.paths()
                self._read.intersection_update(files)
                self._files = [path for path in files if path not in self._read]
                self._next_listing = began + (time.monotonic() - began) / _LISTING_SHARE
            if self._files:
                self._read.add(self._files[-1])
                self.files_read += 1
                return self._files.pop()
            if files and time.monotonic() > deadline:
                return files[random.integers(len(files))]
            if self.files_read and time.monotonic() > deadline + 60:
                raise BadInput(f"every recorded episode in {self.path} has been deleted")
            time.sleep(_POLL_SECONDS)

    def paths(self) -> list[Path]:
        """Oldest first. A server's folder has a subfolder per policy. With none chosen, there must be only one."""
        if self.path.is_file():
            return [] if self._unusable else [self.path]
        if not (self._follow or self.path.exists()):
            raise BadInput(f"{self.path} does not exist")
        # Hidden files are still being written.
        files = sorted(self.path.glob("[!.]*.npz")) or sorted(self.path.glob(f"{self._policy or '[!.]*'}/[!.]*.npz"))
        if len(folders := sorted({path.parent.name for path in files})) > 1:
            raise BadInput(f"{self.path} holds the episodes of {folders}; name the folder of one")
        return [path for path in files if path not in self._unusable]


def holds_demonstrations(recording: Recording) -> bool:
    return recording.demonstrated is not None and bool(recording.demonstrated.any())


def _fitted(path: Path, observations: Spaces, actions: Spaces) -> Recording:
    recording = Recording.load(path)
    try:
        return recording.fitted(observations, actions)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def _playable_episodes(path: Path, observations: Spaces, actions: Spaces) -> list[Recording]:
    episodes = _fitted(path, observations, actions).episodes()
    # A single truncated step with no final observation gives no target.
    playable = [each for each in episodes if len(each.truncated) > 1 or each.terminated[0] or each.final_observations]
    if not playable:
        raise BadInput(f"{path}: none of its steps has a known outcome")
    return playable
