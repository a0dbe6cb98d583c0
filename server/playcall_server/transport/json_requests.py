"""Requests in protobuf's JSON. They are read on the event loop, so their cost is bounded before they are."""

import json
from contextlib import suppress
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from playcall.errors import BadInput, OverLimit
from playcall.v1 import policy_service_pb2 as wire

MAX_JSON_BYTES = 2**20
# json_format spends microseconds of Python on each item. Lists that protobuf can take whole do not count.
_MAX_ITEMS = 2**14
_ELEMENT_TYPES: dict[int, set[type]] = {
    FieldDescriptor.TYPE_DOUBLE: {int, float},
    FieldDescriptor.TYPE_FLOAT: {int, float},
    FieldDescriptor.TYPE_UINT32: {int},
    FieldDescriptor.TYPE_UINT64: {int},
    FieldDescriptor.TYPE_BOOL: {bool},
    FieldDescriptor.TYPE_STRING: {str},
}
_LARGEST = {FieldDescriptor.TYPE_FLOAT: 3.4e38, FieldDescriptor.TYPE_DOUBLE: 1.7e308}


def parse_json(message: bytes | memoryview, request: wire.PlayRequest) -> None:
    """Fills in `request`. The id is read first, so that even a refusal can carry it."""
    if len(message) > MAX_JSON_BYTES:
        raise OverLimit(
            f"the message has {len(message)} bytes of JSON, over the limit of {MAX_JSON_BYTES}; send binary"
        )
    try:
        fields = json.loads(text := str(message, "utf-8-sig"))
        if not isinstance(fields, dict):
            raise ValueError("it is not an object")
        with suppress(json_format.ParseError, UnicodeError):
            json_format.ParseDict({"id": fields.get("id")}, request)
        if "\\u" in text:
            # JSON can spell half of a surrogate pair, which no response could quote.
            json.dumps(fields, ensure_ascii=False).encode()
        lists = _PlainLists()
        lists.take(fields, request.DESCRIPTOR, ())
        json_format.ParseDict(fields, request)
        lists.fill(request)
    except RecursionError:
        raise BadInput("the message is not a valid PlayRequest: it is nested beyond the limit") from None
    except UnicodeEncodeError as error:
        fault = ascii(error.object[max(0, error.start - 30) : error.end])
        raise BadInput(f"the message is not a valid PlayRequest: {fault} is not Unicode text") from None
    except (ValueError, TypeError, OverflowError, json_format.ParseError) as error:
        raise BadInput(f"the message is not a valid PlayRequest: {' '.join(str(error)[:500].split())}") from None


class _PlainLists:
    """Carries lists of plain numbers, flags and strings past json_format, and counts the items that are left to it."""

    def __init__(self) -> None:
        self._lists: list[tuple[tuple[str | int, ...], list[Any]]] = []
        self._items = 0

    def take(self, fields: dict[str, Any], message: Any, path: tuple[str | int, ...]) -> None:
        self._count(len(fields))
        names = set()
        for key, value in fields.items():
            # json_format refuses an unknown name, and a value of the wrong kind.
            if not (field := message.fields_by_camelcase_name.get(key) or message.fields_by_name.get(key)):
                continue
            if field.name in names:
                raise ValueError(f"it has `{field.name}` under two names")
            names.add(field.name)
            if field.message_type and not field.is_repeated:
                self._take_message(value, field, (*path, field.name))
            elif field.is_repeated and isinstance(value, list):
                if (plain := _as_plain(value, field)) is not None:
                    self._lists.append(((*path, field.name), plain))
                    fields[key] = []
                    continue
                self._count(len(value))
                for index, item in enumerate(value if field.message_type else ()):
                    self._take_message(item, field, (*path, field.name, index))

    def fill(self, request: Message) -> None:
        for path, values in self._lists:
            target: Any = request
            for step in path:
                target = target[step] if isinstance(step, int) else getattr(target, step)
            try:
                target.extend(values)
            except (ValueError, OverflowError):
                raise ValueError(f"`{path[-1]}` has a number that is out of range") from None

    def _take_message(self, value: Any, field: Any, path: tuple[str | int, ...]) -> None:
        if isinstance(value, dict):
            self.take(value, field.message_type, path)
        elif value is not None:
            raise ValueError(f"`{field.name}` takes {'objects' if field.is_repeated else 'an object'}")

    def _count(self, items: int) -> None:
        self._items += items
        if self._items > _MAX_ITEMS:
            raise OverLimit(
                f"the message has objects and fields over the limit of {_MAX_ITEMS} for JSON; "
                "send binary, or fewer games"
            )


def _as_plain(values: list[Any], field: Any) -> list[Any] | None:
    """The list as protobuf can take it whole, if it means the same there as it does to json_format."""
    types = set(map(type, values))
    if types == {str} and field.type == FieldDescriptor.TYPE_UINT64 and all(map(str.isdecimal, values)):
        return list(map(int, values))
    if not values or not types <= _ELEMENT_TYPES.get(field.type, set()):
        return None
    # Protobuf would turn a number that is too large into infinity. NaN fails this comparison too.
    if field.type in _LARGEST and not sum(map(abs, values)) < _LARGEST[field.type]:
        return None
    return values
