"""Hands out recorded episodes from a file or a folder, keeping one file in memory at a time."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from playcall.errors import BadInput
from playcall.formats.recordings import Recording
from playcall.formats.spec import Space

_LOOK_SECONDS = 0.1
_PATIENCE_SECONDS = 0.5


class Library:
    """Goes through every file in a shuffled order, again and again.

    When following a folder it takes the newest file that it has not read. If none comes it waits a moment before
    going back to an old one, so a trainer keeps pace with the games and can still be stopped when they are.
    """

    def __init__(self, path: Path, warn: Callable[[str], None], *, follow: bool = False) -> None:
        self.path = path
        self.files_read = 0
        """Counting each once."""
        self._warn, self._follow = warn, follow
        self._read: set[Path] = set()
        self._unusable: set[Path] = set()
        self._fault = ""
        self._files: list[Path] = []
        self._episodes: list[Recording] = []

    def sample(self) -> Recording:
        """Some file's contents, to learn the spaces from."""
        return self._next_file(np.random.default_rng(0), lambda recording: recording)

    def next_episode(
        self, random: np.random.Generator, observations: tuple[Space, ...], actions: tuple[Space, ...]
    ) -> Recording:
        if not self._episodes:
            episodes = list(self._next_file(random, lambda whole: whole.fitted(observations, actions)).episodes())
            self._episodes = [episodes[at] for at in random.permutation(len(episodes))]
        return self._episodes.pop()

    def _next_file(self, random: np.random.Generator, prepare: Callable[[Recording], Recording]) -> Recording:
        while True:
            path = self._choose(random)
            try:
                recording = Recording.load(path)
                try:
                    return prepare(recording)
                except BadInput as error:
                    raise BadInput(f"{path}: {error}") from None
            except FileNotFoundError:
                self._files.clear()  # A recorder has made room for newer files.
            except BadInput as error:
                self._unusable.add(path)
                self._fault = str(error)
                if not (self._read - self._unusable or self._list()):
                    raise
                self._warn(f"passing over {error}")

    def _choose(self, random: np.random.Generator) -> Path:
        if self._follow:
            return self._await_file(random)
        if not self._files:
            files = self._list()
            if not files:
                raise BadInput(self._fault or f"{self.path} holds no recorded episodes, which are .npz files")
            self._files = [files[at] for at in random.permutation(len(files))]
        return self._files.pop()

    def _await_file(self, random: np.random.Generator) -> Path:
        deadline = time.monotonic() + _PATIENCE_SECONDS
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
