"""The bytes of a step's request and of its reply, most of which are the same from one step to the next.

Building a protobuf message and reading its fields cost more than the rest of a step. So the fields that change are
written and read directly, and protobuf handles everything else once.
"""

from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from playcall.client.core.backend import StepResult
from playcall.formats.members import ArrayDict
from playcall.formats.spec import Space, bytes_of
from playcall.formats.tensors import DTYPES, WIRE_TYPES
from playcall.results import read_parameters
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.tensor_pb2 import Tensor

# The tag of `id`, which is the first field of both PlayRequest and PlayResponse.
_ID_TAG = b"\x08"
# The tag and an id below 128, as nearly all are, since a connection reuses its ids.
_ID_BYTES = 2
_STEP_NUMBERS = wire.StepRequest.STEP_NUMBERS_FIELD_NUMBER
_REWARDS = wire.StepRequest.REWARDS_FIELD_NUMBER
_EPISODE_STARTS = wire.StepRequest.EPISODE_STARTS_FIELD_NUMBER
_MAX_TEMPLATES = 128
_BYTES = [bytes([value]) for value in range(256)]


def varint(number: int) -> bytes:
    encoded = b""
    while number > 0x7F:
        encoded += _BYTES[number & 0x7F | 0x80]
        number >>= 7
    return encoded + _BYTES[number]


@lru_cache(1024)
def field_header(number: int, length: int) -> bytes:
    """The tag and the length of a length-delimited field."""
    return varint(number << 3 | 2) + varint(length)


@lru_cache(1024)
def step_header(request_id: int, length: int) -> bytes:
    """A PlayRequest, up to the start of its StepRequest of this length."""
    return _ID_TAG + varint(request_id) + field_header(wire.PlayRequest.STEP_FIELD_NUMBER, length)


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
    """Where a tensor's data lie in a reply."""

    is_action: bool
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    data: slice


class _Template(NamedTuple):
    """A step's reply, apart from its id and its tensors' data."""

    slots: list[_Slot]
    read_fixed: Callable[[bytes], object]
    """Gives all of a reply's other bytes."""
    fixed: object
    versions: list[int]
    digest_prefixes: Sequence[int]
    parameters: Mapping[str, float] | None


class ReplyReader:
    """Parses replies. It does not parse a step's that differs from an earlier one only in its id and its data."""

    def __init__(self) -> None:
        self._templates: dict[int, _Template] = {}
        """By the reply's length."""

    def read(self, content: bytes) -> tuple[int, StepResult | wire.PlayResponse]:
        """The reply's id, and either a step's result or the response of any other call."""
        if (template := self._templates.get(len(content))) is not None:
            slots, read_fixed, fixed, versions, prefixes, parameters = template
            if read_fixed(content) == fixed and (request_id := content[1]) <= 0x7F:
                actions: ArrayDict = {}
                outputs: ArrayDict = {}
                for is_action, name, shape, dtype, data in slots:
                    (actions if is_action else outputs)[name] = np.ndarray(shape, dtype, bytearray(content[data]))
                return request_id, StepResult(actions, outputs, versions, 0, prefixes, (), parameters)
        response = wire.PlayResponse.FromString(content)
        if not response.HasField("step"):
            return response.id, response
        reply = response.step
        versions, prefixes, snapshots = reply.versions[:], reply.digest_prefixes[:], reply.snapshots[:]
        result = StepResult(arrays_of(reply.actions[:]), arrays_of(reply.outputs[:]), versions, 0, prefixes, snapshots)
        if reply.parameters:
            result.parameters = read_parameters(reply.parameters)
        if not snapshots and content[:_ID_BYTES] == _ID_TAG + varint(response.id):
            self._remember(content, _find_slots(reply, content), result)
        return response.id, result

    def _remember(self, content: bytes, slots: list[_Slot], result: StepResult) -> None:
        if not slots:
            return
        if len(self._templates) >= _MAX_TEMPLATES:
            self._templates.clear()
        starts = [_ID_BYTES, *(slot.data.stop for slot in slots)]
        stops = [*(slot.data.start for slot in slots), len(content)]
        read_fixed = itemgetter(0, *map(slice, starts, stops))
        self._templates[len(content)] = _Template(
            slots, read_fixed, read_fixed(content), result.versions, result.digest_prefixes, result.parameters
        )


def _find_slots(reply: wire.StepResponse, content: bytes) -> list[_Slot]:
    """Gives none if the server has written the fields in an unusual order, as protobuf allows."""
    slots, stop = [], _ID_BYTES
    for is_action, tensors in ((True, reply.actions), (False, reply.outputs)):
        for tensor in tensors[:]:
            encoded, data = tensor.SerializeToString(), tensor.data
            if (found := content.find(encoded, stop)) < 0 or not encoded.endswith(data):
                return []
            stop = found + len(encoded)
            shape, dtype = tuple(tensor.shape[:]), DTYPES[tensor.dtype]
            slots.append(_Slot(is_action, tensor.name, shape, dtype, slice(stop - len(data), stop)))
    return slots
