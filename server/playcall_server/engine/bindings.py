"""Runs a session on buffers that are bound once for each batch size.

On the CPU that saves a small model much of its time. On CUDA the buffers stay on the device, and each new size costs a
search among cuDNN's algorithms that takes hundreds of milliseconds, so batches are padded to a few sizes.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnxruntime

from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.members import Array
from playcall.formats.spec import PolicySpec, Space
from playcall_server.engine.model import ModelOutputs

PADDED_SIZES = (1, 8, 32, 128, 512)


def padded(games: int) -> int:
    return next((size for size in PADDED_SIZES if size >= games), games)


def by_role(spec: PolicySpec, arrays: Sequence[Array]) -> ModelOutputs:
    """`arrays` are in the order of the graph's outputs."""
    remaining = iter(arrays)
    roles = spec.actions, spec.state, spec.outputs
    actions, state, outputs = ({space.name: next(remaining) for space in spaces} for spaces in roles)
    return ModelOutputs(actions, state, outputs)


class HostBindings:
    """Takes up to `max_games`. Every size is a view of the same buffers, so a run overwrites the last one's outputs."""

    def __init__(self, session: onnxruntime.InferenceSession, spec: PolicySpec, max_games: int) -> None:
        self.max_games = max_games
        self._session, self._spec = session, spec
        self._inputs = {space.name: space.zeros(max_games) for space in graph_inputs(spec)}
        sizes = Counter[np.dtype[Any]]()
        for space in graph_outputs(spec):
            sizes[space.dtype] += _aligned(max_games * space.size)
        # Outputs of one type lie end to end, where one pass checks them all.
        self._outputs = {dtype: np.zeros(size, dtype) for dtype, size in sizes.items()}
        self._by_size: dict[int, tuple[onnxruntime.IOBinding, list[Array], ModelOutputs]] = {}

    def run(self, feeds: Sequence[Any], games: int) -> ModelOutputs:
        binding, inputs, outputs = self._by_size.get(games) or self._bind(games)
        for buffer, feed in zip(inputs, feeds, strict=True):
            buffer[...] = feed
        self._session.run_with_iobinding(binding)
        return outputs

    def _bind(self, games: int) -> tuple[onnxruntime.IOBinding, list[Array], ModelOutputs]:
        inputs = {name: buffer[:games] for name, buffer in self._inputs.items()}
        arrays, used = {}, Counter[np.dtype[Any]]()
        for space in graph_outputs(self._spec):
            unused, size = self._outputs[space.dtype][used[space.dtype] :], games * space.size
            arrays[space.name] = unused[:size].reshape(games, *space.shape)
            used[space.dtype] += _aligned(size)
        binding = self._session.io_binding()
        for bind, named in ((binding.bind_input, inputs), (binding.bind_output, arrays)):
            for name, array in named.items():
                bind(name, "cpu", 0, array.dtype.type, array.shape, array.ctypes.data)
        outputs = by_role(self._spec, [*arrays.values()])
        outputs.floats = [self._outputs[dtype][:size] for dtype, size in used.items() if dtype.kind == "f"]
        return self._by_size.setdefault(games, (binding, [*inputs.values()], outputs))


def _aligned(elements: int) -> int:
    """A kernel's rounding can depend on how its output is aligned."""
    return -(-elements // 16) * 16


class DeviceBindings:
    """Pads each batch to the next of `PADDED_SIZES`."""

    def __init__(
        self, session: onnxruntime.InferenceSession, inputs: Sequence[Space], outputs: Sequence[Space], device: str
    ) -> None:
        self._by_size = {size: _DeviceBinding(session, inputs, outputs, device, size) for size in PADDED_SIZES}

    def run(self, feeds: Sequence[Any], games: int) -> list[Array]:
        return self._by_size[padded(games)].run(feeds, games)


class _DeviceBinding:
    def __init__(
        self,
        session: onnxruntime.InferenceSession,
        inputs: Sequence[Space],
        outputs: Sequence[Space],
        device: str,
        size: int,
    ) -> None:
        self._session, self._binding = session, session.io_binding()
        self._staging = [space.zeros(size) for space in inputs]
        self._inputs, self._outputs = (
            [onnxruntime.OrtValue.ortvalue_from_numpy(space.zeros(size), device) for space in spaces]
            for spaces in (inputs, outputs)
        )
        for space, value in zip(inputs, self._inputs, strict=True):
            self._binding.bind_ortvalue_input(space.name, value)
        for space, value in zip(outputs, self._outputs, strict=True):
            self._binding.bind_ortvalue_output(space.name, value)

    def run(self, feeds: Sequence[Any], games: int) -> list[Array]:
        for staging, value, feed in zip(self._staging, self._inputs, feeds, strict=True):
            staging[:games] = feed
            # The padding repeats a real row, since zeros need not be valid inputs.
            staging[games:] = staging[games - 1]
            value.update_inplace(staging)
        # The upload and the run wait for their own streams. `synchronize_*` would wait for the device, holding the GIL.
        self._session.run_with_iobinding(self._binding)
        # A copy, since the next run overwrites the buffers.
        return [value.numpy()[:games].copy() for value in self._outputs]
