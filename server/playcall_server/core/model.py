"""A policy file, checked against its spec and ready to run."""

import hashlib
import time
import timeit
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import onnxruntime

from playcall.errors import BadInput, PolicyFailed
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.members import Array, ArrayDict
from playcall.formats.noise import noise
from playcall.formats.spec import METADATA_KEY, PolicySpec, Space
from playcall_server.core.bindings import SIZES, Bindings, padded
from playcall_server.core.runtime import Device, device_of, one_line, start_session, usable_cores

_ONNX_TYPES = {"float32": "float", "float64": "double"}
# A larger batch runs in parts, because onnxruntime keeps the memory of its largest run for good.
_MOST_GAMES = SIZES[-1]
_WARM_UP_GAMES = 16
# For those games on one thread. A lighter model loses more by waking further threads than it gains from them.
_HEAVY_SECONDS = 0.0004


@dataclass(slots=True)
class Inputs:
    """One row per game. Members are in the order of the spec."""

    observations: ArrayDict
    state: ArrayDict
    rewards: Array
    sample: Array
    seeds: Array
    step_numbers: Array


@dataclass(slots=True)
class Outcome:
    actions: ArrayDict
    state: ArrayDict
    outputs: ArrayDict


class Model:
    """The pure step function of one policy file."""

    def __init__(self, content: bytes, device: Device, *, bind: bool = False) -> None:
        """`bind` runs it as it would be run on a GPU, whatever the device."""
        self.digest = hashlib.sha256(content).digest()
        self._session = start_session(content, device, threads=1)
        self.device = device_of(self._session)
        metadata = self._session.get_modelmeta().custom_metadata_map
        if METADATA_KEY not in metadata:
            raise BadInput(f'it has no "{METADATA_KEY}" metadata, so it is not a policy file')
        self.spec = PolicySpec.from_json(metadata[METADATA_KEY])
        inputs, self._outputs = graph_inputs(self.spec), graph_outputs(self.spec)
        _check_graph("input", self._session.get_inputs(), inputs)
        _check_graph("output", self._session.get_outputs(), self._outputs)
        self._input_names = [space.name for space in inputs]
        self._output_names = [space.name for space in self._outputs]
        self._bindings = None
        if bind or self.device == Device.CUDA:
            self._bindings = Bindings(self._session, inputs, self._outputs, self.device.value)
            for size in SIZES:
                self.run(self._example(size))
        # Timed while it has one thread, since only that thread's time is counted.
        self._seconds_for_one, seconds_for_many = self._warm_up(1), self._warm_up(_WARM_UP_GAMES)
        self._seconds_per_extra = max(0, seconds_for_many - self._seconds_for_one) / (_WARM_UP_GAMES - 1)
        if not self._bindings and seconds_for_many > _HEAVY_SECONDS and (cores := usable_cores()) > 1:
            self._session = start_session(content, self.device, threads=cores)
            self.run(self._example(_WARM_UP_GAMES))

    def expected_seconds(self, games: int) -> float:
        if self._bindings:
            games = padded(games)
        return self._seconds_for_one + self._seconds_per_extra * (games - 1)

    def run(self, inputs: Inputs) -> Outcome:
        spec, games = self.spec, len(inputs.rewards)
        feeds = [*inputs.observations.values(), *inputs.state.values()]
        if spec.uses_reward:
            feeds.append(inputs.rewards)
        if spec.noise_size:
            feeds += [inputs.sample, self._noise(inputs)]
        if games <= _MOST_GAMES:
            arrays = self._infer(feeds)
        else:
            starts = range(0, games, _MOST_GAMES)
            parts = [self._infer([feed[start : start + _MOST_GAMES] for feed in feeds]) for start in starts]
            arrays = [np.concatenate(each) for each in zip(*parts, strict=True)]
        results = iter(arrays)
        return Outcome(
            actions={space.name: next(results) for space in spec.actions},
            state={space.name: next(results) for space in spec.state},
            outputs={space.name: next(results) for space in spec.outputs},
        )

    def _infer(self, feeds: list[Array]) -> list[Array]:
        games = len(feeds[0])
        try:
            if self._bindings:
                arrays = self._bindings.run(feeds)
            else:
                arrays = self._session.run(self._output_names, dict(zip(self._input_names, feeds, strict=True)))
        except Exception as error:  # onnxruntime's errors have no narrower base class
            raise PolicyFailed(f"the model failed: {one_line(error)}") from None
        for space, array in zip(self._outputs, arrays, strict=True):
            if array.shape != (games, *space.shape):
                raise PolicyFailed(
                    f'the model gave "{space.name}" the shape {list(array.shape)}, not {[games, *space.shape]}'
                )
        return arrays

    def _noise(self, inputs: Inputs) -> Array:
        if np.count_nonzero(inputs.sample):
            return noise(inputs.seeds, inputs.step_numbers, self.spec.noise_size)
        # The hash costs as much as a small model, and greedy games ignore it.
        return np.full((len(inputs.sample), self.spec.noise_size), 0.5, np.float32)

    def _warm_up(self, games: int) -> float:
        """Proves that the model runs at this batch size, and returns the seconds that it takes."""
        inputs = self._example(games)
        # By the wall clock, a model loaded beside a busy event loop would seem slow for good.
        return min(timeit.repeat(lambda: self.run(inputs), timer=time.thread_time, number=1, repeat=3))

    def _example(self, games: int) -> Inputs:
        # Ones, because a mask of zeros allows nothing.
        observations = {
            space.name: np.clip(space.zeros(games) + 1, *space.bounds).astype(space.dtype)
            for space in self.spec.observations
        }
        state = {space.name: space.zeros(games) for space in self.spec.state}
        ones = np.ones(games, np.uint64)
        return Inputs(observations, state, np.zeros(games, np.float32), np.zeros(games, bool), ones, ones)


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
            raise BadInput(f'its {role} "{space.name}" has shape {tensor.shape}, but its spec says {batched(space)}')


def _fits(shape: Sequence[int | str | None], space: Space) -> bool:
    expected = (None, *space.shape)
    return len(shape) == len(expected) and all(
        size == wanted or not isinstance(size, int) for size, wanted in zip(shape, expected, strict=True)
    )


def batched(space: Space) -> str:
    """A space's shape as a message shows it."""
    return f"[{', '.join(['batch', *map(str, space.shape)])}]"
