"""Writes a torch policy as one self-describing ONNX file."""

import copy
import gc
import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

import numpy as np
import onnx
import torch

from playcall.errors import BadInput
from playcall.formats.files import written_atomically
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.members import ArrayDict
from playcall.formats.spec import METADATA_KEY, PolicySpec
from playcall_trainer.export.graphs import OnnxGraph, TorchGraph
from playcall_trainer.export.parity import check_parity, example_feeds
from playcall_trainer.export.simplifying import simplified
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.networks.precision import without_tf32

_OPSET = 20
# The exporter would fix the batch axis at 1, and could confuse it with another axis of the same small size.
EXAMPLE_BATCH = 37


def export_policy(policy: TorchPolicy, spec: PolicySpec, path: Path) -> None:
    """The file appears only once it has passed the parity check."""
    graph = TorchGraph(copy.deepcopy(policy).cpu(), policy.for_serving(spec))
    model = to_onnx(graph).SerializeToString()
    check_parity(graph, OnnxGraph(model))
    with written_atomically(path) as file:
        file.write(model)


def require_exportable(policy: TorchPolicy, suspects: str) -> None:
    """A trial export, so that a user's module which ONNX cannot express fails before training and not after it."""
    with torch.random.fork_rng(devices=()):
        graph = TorchGraph(copy.deepcopy(policy).cpu(), policy.for_serving(policy.spec()))
        try:
            # The exporter prints the graph that it had traced so far.
            with redirect_stderr(io.StringIO()):
                check_parity(graph, OnnxGraph(to_onnx(graph).SerializeToString()))
        except Exception as error:  # The exporter's and onnxruntime's errors share no base class.
            cause = str(error.__cause__ or error).strip().splitlines()[0]
            raise BadInput(f"{suspects} cannot be exported to ONNX: {cause}") from error


def to_onnx(graph: TorchGraph) -> onnx.ModelProto:
    return trace(graph, graph.spec, example_feeds(graph, EXAMPLE_BATCH, np.random.default_rng(0)))


def trace(step: torch.nn.Module, spec: PolicySpec, feeds: ArrayDict) -> onnx.ModelProto:
    """`step` takes and returns lists of tensors, in the order of the policy file's inputs and outputs."""
    input_names, output_names = ([space.name for space in spaces(spec)] for spaces in (graph_inputs, graph_outputs))
    inputs = [torch.tensor(feeds[name]) for name in input_names]
    # The exporter's warnings are about its own internals. The parity check verifies the result.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad(), without_tf32(), _without_gc():
        program = torch.onnx.export(
            step,
            (inputs,),
            input_names=input_names,
            output_names=output_names,
            dynamic_shapes=([{0: torch.export.Dim("batch")} for _ in inputs],),
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    model = simplified(program.model_proto)
    # The exporter's metadata holds the source paths of whoever trained the policy.
    body = model.graph
    for part in (body, *body.node, *body.input, *body.output, *body.value_info, *body.initializer):
        part.ClearField("metadata_props")
    onnx.helper.set_model_props(model, {METADATA_KEY: spec.to_json()})
    return model


@contextmanager
def _without_gc() -> Iterator[None]:
    """The exporter makes so many objects that collecting among them would take a sixth of its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
