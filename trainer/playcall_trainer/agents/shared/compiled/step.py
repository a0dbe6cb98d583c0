"""An algorithm's gradient step, which runs eagerly until it is told to compile."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, Generic, ParamSpec, TypeVar
from weakref import WeakMethod

import numpy as np
import torch
from torch import Tensor

from playcall_trainer import cuda_graphs
from playcall_trainer.agents.shared.compiled import cpu
from playcall_trainer.agents.shared.optimiser import Optimiser

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class GradientStep(Generic[Arguments, Result]):
    """Wraps a method that computes losses and minimises them. An algorithm calls it in the method's place:

        self.gradient_step = GradientStep(self._step, [self.optimiser], planned=steps_in_the_run)
        terms = self.gradient_step(batch, clip_range)

    The method must be a function of tensors, because a replay runs none of its Python:

    - Whatever varies is an argument, or is a tensor that changes in place, as weights and normalisers do. Arguments
      are tensors and floats, in any tuples, dictionaries and dataclasses. A float arrives as a tensor when compiled.
    - It changes nothing except through `optimisers`, and never branches on a tensor's value.
    """

    def __init__(
        self,
        method: Callable[Arguments, Result],
        optimisers: Sequence[Optimiser],
        *,
        planned: float,
        obstacle: str | None = None,
    ) -> None:
        """`planned` is how many steps the whole run takes. `obstacle` says why these settings cannot be compiled."""
        # A cycle of references would keep a finished run's replay buffer in memory.
        self._method = WeakMethod(method)
        self._optimisers = optimisers
        self.planned = planned
        self.obstacle = obstacle or next((each.obstacle for each in optimisers if each.obstacle), None)
        self._on_failure: Callable[[Exception], None] | None = None
        self._threads = 1
        self._recordings: dict[Hashable, _Recording] = {}

    @property
    def compiled(self) -> bool:
        return self._on_failure is not None

    def compile(self, on_failure: Callable[[Exception], None]) -> None:
        """From now on, each shape of batch is recorded when it is first met, and then replayed.

        On a CPU, a replay uses as many threads as torch has now.
        If recording fails, `on_failure` is told. Unless it raises, this step and all later ones run eagerly.
        """
        self._on_failure, self._threads = on_failure, torch.get_num_threads()

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        method = self._method()
        assert method and not kwargs, "a step's algorithm calls it, with positional arguments"
        # An optimiser makes its state in a run's first step, so that step is eager whether or not the run resumes.
        if not (self._on_failure and all(each.started for each in self._optimisers)):
            return method(*args, **kwargs)
        inputs: list[Tensor | float] = []
        form: list[Hashable] = [each.adds_a_loss for each in self._optimisers]
        _flatten(args, inputs, form)
        if (key := tuple(form)) not in self._recordings:
            try:
                self._recordings[key] = _Recording(method, args, inputs, self._optimisers, self._threads)
            except Exception as error:  # Neither torch's tracer nor onnxruntime has a base class for its errors.
                self._on_failure(error)
                self._on_failure, self._recordings = None, {}
                return method(*args, **kwargs)
        result: Result = self._recordings[key].replay(inputs)
        return result


class _Recording:
    """A step for arguments of one form. Making it leaves the weights, optimisers and random streams as they were."""

    def __init__(
        self,
        method: Callable[..., Any],
        args: Any,
        inputs: list[Tensor | float],
        optimisers: Sequence[Optimiser],
        threads: int,
    ) -> None:
        device = optimisers[0].device
        self._optimisers = optimisers
        self._inputs = [
            torch.as_tensor(each, device=device).clone(memory_format=torch.contiguous_format) for each in inputs
        ]
        on_gpu = device.type == "cuda"

        def step(*tensors: Tensor) -> list[Tensor]:
            self._result = method(*_rebuilt(args, iter(tensors)))
            outputs: list[Any] = [each.last_norm for each in optimisers]
            _flatten(self._result, outputs, [])
            return outputs

        with ExitStack() as stack:
            stack.enter_context(torch.random.fork_rng([device] if on_gpu else []))
            for optimiser in optimisers:
                stack.enter_context(optimiser.recording())
            record = cuda_graphs.record if on_gpu else partial(cpu.record, threads=threads)
            self._replay, outputs = record(step, self._inputs)
        self._norms, self._outputs = outputs[: len(optimisers)], outputs[len(optimisers) :]

    def replay(self, inputs: list[Tensor | float]) -> Any:
        for place, given in zip(self._inputs, inputs, strict=True):
            if isinstance(given, float):
                place.fill_(given)
            else:
                place.copy_(given)
        for optimiser in self._optimisers:
            optimiser.before_replay()
        self._replay()
        for optimiser, norm in zip(self._optimisers, self._norms, strict=True):
            optimiser.after_replay(norm)
        return _rebuilt(self._result, map(Tensor.clone, self._outputs))


def _flatten(record: Any, inputs: list[Tensor | float], form: list[Hashable]) -> None:
    """Adds a record's tensors and floats to `inputs`, and whatever a recording depends on to `form`."""
    if isinstance(record, Tensor):
        inputs.append(record)
        form.append(record.shape)
    elif isinstance(record, float):
        inputs.append(record)
    elif record is None or isinstance(record, int):
        form.append(record)
    elif not isinstance(record, np.ndarray):
        parts = record if isinstance(record, tuple) else (record if isinstance(record, dict) else vars(record)).values()
        for part in parts:
            _flatten(part, inputs, form)


def _rebuilt(record: Any, tensors: Iterator[Tensor]) -> Any:
    """The record with `tensors` in the places that `_flatten` reads. A step cannot read an array, so it gets none."""
    if isinstance(record, Tensor | float):
        return next(tensors)
    if record is None or isinstance(record, int):
        return record
    if isinstance(record, np.ndarray):
        return None
    if isinstance(record, tuple):
        return tuple([_rebuilt(part, tensors) for part in record])
    parts = record if isinstance(record, dict) else vars(record)
    return type(record)(**{key: _rebuilt(part, tensors) for key, part in parts.items()})
