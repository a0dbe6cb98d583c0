"""Consecutive operators of a gradient step, which onnxruntime runs on memory that torch owns."""

from collections.abc import Callable
from typing import Any

import onnxruntime
import torch
from onnx import helper
from torch import Tensor
from torch.fx import Node

from playcall_trainer.agents.shared.compiled.operators import Graph, example, onnx_type

_OPSET, _IR_VERSION = 20, 10


def allocate(node: Node) -> Tensor:
    return torch.empty(example(node).shape, dtype=example(node).dtype)


class Segment:
    """One ONNX graph, with the contiguous tensors that it reads and writes. `build` comes before `run`."""

    def __init__(self, name_of: Callable[[Node], str]) -> None:
        self.graph = Graph(name_of)
        self.names: dict[Node, Any] = {}
        """The name of each traced value in the graph, or a list of names for an operator with several results."""
        self.inputs: dict[str, Tensor] = {}
        self.outputs: dict[str, Tensor] = {}

    def read(self, node: Node, tensor: Tensor) -> None:
        self.names[node] = f"input_{node.name}"
        self.inputs[self.names[node]] = tensor

    def tensor(self, node: Node) -> Tensor:
        """The memory in which the graph leaves one of its values."""
        name = self.names[node]
        if name in self.inputs:
            return self.inputs[name]
        if name not in self.graph.computed:
            name = self.graph.add("Identity", name)
        return self.outputs.setdefault(name, allocate(node))

    def build(self, threads: int) -> None:
        inputs, outputs = (
            [helper.make_tensor_value_info(name, onnx_type(each.dtype), each.shape) for name, each in side.items()]
            for side in (self.inputs, self.outputs)
        )
        graph = helper.make_graph(self.graph.nodes, "step", inputs, outputs, self.graph.constants)
        model = helper.make_model(graph, ir_version=_IR_VERSION, opset_imports=[helper.make_opsetid("", _OPSET)])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Its threads must leave the cores to torch and to the games as soon as the graph has run.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # An arena for each segment would hold memory that the others, and torch, could reuse.
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        self._binding = self._session.io_binding()
        for bind, side in (self._binding.bind_input, self.inputs), (self._binding.bind_output, self.outputs):
            for name, tensor in side.items():
                bind(name, "cpu", 0, onnx_type(tensor.dtype), list(tensor.shape), tensor.data_ptr())

    def run(self) -> None:
        self._session.run_with_iobinding(self._binding)
