"""The thread that turns every policy's step log into files."""

import logging
import threading
from collections.abc import Iterator
from dataclasses import dataclass

from playcall_server.engine.policy import ServedPolicy
from playcall_server.recording.episodes import Episode, EpisodeAssembler, to_recording
from playcall_server.recording.folder import RecordingFolder
from playcall_server.recording.stats import DropCause, RecordingStats
from playcall_server.recording.step_log import StepLog

DEFAULT_BUFFER_BYTES = 512 * 2**20

_INTERVAL_SECONDS = 0.5
# A hung disk must not keep the server from exiting.
_FLUSH_SECONDS = 10
_FILE_BYTES = 16 * 2**20
# Files are deleted whole, so each must be a small part of the budget.
_FILES_IN_BUDGET = 8

log = logging.getLogger(__name__)


@dataclass
class _RecordedPolicy:
    policy: ServedPolicy
    steps: StepLog
    assembler: EpisodeAssembler
    retired: bool = False
    fault: str = ""


class Recorder:
    """Of each policy's `buffer_bytes`, a quarter is for its step log and the rest for its unfinished episodes."""

    def __init__(self, folder: RecordingFolder, buffer_bytes: int) -> None:
        self.stats: dict[str, RecordingStats] = {}
        self._folder = folder
        self._buffer_bytes = buffer_bytes
        self._file_bytes = min(_FILE_BYTES, folder.max_bytes // _FILES_IN_BUDGET) if folder.max_bytes else _FILE_BYTES
        self._policies: dict[ServedPolicy, _RecordedPolicy] = {}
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

    def add(self, policy: ServedPolicy) -> None:
        stats, log_bytes = self.stats.setdefault(policy.name, RecordingStats()), self._buffer_bytes // 4
        policy.observer = steps = StepLog(policy.current.spec, stats, log_bytes)
        assembler = EpisodeAssembler(steps.row, stats, self._buffer_bytes - log_bytes)
        self._policies[policy] = _RecordedPolicy(policy, steps, assembler)

    def retire(self, policy: ServedPolicy) -> None:
        """Lets go of the policy once its last episodes are written."""
        self._policies[policy].retired = True

    def _work(self) -> None:
        stopping = False
        while not stopping:
            stopping = self._stopping.wait(_INTERVAL_SECONDS)
            for recorded in self._policies.copy().values():
                if recorded.retired:
                    del self._policies[recorded.policy]
                try:
                    self._record(recorded, stopping=stopping)
                except Exception:
                    log.exception("recording %s failed, and goes on from new episodes", recorded.policy.name)
                    recorded.assembler.forget()
            self._folder.losses.report(self.stats.copy(), final=stopping)

    def _record(self, recorded: _RecordedPolicy, *, stopping: bool = False) -> None:
        rows, origins, skipped = recorded.steps.take()
        finished = recorded.assembler.add(rows, origins)
        if skipped:
            recorded.assembler.forget()
        if stopping:
            finished += recorded.assembler.abandon()
        for episodes in _in_files(finished, self._file_bytes):
            self._write(recorded, episodes)

    def _write(self, recorded: _RecordedPolicy, episodes: list[Episode]) -> None:
        name = recorded.policy.name
        recording = to_recording(episodes, recorded.steps.row, recorded.policy.current.spec)
        try:
            self._folder.write(name, recording)
        except OSError as error:
            if (fault := error.strerror or str(error)) != recorded.fault:
                log.warning("dropping episodes that cannot be written in %s: %s", self._folder.path / name, fault)
            recorded.fault = fault
            self.stats[name].drop(DropCause.DISK, len(episodes))
        else:
            recorded.fault = ""
            self.stats[name].steps += len(recording.terminated)
            self.stats[name].episodes += len(episodes)


def _in_files(episodes: list[Episode], file_bytes: int) -> Iterator[list[Episode]]:
    """Groups of at most `file_bytes`, or of one larger episode."""
    first = size = 0
    for position, episode in enumerate(episodes):
        # A key and a digest are stored with four bytes to a character.
        length = len(episode.content) + 4 * (len(episode.origin.key) + len(episode.origin.digest))
        if size and size + length > file_bytes:
            yield episodes[first:position]
            first, size = position, 0
        size += length
    if size:
        yield episodes[first:]
