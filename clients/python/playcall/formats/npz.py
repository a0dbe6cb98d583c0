"""Reads an .npz file, without allocating what its headers merely claim."""

import math
import tokenize
import zipfile
import zlib
from pathlib import Path

from numpy.lib import format as npy

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.tensors import MAX_AXES

_MAX_ARRAYS = 2**16
# Frames compress a hundredfold, so a ratio would not tell a real file from a harmful one.
_MAX_GROWTH = 2**32
# What zipfile, and numpy's parser of headers, raise for damaged bytes.
_DAMAGE = zipfile.BadZipFile, zlib.error, tokenize.TokenError, EOFError, OSError, RuntimeError
_BAD_HEADER = OverflowError, SyntaxError, TypeError, ValueError


def read_npz(path: Path) -> ArrayDict:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                entries = archive.infolist()
                _check_entries(entries, size=file.seek(0, 2))
                arrays = {entry.filename.removesuffix(".npy"): _read_array(archive, entry) for entry in entries}
        except (*_DAMAGE, *_BAD_HEADER):
            raise BadInput("it is damaged, or is not an .npz file") from None
        except MemoryError:
            raise BadInput("it does not fit in memory; split it into several files") from None
    return {name: array for name, array in arrays.items() if array is not None}


def _check_entries(entries: list[zipfile.ZipInfo], size: int) -> None:
    if len(entries) > _MAX_ARRAYS:
        raise BadInput(f"it has {len(entries):,} arrays, but the limit is {_MAX_ARRAYS:,}")
    # zipfile holds only these two to an entry's stated size while it unpacks them.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise BadInput("it is not compressed as numpy.savez_compressed would; save it again with that")
    if (unpacked := sum(entry.file_size for entry in entries)) > size + _MAX_GROWTH:
        raise BadInput(
            f"it would unpack to {unpacked:,} bytes, but the limit is {_MAX_GROWTH // 2**30} GiB more than the file; "
            "split it, or save it with numpy.savez"
        )


def _read_array(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Array | None:
    """None for another kind of file, such as those that an archiver adds."""
    with archive.open(entry) as file:
        if file.read(len(npy.MAGIC_PREFIX)) != npy.MAGIC_PREFIX:
            return None
        file.seek(0)
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
        name = entry.filename.removesuffix(".npy")
        if dtype.hasobject:
            raise BadInput('it holds Python objects; save each member as its own array, "observations.KEY"')
        if len(shape) > MAX_AXES:
            raise BadInput(f'"{name}" has {len(shape)} axes, but the limit is {MAX_AXES}')
        if math.prod(shape) * max(dtype.itemsize, 1) > entry.file_size:
            raise BadInput(f'"{name}" claims the shape {list(shape)}, but has only {entry.file_size:,} bytes')
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)
