"""A policy file on onnxruntime, checked against its spec and ready to run."""

import hashlib
import logging
import math
import time
import timeit
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnxruntime

from playcall.errors import BadInput, OverLimit, PolicyFailed
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.members import Array
from playcall.formats.spec import METADATA_KEY, PolicySpec, Space, bytes_of
from playcall_server.engine.bindings import PADDED_SIZES, DeviceBindings, HostBindings, by_role, padded
from playcall_server.engine.deadline import Deadline
from playcall_server.engine.graph_cost import graph_cost
from playcall_server.engine.model import ModelInputs, ModelOutputs
from playcall_server.engine.runtime import (
    DEFAULT_LIMITS,
    Device,
    DeviceFailed,
    ModelLimits,
    has_cuda,
    is_arena_full,
    one_line,
    start_session,
)

_ONNX_TYPES = {"float32": "float", "float64": "double"}
# A larger batch runs in parts, because onnxruntime keeps the memory of its largest run for good.
_MAX_GAMES = PADDED_SIZES[-1]
_MAX_RUN_BYTES = 2**24
# Above this, copying a batch into bound buffers costs more than binding saves.
_BOUND_BYTES = 2**20
_WARM_UP_GAMES = 16
# A run is given only as many games as should take this share of the time limit, which leaves room for a busy machine.
_SHARE_OF_TIME_LIMIT = 0.1
# The first run on a GPU loads cuDNN and searches among its algorithms.
_CUDA_START_SECONDS = 60.0
# For those games on one thread. A lighter model loses more by waking further threads than it gains from them.
_HEAVY_SECONDS = 0.0004
# Greedy games ignore their noise, and the hash costs as much as a small model.
_GREEDY_FEEDS = (False, 0.5)
_NEEDS = '--device cuda needs an NVIDIA GPU with free memory, its CUDA and cuDNN libraries, and the "server-gpu" extra'

_Run = Callable[[Sequence[Array], int], list[Array]]

log = logging.getLogger(__name__)


def load_model(content: bytes, device: Device, *, cores: int = 1, limits: ModelLimits = DEFAULT_LIMITS) -> "OnnxModel":
    """Only a warm-up shows that CUDA works, since cuDNN loads lazily."""
    if device == Device.CPU or (device == Device.AUTO and not has_cuda()):
        return OnnxModel(content, Device.CPU, cores=cores, limits=limits)
    if not has_cuda():
        raise DeviceFailed(_NEEDS)
    try:
        return OnnxModel(content, Device.CUDA, limits=limits)
    except Exception as error:  # Allocating device buffers raises onnxruntime's own errors.
        cause = one_line(error)
    # A faulty file fails here too, and is reported as such.
    model = OnnxModel(content, Device.CPU, cores=cores, limits=limits)
    if device == Device.CUDA:
        raise DeviceFailed(f"{_NEEDS}: {cause}")
    log.warning("using the CPU for a model that failed on CUDA: %s", cause)
    return model


class OnnxModel:
    """A graph whose cost is fixed is held to the time limit once, at load. Any other is held to it in every run."""

    def __init__(
        self, content: bytes, device: Device, *, cores: int = 1, pad: bool = False, limits: ModelLimits = DEFAULT_LIMITS
    ) -> None:
        """`device` is not `auto`. A heavy model gets a thread for each of the `cores`. `pad` runs it as on a GPU."""
        self.digest = hashlib.sha256(content).digest()
        self._cost, self._limits = graph_cost(content), limits
        self._session = start_session(content, device, 1, self._cost, limits.run_bytes)
        self.device: str = device
        metadata = self._session.get_modelmeta().custom_metadata_map
        if METADATA_KEY not in metadata:
            raise BadInput(f'it has no "{METADATA_KEY}" metadata, so it is not a policy file')
        self.spec = spec = PolicySpec.from_json(metadata[METADATA_KEY])
        if hidden := [space.name for space in spec.observations if space.critic_only]:
            raise BadInput(f"its graph takes the critic-only observations {hidden}, which a game may leave out")
        self._inputs, self._outputs = graph_inputs(spec), graph_outputs(spec)
        _check_graph("input", self._session.get_inputs(), self._inputs)
        _check_graph("output", self._session.get_outputs(), self._outputs)
        self._row_bytes = bytes_of((*self._inputs, *self._outputs))
        if self._row_bytes > limits.run_bytes:
            raise OverLimit(self._too_much_memory())
        self._games_per_run = max(1, min(_MAX_RUN_BYTES // self._row_bytes, _MAX_GAMES))
        # Nothing is bound until the model has run, so that a wrong output shape is reported by name.
        self._host: HostBindings | None = None
        self._padded: DeviceBindings | None = None
        # The arena may fill during a run. A first run on a GPU also takes whatever its libraries need.
        growth_bytes = 2 * (limits.run_bytes + self._cost.weight_bytes) if self._cost.collects else math.inf
        self._deadline: Deadline | None = Deadline(limits.run_seconds, growth_bytes)
        if device == Device.CUDA:
            self._deadline = Deadline(limits.run_seconds + _CUDA_START_SECONDS, math.inf)
        many, seconds_for_many = self._try_out()
        self._deadline = None if self._cost.is_fixed else Deadline(limits.run_seconds, growth_bytes)
        # A graph with a deadline gets no bound buffers, since a run that was abandoned could still write to them.
        if self._cost.is_fixed:
            if pad or device == Device.CUDA:
                self._pad(device)
            seconds_for_many = self._measure(many)
        if device == Device.CPU and seconds_for_many > _HEAVY_SECONDS and cores > 1 and not self._padded:
            self._session = start_session(content, device, cores, self._cost, limits.run_bytes)
            self.run(self._example(many))
        if self._cost.is_fixed and not self._padded:
            self._host = HostBindings(self._session, spec, min(_BOUND_BYTES // self._row_bytes, self._games_per_run))
            self.run(self._example(1))

    def expected_seconds(self, games: int) -> float:
        if not self._cost.is_fixed:
            return math.inf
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
                try:
                    return self._host.run(feeds, games)
                except Exception as error:
                    if not is_arena_full(error):
                        raise
                    self._host.max_games = games // 2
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
        return self._run_split(run, arrays, games, most)

    def _run_split(self, run: _Run, feeds: Sequence[Array], games: int, most: int) -> list[Array]:
        # Each part is copied out at once, since it would otherwise hold on to the session's limited memory.
        outputs = [space.zeros(games) for space in self._outputs]
        for start in range(0, games, most):
            rows = slice(start, start + most)
            for whole, part in zip(outputs, run([feed[rows] for feed in feeds], min(games - start, most)), strict=True):
                whole[rows] = part
        return outputs

    def _run_unbound(self, feeds: Sequence[Array], games: int) -> list[Array]:
        named = {space.name: feed for space, feed in zip(self._inputs, feeds, strict=True)}
        run = partial(self._session.run, [space.name for space in self._outputs], named)
        try:
            arrays: list[Array] = self._deadline.run(run) if self._deadline else run()
        except Exception as error:
            if not is_arena_full(error):
                raise
            if games == 1:
                raise OverLimit(self._too_much_memory()) from None
            if self._cost.is_fixed:
                self._games_per_run = min(self._games_per_run, games // 2)
            return self._run_split(self._run_unbound, feeds, games, games // 2)
        for space, array in zip(self._outputs, arrays, strict=True):
            if array.shape != (games, *space.shape):
                raise ValueError(f'it gave "{space.name}" the shape {list(array.shape)}, not {[games, *space.shape]}')
        return arrays

    def _too_much_memory(self) -> str:
        return f"one session's step needs more memory than --max-run-bytes, which is {self._limits.run_bytes}"

    def _try_out(self) -> tuple[int, float]:
        """Proves that the model runs within the limits. Returns the size of the batch that it tried, and its time."""
        budget = _SHARE_OF_TIME_LIMIT * self._limits.run_seconds
        seconds_for_one = self._time(1, time.perf_counter)
        # It takes two games to show that the graph can run a batch at all.
        many = max(2, min(_WARM_UP_GAMES, self._games_per_run, int(budget / seconds_for_one)))
        seconds = self._time(many, time.perf_counter)
        if not self._cost.is_fixed:
            self._games_per_run = max(1, min(self._games_per_run, int(many * budget / seconds)))
        return many, seconds

    def _pad(self, device: Device) -> None:
        self._padded = DeviceBindings(self._session, self._inputs, self._outputs, device)
        self._games_per_run = _MAX_GAMES
        for size in PADDED_SIZES:
            self.run(self._example(size))

    def _measure(self, many: int) -> float:
        """Sets what `expected_seconds` gives, and returns the time for `many` games. The model must have one thread."""
        # By the wall clock, a model loaded beside a busy event loop would seem slow for good.
        self._seconds_for_one, seconds_for_many = self._time(1, time.thread_time), self._time(many, time.thread_time)
        self._seconds_per_extra = max(0, seconds_for_many - self._seconds_for_one) / (many - 1)
        return seconds_for_many

    def _time(self, games: int, timer: Callable[[], float]) -> float:
        inputs = self._example(games)
        return min(timeit.repeat(lambda: self.run(inputs), timer=timer, number=1, repeat=3))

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
