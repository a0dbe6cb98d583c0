"""Runs a model on buffers that stay on its device, at a few fixed batch sizes.

On CUDA each new size costs a search among cuDNN's algorithms that takes hundreds of milliseconds.
"""

from collections.abc import Sequence

import onnxruntime

from playcall.formats.members import Array
from playcall.formats.spec import Space

SIZES = (1, 8, 32, 128, 512)


def padded(games: int) -> int:
    return next((size for size in SIZES if size >= games), games)


class Bindings:
    """A batch is padded to the next size. Only one may run at a time."""

    def __init__(
        self, session: onnxruntime.InferenceSession, inputs: Sequence[Space], outputs: Sequence[Space], device: str
    ) -> None:
        self._by_size = {size: _Binding(session, inputs, outputs, device, size) for size in SIZES}

    def run(self, feeds: Sequence[Array]) -> list[Array]:
        return self._by_size[padded(len(feeds[0]))].run(feeds)


class _Binding:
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

    def run(self, feeds: Sequence[Array]) -> list[Array]:
        games = len(feeds[0])
        for staging, value, feed in zip(self._staging, self._inputs, feeds, strict=True):
            # The padding repeats a real row, since zeros need not be valid inputs.
            staging[:games], staging[games:] = feed, feed[-1]
            value.update_inplace(staging)
        self._binding.synchronize_inputs()
        self._session.run_with_iobinding(self._binding)
        self._binding.synchronize_outputs()
        # A copy, since the next run overwrites the buffers.
        return [value.numpy()[:games].copy() for value in self._outputs]
