"""The bytes of a step's request and of its reply, most of which are the same from one step to the next.

Building a protobuf message and reading its fields cost more than the rest of a step. So the fields that change are
written and read directly, and protobuf handles everything else once.
"""

from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from playcall.client.core.backend import StepResult
from playcall.formats.members import ArrayDict
from playcall.formats.spec import Space, bytes_of
from playcall.formats.tensors import DTYPES, WIRE_TYPES
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.tensor_pb2 import Tensor

# The tag of `id`, which is the first field of both PlayRequest and PlayResponse.
_ID_TAG = b"\x08"
# Each read of a message class's constant is a call into protobuf.
_STEP = wire.PlayRequest.STEP_FIELD_NUMBER
_STEP_NUMBERS = wire.StepRequest.STEP_NUMBERS_FIELD_NUMBER
_REWARDS = wire.StepRequest.REWARDS_FIELD_NUMBER
_EPISODE_STARTS = wire.StepRequest.EPISODE_STARTS_FIELD_NUMBER
_MAX_TEMPLATES = 128


def varint(number: int) -> bytes:
    groups = []
    while number > 0x7F:
        groups.append(number & 0x7F | 0x80)
        number >>= 7
    groups.append(number)
    return bytes(groups)


@lru_cache(1024)
def field_header(number: int, length: int) -> bytes:
    """The tag and the length of a length-delimited field."""
    return varint(number << 3 | 2) + varint(length)


def step_header(request_id: int, length: int) -> bytes:
    """A PlayRequest, up to the start of its StepRequest of this length."""
    return _ID_TAG + varint(request_id) + field_header(_STEP, length)


def observation_header(space: Space, count: int) -> bytes:
    """Part of a StepRequest: one tensor, up to the start of its data. Protobuf would copy the data three times."""
    size = count * bytes_of([space])
    tensor = Tensor(name=space.name, dtype=WIRE_TYPES[space.dtype], shape=(count, *space.shape))
    fields = tensor.SerializeToString() + field_header(Tensor.DATA_FIELD_NUMBER, size)
    return field_header(wire.StepRequest.OBSERVATIONS_FIELD_NUMBER, len(fields) + size) + fields


def handle_fields(handles: Sequence[str]) -> bytes:
    """Part of a StepRequest. Joining two of these joins their lists."""
    return wire.StepRequest(handles=handles).SerializeToString()


def changing_fields(numbers: list[int], rewards: list[float], starts: list[bool]) -> bytes:
    """Part of a StepRequest. It leaves out rewards and episode starts if there are none."""
    count = len(numbers)
    if numbers.count(numbers[0]) == count:
        packed = varint(numbers[0]) * count
        fields = field_header(_STEP_NUMBERS, len(packed)) + packed
    else:
        fields = wire.StepRequest(step_numbers=numbers).SerializeToString()
    if any(rewards):
        fields += field_header(_REWARDS, 4 * count) + array("f", rewards).tobytes()
    if any(starts):
        fields += field_header(_EPISODE_STARTS, count) + bytes(starts)
    return fields


@lru_cache(64)
def option_fields(outputs: tuple[str, ...], replay: bool, want_snapshots: bool) -> bytes:
    """Part of a StepRequest."""
    return wire.StepRequest(outputs=outputs, replay=replay, want_snapshots=want_snapshots).SerializeToString()


def arrays_of(tensors: Sequence[Tensor]) -> ArrayDict:
    arrays: ArrayDict = {}
    for tensor in tensors:
        # Writable, since some games clip an action in place.
        arrays[tensor.name] = np.ndarray(tensor.shape[:], DTYPES[tensor.dtype], bytearray(tensor.data))
    return arrays


class _Slot(NamedTuple):
    """Where a tensor's data lie in a reply, and the bytes between them and the previous tensor's."""

    is_action: bool
    name: str
    shape: list[int]
    dtype: np.dtype[Any]
    before: bytes
    size: int


class _Template(NamedTuple):
    """A step's reply without its id and its tensors' data."""

    slots: list[_Slot]
    after: bytes
    versions: list[int]
    digest_prefixes: list[int]


class ReplyReader:
    """Parses replies. It does not parse a step's that differs from an earlier one only in its id and its data."""

    def __init__(self) -> None:
        self._templates: dict[int, _Template] = {}
        """By the length of what follows the id."""

    def read(self, content: bytes) -> tuple[int, StepResult | wire.PlayResponse]:
        """The reply's id, and either a step's result or the response of any other call."""
        request_id, start = _read_id(content)
        template = self._templates.get(len(content) - start)
        if template is not None and (result := _fill(template, content, start)) is not None:
            return request_id, result
        response = wire.PlayResponse.FromString(content)
        if not response.HasField("step"):
            return response.id, response
        reply = response.step
        actions, outputs, snapshots = reply.actions[:], reply.outputs[:], reply.snapshots[:]
        versions, prefixes = reply.versions[:], reply.digest_prefixes[:]
        result = StepResult(arrays_of(actions), arrays_of(outputs), versions, 0, prefixes, snapshots)
        if start and not snapshots and (slots := _find_slots(actions, outputs, content, start)):
            if len(self._templates) >= _MAX_TEMPLATES:
                self._templates.clear()
            end = start + sum(len(slot.before) + slot.size for slot in slots)
            self._templates[len(content) - start] = _Template(slots, content[end:], versions, prefixes)
        return response.id, result


def _find_slots(actions: list[Tensor], outputs: list[Tensor], content: bytes, at: int) -> list[_Slot]:
    """Gives none if the server has written the fields in an unusual order, as protobuf allows."""
    slots = []
    for index, tensor in enumerate(actions + outputs):
        encoded, data = tensor.SerializeToString(), tensor.data
        if (found := content.find(encoded, at)) < 0 or not encoded.endswith(data):
            return []
        end = found + len(encoded)
        before, at = content[at : end - len(data)], end
        slots.append(_Slot(index < len(actions), tensor.name, tensor.shape[:], DTYPES[tensor.dtype], before, len(data)))
    return slots


def _fill(template: _Template, content: bytes, at: int) -> StepResult | None:
    """Gives None unless every byte outside the slots is the template's."""
    slots, after, versions, prefixes = template
    actions: ArrayDict = {}
    outputs: ArrayDict = {}
    for is_action, name, shape, dtype, before, size in slots:
        if not content.startswith(before, at):
            return None
        at += len(before) + size
        (actions if is_action else outputs)[name] = np.ndarray(shape, dtype, bytearray(content[at - size : at]))
    return StepResult(actions, outputs, versions, 0, prefixes) if content.endswith(after) else None


def _read_id(content: bytes) -> tuple[int, int]:
    """The id with which a reply begins, and where its next field does. Both are zero if it begins otherwise."""
    if content.startswith(_ID_TAG):
        request_id = 0
        for index, byte in enumerate(content[1:11]):
            request_id |= (byte & 0x7F) << 7 * index
            if byte < 0x80:
                return request_id, index + 2
    return 0, 0
