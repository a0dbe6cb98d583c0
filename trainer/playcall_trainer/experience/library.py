"""Hands out recorded episodes from a file or a folder, keeping one file in memory at a time."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from playcall.errors import BadInput
from playcall.formats.recordings import Recording
from playcall.formats.spec import Space

Spaces = tuple[Space, ...]
Loaded = TypeVar("Loaded")

_LOOK_SECONDS = 0.1
_PATIENCE_SECONDS = 0.5


class Library:
    """Goes through every file in a shuffled order, again and again.

    When following a folder it takes the newest file that it has not read. If none comes it waits a moment before
    going back to an old one, so a trainer keeps pace with the games and can still be stopped when they are.
    """

    def __init__(self, path: Path, say: Callable[[str], None], *, follow: bool = False) -> None:
        self.path = path
        self.files_read = 0
        """Counting each once."""
        self._say, self._follow = say, follow
        self._read: set[Path] = set()
        self._unusable: set[Path] = set()
        self._files: list[Path] = []
        self._episodes: list[Recording] = []

    def sample(self) -> Recording:
        """Some file's contents, to learn the spaces from."""
        return self._next_file(np.random.default_rng(0), Recording.load)

    def everything(self) -> Iterator[Recording]:
        """Each file that can be read now."""
        for path in self._list():
            with suppress(BadInput, FileNotFoundError):
                yield Recording.load(path)

    def next_episode(self, random: np.random.Generator, observations: Spaces, actions: Spaces) -> Recording:
        if not self._episodes:
            episodes = self._next_file(random, lambda path: _playable_episodes(path, observations, actions))
            self._episodes = [episodes[at] for at in random.permutation(len(episodes))]
        return self._episodes.pop()

    def _next_file(self, random: np.random.Generator, load: Callable[[Path], Loaded]) -> Loaded:
        while True:
            path = self._choose(random)
            try:
                return load(path)
            except FileNotFoundError:
                self._files.clear()  # A recorder has made room for newer files.
            except BadInput as error:
                self._unusable.add(path)
                if not self._list():
                    raise
                self._say(f"warning: passing over {error}")

    def _choose(self, random: np.random.Generator) -> Path:
        if self._follow:
            return self._await_file(random)
        if not self._files:
            files = self._list()
            if not files:
                raise BadInput(f"{self.path} holds no recorded episodes, which are .npz files")
            self._files = [files[at] for at in random.permutation(len(files))]
        return self._files.pop()

    def _await_file(self, random: np.random.Generator) -> Path:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        if not (self.files_read or self._list()):
            self._say(f"Waiting for the first episode in {self.path}")
        while True:
            files = self._list()
            self._read.intersection_update(files)
            if unread := [path for path in files if path not in self._read]:
                self._read.add(unread[-1])
                self.files_read += 1
                return unread[-1]
            if files and time.monotonic() > deadline:
                return files[random.integers(len(files))]
            if self.files_read and time.monotonic() > deadline + 60:
                raise BadInput(f"every recorded episode in {self.path} has been deleted")
            time.sleep(_LOOK_SECONDS)

    def _list(self) -> list[Path]:
        """Oldest first. A server's folder has a folder per policy, and will do while there is only one."""
        if self.path.is_file():
            return [] if self._unusable else [self.path]
        if not (self._follow or self.path.exists()):
            raise BadInput(f"{self.path} does not exist")
        # Hidden files are still being written.
        files = sorted(self.path.glob("[!.]*.npz")) or sorted(self.path.glob("[!.]*/[!.]*.npz"))
        if len(folders := sorted({path.parent.name for path in files})) > 1:
            raise BadInput(f"{self.path} holds the episodes of {folders}; name the folder of one")
        return [path for path in files if path not in self._unusable]


def _playable_episodes(path: Path, observations: Spaces, actions: Spaces) -> list[Recording]:
    recording = Recording.load(path)
    try:
        episodes = recording.fitted(observations, actions).episodes()
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    # A lone step that was cut short, with nothing known of what followed, teaches nothing.
    playable = [each for each in episodes if len(each.truncated) > 1 or each.terminated[0] or each.final_observations]
    if not playable:
        raise BadInput(f"{path}: none of its steps has a known outcome")
    return playable
