"""Writes files so that a reader never sees half of one, or takes a user's text for a formula."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def written_atomically(
    path: Path, *, draft_name: str = "", before_rename: Callable[[], None] = lambda: None
) -> Iterator[BinaryIO]:
    """Gives a hidden draft beside `path`, which takes that name once the block has ended and its bytes are on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.parent / (draft_name or f".{path.name}.{os.getpid()}.partial")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        before_rename()
        draft.replace(path)
    except OSError as error:
        # The error for a full disk does not name the file.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def spreadsheet_cell(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula. Removing one apostrophe undoes it."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r", "\n", "'")) else text
