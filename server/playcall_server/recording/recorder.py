"""The thread that turns every policy's tape into files."""

import logging
import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playcall_server import metrics
from playcall_server.core.policy import Policy
from playcall_server.core.tape import Tape
from playcall_server.recording.episodes import Assembler, to_recording
from playcall_server.recording.folder import Folder

DEFAULT_MAX_BYTES = 2**30
DEFAULT_BUFFER_BYTES = 512 * 2**20

_INTERVAL_SECONDS = 0.5
# A hung disk must not keep the server from exiting.
_FLUSH_SECONDS = 10
_FILE_BYTES = 16 * 2**20
# Files are deleted whole, so each must be a small part of the budget.
_FILES_IN_BUDGET = 8

log = logging.getLogger(__name__)


@dataclass
class _Track:
    policy: Policy
    tape: Tape
    assembler: Assembler
    retired: bool = False
    fault: str = ""


class Recorder:
    """Of each policy's `buffer_bytes`, a quarter is for its tape and the rest for its unfinished episodes."""

    def __init__(self, folder: Folder, buffer_bytes: int) -> None:
        self._folder = folder
        self._buffer_bytes = buffer_bytes
        self._tracks: dict[Policy, _Track] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        """Writes the episodes that have finished."""
        self._stopping.set()
        self._thread.join(_FLUSH_SECONDS)
        if self._thread.is_alive():
            log.warning("the last episodes were not written within %d s", _FLUSH_SECONDS)

    def add(self, policy: Policy) -> None:
        tape_bytes = self._buffer_bytes // 4
        policy.tape = Tape(policy.name, policy.current.spec, tape_bytes)
        self._tracks[policy] = _Track(policy, policy.tape, Assembler(policy.name, self._buffer_bytes - tape_bytes))
        for metric in (metrics.RECORDED_EPISODES, metrics.RECORDED_STEPS):
            metric.labels(policy.name)

    def retire(self, policy: Policy) -> None:
        """Lets go of the policy once its last episodes are written."""
        self._tracks[policy].retired = True

    def _work(self) -> None:
        stopping = False
        while not stopping:
            stopping = self._stopping.wait(_INTERVAL_SECONDS)
            for track in self._tracks.copy().values():
                if track.retired:
                    del self._tracks[track.policy]
                try:
                    self._record(track)
                except Exception:
                    log.exception("recording %s failed, and goes on from new episodes", track.policy.name)
                    track.assembler.forget()

    def _record(self, track: _Track) -> None:
        rows, skipped = track.tape.take()
        finished = track.assembler.add(rows)
        if skipped:
            track.assembler.forget()
        for episodes in _in_files(finished, min(_FILE_BYTES, self._folder.max_bytes // _FILES_IN_BUDGET)):
            self._write(track, episodes)

    def _write(self, track: _Track, episodes: list[bytearray]) -> None:
        name = track.policy.name
        recording = to_recording(np.frombuffer(b"".join(episodes), track.tape.row), track.policy.current.spec)
        try:
            self._folder.write(name, recording)
        except OSError as error:
            if (fault := error.strerror or str(error)) != track.fault:
                log.warning("dropping episodes that cannot be written in %s: %s", self._folder.path / name, fault)
            track.fault = fault
            metrics.DROPPED_EPISODES.labels(name, metrics.Drop.DISK).inc(len(episodes))
        else:
            track.fault = ""
            metrics.RECORDED_STEPS.labels(name).inc(len(recording.terminated))
            metrics.RECORDED_EPISODES.labels(name).inc(len(episodes))


def _in_files(episodes: list[bytearray], file_bytes: int) -> Iterator[list[bytearray]]:
    """Groups of at most `file_bytes`, or of one larger episode."""
    first = size = 0
    for position, episode in enumerate(episodes):
        if size and size + len(episode) > file_bytes:
            yield episodes[first:position]
            first, size = position, 0
        size += len(episode)
    if size:
        yield episodes[first:]
