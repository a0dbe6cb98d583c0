"""A policy file on onnxruntime, checked against its spec and ready to run."""

import hashlib
import logging
import time
import timeit
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnxruntime

from playcall.errors import BadInput, PolicyFailed
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.members import Array
from playcall.formats.spec import METADATA_KEY, PolicySpec, Space, bytes_of
from playcall_server.engine.bindings import PADDED_SIZES, DeviceBindings, HostBindings, by_role, padded
from playcall_server.engine.model import ModelInputs, ModelOutputs
from playcall_server.engine.runtime import Device, DeviceFailed, has_cuda, one_line, start_session

_ONNX_TYPES = {"float32": "float", "float64": "double"}
# A larger batch runs in parts, because onnxruntime keeps the memory of its largest run for good.
_MAX_GAMES = PADDED_SIZES[-1]
_MAX_RUN_BYTES = 2**24
# Above this, copying a batch into bound buffers costs more than binding saves.
_BOUND_BYTES = 2**19
_WARM_UP_GAMES = 16
# For those games on one thread. A lighter model loses more by waking further threads than it gains from them.
_HEAVY_SECONDS = 0.0004
# Greedy games ignore their noise, and the hash costs as much as a small model.
_GREEDY_FEEDS = (False, 0.5)
_NEEDS = '--device cuda needs an NVIDIA GPU with free memory, its CUDA and cuDNN libraries, and the "server-gpu" extra'

log = logging.getLogger(__name__)


def load_model(content: bytes, device: Device, *, cores: int = 1) -> "OnnxModel":
    """Only a warm-up shows that CUDA works, since cuDNN loads lazily."""
    if device == Device.CPU or (device == Device.AUTO and not has_cuda()):
        return OnnxModel(content, Device.CPU, cores=cores)
    if not has_cuda():
        raise DeviceFailed(_NEEDS)
    try:
        return OnnxModel(content, Device.CUDA)
    except Exception as error:  # Allocating device buffers raises onnxruntime's own errors.
        cause = one_line(error)
    # A faulty file fails here too, and is reported as such.
    model = OnnxModel(content, Device.CPU, cores=cores)
    if device == Device.CUDA:
        raise DeviceFailed(f"{_NEEDS}: {cause}")
    log.warning("using the CPU for a model that failed on CUDA: %s", cause)
    return model


class OnnxModel:
    def __init__(self, content: bytes, device: Device, *, cores: int = 1, pad: bool = False) -> None:
        """`device` is not `auto`. A heavy model gets a thread for each of the `cores`. `pad` runs it as on a GPU."""
        self.digest = hashlib.sha256(content).digest()
        self._session = start_session(content, device, threads=1)
        self.device: str = device
        metadata = self._session.get_modelmeta().custom_metadata_map
        if METADATA_KEY not in metadata:
            raise BadInput(f'it has no "{METADATA_KEY}" metadata, so it is not a policy file')
        self.spec = spec = PolicySpec.from_json(metadata[METADATA_KEY])
        self._inputs, self._outputs = graph_inputs(spec), graph_outputs(spec)
        _check_graph("input", self._session.get_inputs(), self._inputs)
        _check_graph("output", self._session.get_outputs(), self._outputs)
        self._row_bytes = bytes_of((*self._inputs, *self._outputs))
        self._games_per_run = max(1, min(_MAX_RUN_BYTES // self._row_bytes, _MAX_GAMES))
        # Nothing is bound until the model has run, so that a wrong output shape is reported by name.
        self._host: HostBindings | None = None
        self._padded: DeviceBindings | None = None
        if pad or device == Device.CUDA:
            self._padded = DeviceBindings(self._session, self._inputs, self._outputs, device)
            self._games_per_run = _MAX_GAMES
        self._warm_up(content, cores)

    def expected_seconds(self, games: int) -> float:
        return self._seconds_for_one + self._seconds_per_extra * ((padded(games) if self._padded else games) - 1)

    def run(self, inputs: ModelInputs) -> ModelOutputs:
        games = len(inputs.rewards)
        feeds: list[Any] = [*inputs.observations.values(), *inputs.state.values()]
        if self.spec.uses_reward:
            feeds.append(inputs.rewards)
        if self.spec.noise_size:
            feeds += (inputs.sampling.mask, inputs.sampling.noise) if inputs.sampling else _GREEDY_FEEDS
        try:
            if self._host and games <= self._host.max_games:
                return self._host.run(feeds, games)
            return by_role(self.spec, self._run_in_parts(feeds, games))
        except Exception as error:  # onnxruntime's errors have no narrower base class
            raise PolicyFailed(f"the model failed: {one_line(error)}") from None

    def _run_in_parts(self, feeds: list[Any], games: int) -> list[Array]:
        arrays = [
            feed if isinstance(feed, np.ndarray) else np.full((games, *space.shape), feed, space.dtype)
            for space, feed in zip(self._inputs, feeds, strict=True)
        ]
        run, most = self._padded.run if self._padded else self._run_unbound, self._games_per_run
        if games <= most:
            return run(arrays, games)
        parts = [
            run([array[start : start + most] for array in arrays], min(games - start, most))
            for start in range(0, games, most)
        ]
        return [np.concatenate(each) for each in zip(*parts, strict=True)]

    def _run_unbound(self, feeds: Sequence[Array], games: int) -> list[Array]:
        named = {space.name: feed for space, feed in zip(self._inputs, feeds, strict=True)}
        arrays: list[Array] = self._session.run([space.name for space in self._outputs], named)
        for space, array in zip(self._outputs, arrays, strict=True):
            if array.shape != (games, *space.shape):
                raise ValueError(f'it gave "{space.name}" the shape {list(array.shape)}, not {[games, *space.shape]}')
        return arrays

    def _warm_up(self, content: bytes, cores: int) -> None:
        """Proves that the model runs, times it, and gives it its threads and buffers."""
        for size in PADDED_SIZES if self._padded else ():
            self.run(self._example(size))
        # Timed while it has one thread, since only that thread's time is counted.
        self._seconds_for_one, seconds_for_many = self._time(1), self._time(_WARM_UP_GAMES)
        self._seconds_per_extra = max(0, seconds_for_many - self._seconds_for_one) / (_WARM_UP_GAMES - 1)
        if self._padded:
            return
        if seconds_for_many > _HEAVY_SECONDS and cores > 1:
            self._session = start_session(content, Device.CPU, threads=cores)
            self.run(self._example(_WARM_UP_GAMES))
        self._host = HostBindings(self._session, self.spec, min(_BOUND_BYTES // self._row_bytes, _MAX_GAMES))
        self.run(self._example(1))

    def _time(self, games: int) -> float:
        inputs = self._example(games)
        # By the wall clock, a model loaded beside a busy event loop would seem slow for good.
        return min(timeit.repeat(lambda: self.run(inputs), timer=time.thread_time, number=1, repeat=3))

    def _example(self, games: int) -> ModelInputs:
        # Ones, because a mask of zeros allows nothing.
        observations = {
            space.name: np.clip(space.zeros(games) + 1, *space.bounds).astype(space.dtype)
            for space in self.spec.observations
        }
        state = {space.name: space.zeros(games) for space in self.spec.state}
        return ModelInputs(observations, state, [0.0] * games, None)


def _check_graph(role: str, tensors: Sequence[onnxruntime.NodeArg], spaces: tuple[Space, ...]) -> None:
    found = {tensor.name: tensor for tensor in tensors}
    if sorted(found) != (names := sorted(space.name for space in spaces)):
        raise BadInput(f"its graph has the {role}s {sorted(found)}, but its spec describes {names}")
    for space in spaces:
        tensor = found[space.name]
        if tensor.type != f"tensor({_ONNX_TYPES.get(space.dtype.name, space.dtype.name)})":
            raise BadInput(f'its {role} "{space.name}" is a {tensor.type}, but its spec says {space.dtype}')
        # Sizes that the graph leaves open are tried when it is warmed up.
        if tensor.shape and not _fits(tensor.shape, space):
            raise BadInput(f'its {role} "{space.name}" has shape {tensor.shape}, but its spec says {_batched(space)}')


def _fits(shape: Sequence[int | str | None], space: Space) -> bool:
    expected = (None, *space.shape)
    return len(shape) == len(expected) and all(
        size == wanted or not isinstance(size, int) for size, wanted in zip(shape, expected, strict=True)
    )


def _batched(space: Space) -> str:
    return f"[{', '.join(['batch', *map(str, space.shape)])}]"
