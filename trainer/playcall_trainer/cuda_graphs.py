"""Replays a function on a GPU as one CUDA graph, which launches all of its kernels at once."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

_WARM_UP_STEPS = 2

Groups = dict[str, dict[str, Tensor]]


def record(step: Callable[..., list[Tensor]], inputs: Sequence[Tensor]) -> tuple[Callable[[], None], list[Tensor]]:
    """Runs the step a few times. Returns a function that runs it again on what `inputs` then hold, and its outputs."""
    # cuBLAS and cuDNN set themselves up at their first use, which a graph cannot hold.
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(_WARM_UP_STEPS):
            step(*inputs)
        with _refusing_to_wait():
            step(*inputs)
    torch.cuda.current_stream().wait_stream(side)

    graph = torch.cuda.CUDAGraph()
    # A listening trainer answers its games from another thread meanwhile.
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        outputs = step(*inputs)
    return graph.replay, outputs


@contextmanager
def _refusing_to_wait() -> Iterator[None]:
    """A step that waits for the GPU must fail before its capture, as a failed capture breaks torch's random stream."""
    before = torch.cuda.get_sync_debug_mode()
    with warnings.catch_warnings(action="ignore"):  # Torch warns that the mode is a prototype.
        torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode(before)


class CudaGraph:
    """A function from groups of named tensors to more such groups, for inputs of the example's shapes."""

    def __init__(self, function: Callable[[Groups], Groups], example: Groups) -> None:
        self._inputs = _clones(example)

        def step() -> list[Tensor]:
            self._outputs = function(self._inputs)
            return []

        with torch.no_grad():
            self._replay, _ = record(step, ())

    def run(self, inputs: Mapping[str, Mapping[str, Any]]) -> Groups:
        """Takes arrays, or tensors on any device. The results are new tensors."""
        for group, places in self._inputs.items():
            for name, place in places.items():
                place.copy_(torch.as_tensor(inputs[group][name]), non_blocking=True)
        self._replay()
        return _clones(self._outputs)


def _clones(groups: Groups) -> Groups:
    return {group: {name: tensor.clone() for name, tensor in members.items()} for group, members in groups.items()}
