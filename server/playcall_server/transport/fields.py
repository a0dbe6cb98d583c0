"""Parses protobuf requests, and counts the fields of a large one before it is parsed.

Two bytes on the wire can become a hundred in memory, and protobuf's parser has no limit of its own.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeVar

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import DecodeError, Message

from playcall.errors import BadInput, OverLimit, PlaycallError
from playcall.formats.tensors import MAX_AXES

Request = TypeVar("Request", bound=Message)

MAX_TENSORS = 4096
MAX_VALUES = 2**20
"""Plain numbers in one request. Each becomes a Python object."""
UNCOUNTED_BYTES = 2**18
"""A request up to this size parses in a few milliseconds and megabytes, whatever it holds."""
# Unknown fields, and repeats of a single field, which a parser must accept but which no encoder writes in bulk.
_MAX_STRAY_FIELDS = 4096
# A slice of this many fields takes a millisecond or two.
_SLICE_FIELDS = 4096
_VARINT, _FIXED64, _LENGTH, _FIXED32 = 0, 1, 2, 5
_MAX_VARINT_BYTES = 10
_FIXED_BYTES = {FieldDescriptor.TYPE_DOUBLE: 8, FieldDescriptor.TYPE_FLOAT: 4}


class _Field(NamedTuple):
    name: str
    repeated: bool
    message: Descriptor | None
    packed_bytes: int
    """The most that one element of a packed list takes, or 0 if the field cannot be packed."""


def count_fields(request_type: type[Message], content: bytes | memoryview, rows: int) -> Iterator[bool]:
    """Raises if the request would expand too far. It yields True after each slice, so that other calls can run.

    `rows` is the limit on a list with one entry for each game.
    """
    try:
        if len(content) > UNCOUNTED_BYTES:
            yield from _FieldCounter(content, rows).count(request_type.DESCRIPTOR, 0, len(content))  # type: ignore[arg-type]
    except (DecodeError, IndexError):
        raise _invalid(request_type) from None


def parse(request_type: type[Request], content: bytes | memoryview) -> Request:
    """A request over UNCOUNTED_BYTES must have passed `count_fields`."""
    try:
        return request_type.FromString(content)  # type: ignore[arg-type]
    except DecodeError:
        raise _invalid(request_type) from None


def read_id(content: bytes | memoryview) -> int:
    """The id of a PlayRequest that cannot be parsed, so that its refusal can carry it. It is 0 if none is found."""
    position = 0
    try:
        # An encoder writes the id either before the call or after it.
        for _ in range(2):
            tag, position = _varint(content, position)
            value, position = _varint(content, position)
            if tag == 1 << 3 | _VARINT:
                return value % 2**64
            position += value
    except (DecodeError, IndexError):
        pass
    return 0


class _FieldCounter:
    """Steps over a message's fields without building them, and raises at the first that passes a limit."""

    def __init__(self, content: bytes | memoryview, rows: int) -> None:
        self._content = content
        self._rows = rows
        self._limits = {"shape": MAX_AXES, "values": MAX_VALUES}
        self._limits |= dict.fromkeys(
            ("observations", "final_observations", "actions", "state", "outputs"), MAX_TENSORS
        )
        self._totals: Counter[str] = Counter()
        self._fields = self._strays = 0

    def count(self, message: Descriptor, position: int, end: int) -> Iterator[bool]:
        content, fields, totals, limits, seen = self._content, _fields(message), self._totals, self._limits, 0
        # Axes are limited in each tensor, and not over the whole request.
        totals["shape"] = 0
        while position < end:
            self._fields += 1
            if not self._fields % _SLICE_FIELDS:
                yield True
            if (tag := content[position]) < 128:
                position += 1
            else:
                tag, position = _varint(content, position)
            kind, size = tag & 7, 0
            if kind in (_VARINT, _LENGTH):
                if (value := content[position]) < 128:
                    position += 1
                else:
                    value, position = _varint(content, position)
                size = value if kind == _LENGTH else 0
            elif kind in (_FIXED64, _FIXED32):
                size = 8 if kind == _FIXED64 else 4
            else:
                raise DecodeError
            start, position = position, position + size
            if position > end:
                raise DecodeError
            if (field := fields.get(number := tag >> 3)) is None:
                self._count_stray()
                continue
            name, repeated, inner, packed_bytes = field
            if repeated:
                # An empty packed list counts too, so that no field can be repeated without end.
                totals[name] += max(1, size // packed_bytes) if packed_bytes and kind == _LENGTH else 1
                if totals[name] > (most := limits.get(name, self._rows)):
                    raise _too_many(name, most, per_game=name not in limits)
            elif seen & 1 << number:
                self._count_stray()
            seen |= 1 << number
            if inner and size and kind == _LENGTH:
                yield from self.count(inner, start, position)

    def _count_stray(self) -> None:
        self._strays += 1
        if self._strays > _MAX_STRAY_FIELDS:
            raise BadInput(f"the message has unknown or duplicate fields, over the limit of {_MAX_STRAY_FIELDS}")


def _invalid(request_type: type[Message]) -> BadInput:
    return BadInput(f"the message is not a valid {request_type.__name__}")


def _too_many(name: str, most: int, *, per_game: bool) -> PlaycallError:
    if per_game:
        return OverLimit(f"`{name}` has more than {most} entries, over both --max-games and --max-queued-steps")
    if name == "values":
        return OverLimit(f"the message has plain `values` over the limit of {most}; send `data`, or fewer games")
    if name == "shape":
        return BadInput(f"a tensor has too many axes, and the limit is {most}")
    return BadInput(f"`{name}` has too many entries, over the limit of {most}")


@cache
def _fields(message: Descriptor) -> dict[int, _Field]:
    def packed_bytes(field: FieldDescriptor) -> int:
        return _FIXED_BYTES.get(field.type, _MAX_VARINT_BYTES) if field.is_packed else 0

    return {f.number: _Field(f.name, f.is_repeated, f.message_type, packed_bytes(f)) for f in message.fields}


def _varint(content: bytes | memoryview, position: int) -> tuple[int, int]:
    """Its value, and the position after it."""
    value = 0
    for index in range(_MAX_VARINT_BYTES):
        byte = content[position + index]
        value |= (byte & 127) << 7 * index
        if byte < 128:
            return value, position + index + 1
    raise DecodeError
