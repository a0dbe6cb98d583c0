"""Where policies are kept: a folder, or a prefix in a bucket.

NAME.onnx           version 1
NAME/VERSION.onnx
NAME/release.json
NAME/.highest       the highest number that a version was ever seen to have
"""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from playcall.errors import BadInput
from playcall.formats.files import written_atomically

RELEASE_FILE = "release.json"
MAX_VERSION = 999_999_999
WRITE_ATTEMPTS = 20

_NAME = re.compile(r"\w[\w.-]*")
_VERSION_FILE = re.compile(r"0*[1-9][0-9]{0,8}\.onnx")
# A `Path` turns the two slashes into one. A single letter is a Windows drive.
_URL = re.compile(r"[a-z][a-z0-9+.-]+:[/\\]", re.IGNORECASE)


@dataclass(frozen=True)
class StoredFile:
    """Two are equal for as long as the file is untouched."""

    store: "Store"
    key: str
    size: int
    stamp: Hashable

    def __str__(self) -> str:
        return self.store.locate(self.key)

    @property
    def version(self) -> int | None:
        """None for a release file."""
        _, nested, file = self.key.partition("/")
        return 1 if not nested else None if file == RELEASE_FILE else int(file.removesuffix(".onnx"))


ListFiles = Callable[[], list[StoredFile]]


class Store(ABC):
    """A key is a path with forward slashes. Every call blocks, and raises OSError if the store cannot be reached."""

    @abstractmethod
    def locate(self, key: str = "") -> str:
        """The path or URL, for people."""

    @abstractmethod
    def policies(self) -> dict[str, ListFiles]:
        """By name, a call that lists the policy's files. Each is apart, since one may be on a volume that hangs."""

    @abstractmethod
    def stat(self, key: str) -> StoredFile: ...

    @abstractmethod
    def read(self, key: str, limit: int) -> bytes:
        """Up to `limit` bytes from the start of a file."""

    @abstractmethod
    def create(self, key: str, content: bytes) -> bool:
        """Writes a file whole or not at all. False if the key is taken."""

    @abstractmethod
    def replace(self, file: StoredFile, content: bytes) -> bool:
        """Writes over a file whole or not at all. False if it has changed."""

    def files(self, name: str) -> list[StoredFile]:
        return self.policies().get(name, list)()

    def highest(self, name: str) -> int:
        """The highest number that is noted for a policy. That version's file may have been deleted since."""
        try:
            text = self.read(f"{name}/.highest", 16).strip()
        except FileNotFoundError:
            return 0
        return int(text) if text.isdigit() else 0

    def raise_highest(self, name: str, number: int) -> None:
        """Notes that a version has had this number, so that no later one gets it."""
        key, content = f"{name}/.highest", f"{number}\n".encode()
        for _ in range(WRITE_ATTEMPTS):
            try:
                file = self.stat(key)
            except FileNotFoundError:
                file = None
            if self.highest(name) >= number:
                return
            if self.replace(file, content) if file else self.create(key, content):
                return
        raise OSError(f"{self.locate(key)} keeps changing, or its store does not take conditional writes")


class FolderStore(Store):
    """Links are followed anew at each call, since they may be swapped."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def locate(self, key: str = "") -> str:
        return str(self._path / key)

    def policies(self) -> dict[str, ListFiles]:
        names = set()
        with os.scandir(self._path) as entries:
            for entry in entries:
                if entry.name.endswith(".onnx") and not entry.is_dir(follow_symlinks=False):
                    names.add(entry.name.removesuffix(".onnx"))
                elif not entry.is_file(follow_symlinks=False):
                    names.add(entry.name)
        return {name: partial(self._list, name) for name in names if policy_of(f"{name}.onnx")}

    def stat(self, key: str) -> StoredFile:
        status = (self._path / key).stat()
        return StoredFile(self, key, status.st_size, (status.st_ino, status.st_mtime_ns, status.st_ctime_ns))

    def read(self, key: str, limit: int) -> bytes:
        with (self._path / key).open("rb") as file:
            return file.read(limit)

    def create(self, key: str, content: bytes) -> bool:
        with self._locked(key) as path:
            if free := not path.exists():
                with written_atomically(path) as draft:
                    draft.write(content)
        return free

    def replace(self, file: StoredFile, content: bytes) -> bool:
        with self._locked(file.key) as path:
            if untouched := path.exists() and self.stat(file.key) == file:
                with written_atomically(path) as draft:
                    draft.write(content)
        return untouched

    def _list(self, name: str) -> list[StoredFile]:
        # Fails if the whole volume has gone, which must not look like a policy that was deleted.
        self._path.stat()
        folder, files = self._path / name, []
        keys = [] if (self._path / f"{name}.onnx").is_dir() else [f"{name}.onnx"]
        if folder.is_dir() and os.access(folder, os.R_OK):  # lost+found, for one, is not readable
            keys += [f"{name}/{path.name}" for path in sorted(folder.iterdir())]
        for key in filter(policy_of, keys):
            with suppress(FileNotFoundError):
                files.append(self.stat(key))
        return files

    @contextmanager
    def _locked(self, key: str) -> Iterator[Path]:
        from filelock import FileLock  # Servers and games only read.

        path = self._path / key
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(".lock")):
            yield path


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def local_path(role: str, location: str | os.PathLike[str]) -> Path:
    """`Path("s3://bucket")` would quietly be a local folder named `s3:`."""
    if is_url(os.fspath(location)):
        raise BadInput(f"{role} takes a local path, not a URL")
    return Path(location)


def policy_of(key: str) -> str | None:
    """The policy that a file belongs to. Hidden ones are being written, or are inside a Kubernetes volume."""
    name, nested, file = key.partition("/")
    if name.startswith("."):
        return None
    if nested:
        return name if file == RELEASE_FILE or _VERSION_FILE.fullmatch(file) else None
    return name.removesuffix(".onnx") if name.endswith(".onnx") else None


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise BadInput(f'{name!r} cannot name a policy; use letters, digits, "_", "-" and "."')
