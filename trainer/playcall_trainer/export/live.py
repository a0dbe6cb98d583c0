"""Runs a function of a torch module through onnxruntime, on the weights that the module holds at that moment."""

import copy
import io
import logging
import warnings
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import redirect_stderr
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from playcall.formats.members import ArrayDict
from playcall_trainer.networks.precision import without_tf32
from playcall_trainer.tensors import Tensors

Key = tuple[str, str]
"""A group of tensors, and a name within it."""

_OPSET = 20
# With constant weights, onnxruntime rearranges a convolutional network so that it runs about three times as fast.
# That takes a new session for each set of weights, which costs as much as running this many rows.
_ROWS_TO_REPAY_A_COPY = 256


@dataclass(frozen=True)
class LiveModel:
    """A function's graph. It serves any module that is built like the one that it was traced from."""

    model: onnx.ModelProto
    """Its weights are inputs."""
    inputs: dict[str, Key]
    """By their names in the graph. Those that the function does not read are left out."""
    weights: dict[str, str]
    """The names in the module of the parameters and buffers that it reads."""
    outputs: dict[str, list[str]]
    """The names in each group, in the graph's order."""


def trace_live(
    function: Callable[[Any, dict[str, Tensors]], dict[str, Tensors]],
    module: nn.Module,
    batched: dict[str, Tensors],
    unbatched: dict[str, Tensors],
) -> LiveModel:
    """`function` takes the module and groups of tensors. Those in `batched` have a first axis of any size.

    The weights are traced as inputs, so that no optimisation can fold their present values into a constant.
    """
    # Importing the rewrites takes a second, which a run that exports nothing yet need not wait for.
    from playcall_trainer.export.simplifying import simplified

    weights = {name: tensor.detach().clone() for name, tensor in (*module.named_parameters(), *module.named_buffers())}
    tensors = dict(_flattened(batched | unbatched | {"weights": weights}))
    keys = {f"input_{number}": key for number, key in enumerate(tensors)}
    flat = _Flat(_Applied(function, copy.deepcopy(module)), list(tensors), [*batched, *unbatched])
    batch = {0: torch.export.Dim("batch")}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()), torch.no_grad(), without_tf32():
        outputs = {group: list(members) for group, members in flat.grouped(list(tensors.values())).items()}
        program = torch.onnx.export(
            flat.eval(),
            (list(tensors.values()),),
            input_names=list(keys),
            output_names=[f"output_{number}" for number in range(sum(map(len, outputs.values())))],
            dynamic_shapes=([batch if group in batched else {} for group, _ in tensors],),
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    model = simplified(program.model_proto)
    _keep_inputs(model.graph, set(_names_read(model.graph)))
    read = [each.name for each in model.graph.input]
    live = {name: keys[name][1] for name in read if keys[name][0] == "weights"}
    return LiveModel(model, {name: keys[name] for name in read if name not in live}, live, outputs)


class LiveGraph:
    """Reads the module's weights where torch keeps them, so it sees each update with no copying. Each round:

    graph.follow_weights(rows)   # after the weights have changed
    graph.run(inputs)            # any number of times
    """

    def __init__(self, model: LiveModel, module: nn.Module) -> None:
        self._model = model
        paths = (path.rpartition(".") for path in model.weights.values())
        self._places = [(module.get_submodule(owner), name) for owner, _, name in paths]
        self._addresses: list[int] | None = None
        self._convolves = any(node.op_type == "Conv" for node in model.model.graph.node)
        self.follow_weights(0)

    def follow_weights(self, rows: int) -> None:
        """`rows` is about how many will be run before the weights next change."""
        weights = [getattr(owner, name) for owner, name in self._places]
        if self._convolves and rows >= _ROWS_TO_REPAY_A_COPY:
            self._open(weights, shared=False)
            self._addresses = None
        elif (addresses := [weight.data_ptr() for weight in weights]) != self._addresses:
            self._open(weights, shared=True)
            self._addresses = addresses

    def run(self, inputs: Mapping[str, Mapping[str, Any]]) -> dict[str, ArrayDict]:
        """Takes arrays, or tensors on the CPU. The results are new arrays."""
        feeds = {feed: np.asarray(inputs[group][name]) for feed, (group, name) in self._model.inputs.items()}
        results = iter(self._session.run(self._output_names, feeds))
        return {group: dict(zip(names, results, strict=False)) for group, names in self._model.outputs.items()}

    def _open(self, weights: list[Tensor], *, shared: bool) -> None:
        """The session either shares the weights' memory, or takes a copy of them as constants."""
        options = onnxruntime.SessionOptions()
        # Only convolutions repay further threads, and those must not spin against the games for the same cores.
        options.intra_op_num_threads = torch.get_num_threads() if self._convolves else 1
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 4
        # `view` refuses a weight that is not contiguous, whose memory could not be shared.
        views = (weight.detach().view(-1).numpy().reshape(weight.shape) for weight in weights)
        arrays = dict(zip(self._model.weights, views, strict=True))
        model = copy.deepcopy(self._model.model)
        model.graph.initializer.extend(onnx.numpy_helper.from_array(array, name) for name, array in arrays.items())
        if shared:
            # An initializer that is also an input need not be fed, and onnxruntime does not take it for a constant.
            values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(array) for name, array in arrays.items()}
            for name, value in values.items():
                options.add_initializer(name, value)
            self._kept_alive = arrays, values
        else:
            _keep_inputs(model.graph, self._model.inputs)
        self._session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        self._output_names = [output.name for output in self._session.get_outputs()]


class _Applied(nn.Module):
    """The function as a module's `forward`, which is what `functional_call` can give other weights to."""

    def __init__(self, function: Callable[[Any, dict[str, Tensors]], dict[str, Tensors]], module: nn.Module) -> None:
        super().__init__()
        self.function, self.module = function, module

    def forward(self, inputs: dict[str, Tensors]) -> dict[str, Tensors]:
        return self.function(self.module, inputs)


class _Flat(nn.Module):
    """From one list of the inputs and the weights, to one list of the outputs."""

    def __init__(self, applied: _Applied, keys: list[Key], groups: list[str]) -> None:
        super().__init__()
        self.applied, self.keys, self.groups = applied, keys, groups

    def grouped(self, tensors: list[Tensor]) -> dict[str, Tensors]:
        inputs: dict[str, Tensors] = {group: {} for group in (*self.groups, "weights")}
        for (group, name), tensor in zip(self.keys, tensors, strict=True):
            inputs[group][name] = tensor
        weights = {f"module.{name}": tensor for name, tensor in inputs.pop("weights").items()}
        outputs: dict[str, Tensors] = torch.func.functional_call(self.applied, weights, (inputs,))
        return outputs

    def forward(self, tensors: list[Tensor]) -> list[Tensor]:
        return [tensor for _, tensor in _flattened(self.grouped(tensors))]


def _flattened(groups: dict[str, Tensors]) -> Iterator[tuple[Key, Tensor]]:
    return (((group, name), tensor) for group, members in groups.items() for name, tensor in members.items())


def _keep_inputs(graph: onnx.GraphProto, names: Container[str]) -> None:
    kept = [each for each in graph.input if each.name in names]
    del graph.input[:]
    graph.input.extend(kept)


def _names_read(graph: onnx.GraphProto) -> Iterator[str]:
    yield from (output.name for output in graph.output)
    for node in graph.node:
        yield from node.input
        for attribute in node.attribute:
            yield from _names_read(attribute.g)
