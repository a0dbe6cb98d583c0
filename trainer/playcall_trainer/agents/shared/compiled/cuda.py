"""Replays a step on a GPU as one CUDA graph, which launches all of its kernels at once."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

_WARM_UP_STEPS = 3


def record(step: Callable[..., list[Tensor]], inputs: Sequence[Tensor]) -> tuple[Callable[[], None], list[Tensor]]:
    """Runs the step a few times. Returns a function that runs it again on what `inputs` then hold, and its outputs."""
    # cuBLAS and cuDNN set themselves up at their first use, which a graph cannot hold.
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(_WARM_UP_STEPS):
            step(*inputs)
    torch.cuda.current_stream().wait_stream(side)

    graph = torch.cuda.CUDAGraph()
    # A listening trainer answers its games from another thread meanwhile.
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        outputs = step(*inputs)
    return graph.replay, outputs
