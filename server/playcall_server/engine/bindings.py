"""Runs a session on buffers that are bound once for each batch size.

On the CPU that saves a small model much of its time. On CUDA the buffers stay on the device, and each new size costs a
search among cuDNN's algorithms that takes hundreds of milliseconds, so batches are padded to a few sizes.
"""

from collections.abc import Sequence
from typing import Any

import onnxruntime

from playcall.formats.members import Array
from playcall.formats.spec import Space

PADDED_SIZES = (1, 8, 32, 128, 512)


def padded(games: int) -> int:
    return next((size for size in PADDED_SIZES if size >= games), games)


class HostBindings:
    """Takes up to `max_games`. Every size is a view of the same buffers, so a run overwrites the last one's outputs."""

    def __init__(
        self, session: onnxruntime.InferenceSession, inputs: Sequence[Space], outputs: Sequence[Space], max_games: int
    ) -> None:
        self.max_games = max_games
        self._session = session
        self._inputs, self._outputs = (
            {space.name: space.zeros(max_games) for space in spaces} for spaces in (inputs, outputs)
        )
        self._by_size: dict[int, tuple[onnxruntime.IOBinding, list[Array], list[Array]]] = {}

    def run(self, feeds: Sequence[Any], games: int) -> list[Array]:
        binding, inputs, outputs = self._by_size.get(games) or self._bind(games)
        for buffer, feed in zip(inputs, feeds, strict=True):
            buffer[...] = feed
        self._session.run_with_iobinding(binding)
        return outputs

    def _bind(self, games: int) -> tuple[onnxruntime.IOBinding, list[Array], list[Array]]:
        binding = self._session.io_binding()
        for bind, buffers in ((binding.bind_input, self._inputs), (binding.bind_output, self._outputs)):
            for name, buffer in buffers.items():
                bind(name, "cpu", 0, buffer.dtype.type, (games, *buffer.shape[1:]), buffer.ctypes.data)
        inputs, outputs = ([buffer[:games] for buffer in each.values()] for each in (self._inputs, self._outputs))
        return self._by_size.setdefault(games, (binding, inputs, outputs))


class DeviceBindings:
    """Pads each batch to the next of `PADDED_SIZES`."""

    max_games = PADDED_SIZES[-1]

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
