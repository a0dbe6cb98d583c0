"""The folder of recordings, and its budget."""

import errno
import os
import re
import secrets
import shutil
import time
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from playcall.errors import BadInput
from playcall.formats.files import written_atomically
from playcall.formats.recordings import Recording
from playcall_server.recording.losses import LossLog

_STEM = r"\d{8}T\d{6}\.\d{6}Z-[0-9a-f]{12}"
# Nothing else is ever counted or deleted. The hidden form is being written, or was left by a killed server.
_OWN_FILE = re.compile(rf"{_STEM}\.npz|\.{_STEM}\.tmp")
# Other replicas' files are found by listing the folder, which may take only this share of the time.
_LISTING_SHARE = 0.01
# With no budget, the smaller of these is left free for whatever else uses the disk, such as logs and new policies.
_RESERVE_BYTES, _RESERVE_SHARE = 2**30, 0.05


class RecordingFolder:
    """Files of DIR/POLICY/, whichever replica wrote them, are kept within `max_bytes` by deleting the oldest.

    With no `max_bytes`, nothing is ever deleted, and writes fail while the disk is nearly full.
    """

    def __init__(self, path: Path, max_bytes: int | None) -> None:
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            # A full disk is no mistake of the user's, and must not keep a server from starting.
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise BadInput(f"cannot make the folder --record {path}: {error.strerror}") from None
        self.path = path
        self.max_bytes = max_bytes
        self.losses = LossLog()
        self._files: deque[tuple[str, int]] = deque()
        self._bytes = 0
        self._next_listing = 0.0

    def write(self, policy: str, recording: Recording) -> None:
        """The file appears whole or, with an OSError, not at all."""
        stem = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z-{secrets.token_hex(6)}"
        final, size = self.path / policy / f"{stem}.npz", 0
        final.parent.mkdir(parents=True, exist_ok=True)
        if self.max_bytes is None:
            _require_reserve(final.parent)
        elif time.monotonic() >= self._next_listing:
            self._list()
        with written_atomically(final, draft_name=f".{stem}.tmp", before_rename=lambda: self._make_room(size)) as file:
            recording.save(file)
            size = file.tell()
        if self.max_bytes is not None:
            self._files.append((str(final), size))
            self._bytes += size

    def _make_room(self, size: int) -> None:
        if (max_bytes := self.max_bytes) is None:
            return
        if size > max_bytes:
            raise OSError(errno.EFBIG, f"a file would be larger than --record-max-bytes, which is {max_bytes}")
        while self._bytes + size > max_bytes:
            oldest, freed = self._files[0]
            # Another replica may have deleted it, and has then logged that.
            with suppress(FileNotFoundError):
                Path(oldest).unlink()
                self.losses.deleted(Path(oldest))
            self._files.popleft()
            self._bytes -= freed

    def _list(self) -> None:
        began, known, found = time.monotonic(), dict(self._files), []
        for policy in self.path.glob("*/"):
            with suppress(OSError), os.scandir(policy) as entries:
                for entry in entries:
                    if _OWN_FILE.fullmatch(entry.name):
                        with suppress(FileNotFoundError):
                            size = known.get(entry.path) or entry.stat().st_size
                            found.append((entry.name.lstrip("."), entry.path, size))
        self._files = deque((path, size) for _, path, size in sorted(found))
        self._bytes = sum(size for _, size in self._files)
        self._next_listing = began + (time.monotonic() - began) / _LISTING_SHARE


def _require_reserve(folder: Path) -> None:
    disk = shutil.disk_usage(folder)
    if disk.free < min(_RESERVE_BYTES, disk.total * _RESERVE_SHARE):
        remedy = "free some space, or set --record-max-bytes to have the oldest recordings deleted"
        raise OSError(errno.ENOSPC, f"the disk is nearly full; {remedy}")
