"""Finds policy files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from playcall.errors import BadInput

BUNDLED = Path(__file__).parents[1] / "policies"

_NAME = re.compile(r"\w[\w.-]*")
_VERSION_FILE = re.compile(r"0*[1-9][0-9]{0,8}\.onnx")


@dataclass(frozen=True)
class PolicyFile:
    """Two are equal for as long as the file is untouched."""

    name: str
    number: int
    path: Path
    stamp: tuple[int, ...]


Listing = dict[tuple[str, int], PolicyFile]
"""Files by policy name and version number."""


class Source:
    """A policies folder, a file, or NAME=FILE. Links are followed anew at each scan, since they may be swapped."""

    def __init__(self, text: str) -> None:
        self._path = Path(text)
        self._name = None if self._path.is_dir() else self._path.stem
        if "=" in text and not self._path.exists():
            self._name, _, file = text.partition("=")
            self._path = Path(file).expanduser()
        if self._name is not None and not self._path.is_file():
            fault = "is a folder, but NAME=FILE takes a file" if self._path.is_dir() else "does not exist"
            raise BadInput(f"{self._path} {fault}")
        self._files = self._list()
        if not self._files:
            raise BadInput(f"{self._path} holds no policies; expected NAME.onnx or NAME/VERSION.onnx")

    def files(self) -> list[PolicyFile]:
        # A volume that is out of reach for a while must not withdraw its policies.
        with suppress(OSError):
            self._files = self._list()
        return self._files

    def _list(self) -> list[PolicyFile]:
        if self._name is not None:
            return [_stamped(self._name, 1, self._path)]
        files = []
        for name, number, path in _walk(self._path):
            with suppress(FileNotFoundError):
                files.append(_stamped(name, number, path))
        return files


def scan(sources: list[Source]) -> tuple[Listing, list[str]]:
    """The files, and a line for each one that had to be left out."""
    listing: Listing = {}
    faults = []
    for file in (file for source in sources for file in source.files()):
        if not _NAME.fullmatch(file.name):
            faults.append(f'{file.path}: "{file.name}" cannot name a policy; use letters, digits, "_", "-" and "."')
        elif (other := listing.setdefault((file.name, file.number), file).path) != file.path:
            faults.append(
                f'{other} and {file.path} are both version {file.number} of "{file.name}"; name one with NAME=FILE'
            )
    return listing, faults


def _walk(folder: Path) -> Iterator[tuple[str, int, Path]]:
    for entry in sorted(folder.iterdir()):
        # Hidden entries are files being written, and the inner folders of a Kubernetes volume.
        if entry.name.startswith("."):
            continue
        if not entry.is_dir():
            if entry.suffix == ".onnx":
                yield entry.stem, 1, entry
        elif os.access(entry, os.R_OK):  # lost+found, for one, is not
            for path in sorted(entry.iterdir()):
                if _VERSION_FILE.fullmatch(path.name):
                    yield entry.name, int(path.stem), path


def _stamped(name: str, number: int, path: Path) -> PolicyFile:
    status = path.stat()
    return PolicyFile(name, number, path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
