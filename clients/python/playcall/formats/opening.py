"""Opens the store that a path or a URL names."""

import os
from pathlib import Path

from playcall.errors import BadInput
from playcall.formats.stores import FolderStore, Store, is_url


def open_store(location: str | os.PathLike[str]) -> Store:
    location = os.fspath(location)
    if not is_url(location):
        return FolderStore(Path(location))
    try:
        from playcall.formats.buckets import BucketStore
    except ModuleNotFoundError:
        raise BadInput(
            'policies in object storage need the "storage" extra; in a clone of Playcall, run: pip install ".[storage]"'
        ) from None
    return BucketStore(location)
