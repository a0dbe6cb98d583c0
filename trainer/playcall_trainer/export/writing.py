"""Writes a torch policy as one self-describing ONNX file."""

import copy
import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch

from playcall.formats.spec import METADATA_KEY, PolicySpec
from playcall_trainer.export.graphs import OnnxGraph, TorchGraph
from playcall_trainer.export.parity import check_parity, example_feeds
from playcall_trainer.export.simplifying import simplified
from playcall_trainer.files import written_atomically
from playcall_trainer.networks.policy import TorchPolicy

_OPSET = 20
# The exporter would fix the batch axis at 1, and could confuse it with another axis of the same small size.
_EXAMPLE_BATCH = 37


def export_policy(policy: TorchPolicy, spec: PolicySpec, path: Path) -> None:
    """The file appears only once it has passed the parity check."""
    graph = TorchGraph(copy.deepcopy(policy).cpu(), spec)
    model = to_onnx(graph).SerializeToString()
    check_parity(graph, OnnxGraph(model))
    with written_atomically(path) as file:
        file.write(model)


def to_onnx(graph: TorchGraph) -> onnx.ModelProto:
    feeds = example_feeds(graph, _EXAMPLE_BATCH, np.random.default_rng(0))
    inputs = [torch.tensor(feeds[name]) for name in graph.input_names]
    # The exporter's warnings are about its own internals. The parity check verifies the result.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            graph,
            (inputs,),
            input_names=graph.input_names,
            output_names=graph.output_names,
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
    onnx.helper.set_model_props(model, {METADATA_KEY: graph.spec.to_json()})
    return model
