"""A policy's step as a function of named arrays, whether torch or onnxruntime runs it."""

from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from playcall.errors import BadInput
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import METADATA_KEY, PolicySpec
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.tensors import Tensors


class StepGraph(Protocol):
    spec: PolicySpec

    def run(self, feeds: ArrayDict) -> ArrayDict:
        """Every output from every input, all under their names in the policy file."""


def step_graph(
    graph: StepGraph, observations: ArrayDict, rewards: Array, state: ArrayDict, sample: bool, uniform: Array
) -> tuple[ArrayDict, ArrayDict, ArrayDict]:
    """The actions, the next state, and every output under its name in the policy file."""
    spec = graph.spec
    feeds = {join("state", name): array for name, array in state.items()}
    feeds |= {join("observation", s.name): observations[s.name].astype(s.dtype) for s in spec.observations}
    if spec.uses_reward:
        feeds["reward"] = rewards.astype(np.float32)
    if spec.noise_size:
        feeds |= {"sample": np.full(len(rewards), sample), "noise": uniform}
    results = graph.run(feeds)
    actions = {space.name: results[join("action", space.name)] for space in spec.actions}
    return actions, {name: results[join("next_state", name)] for name in state}, results


class TorchGraph(nn.Module):
    """Names are matched to positions here and nowhere else, so that no two tensors can swap."""

    def __init__(self, policy: TorchPolicy, spec: PolicySpec) -> None:
        super().__init__()
        self.policy = policy
        self.spec = spec
        self.input_names = [space.name for space in graph_inputs(spec)]
        self.output_names = [space.name for space in graph_outputs(spec)]
        self.eval()

    def arguments(self, named: Tensors) -> tuple[Tensors, Tensors, Tensor, Tensor, Tensor]:
        """The arguments of the policy's `forward`."""
        observations = {space.name: named[join("observation", space.name)] for space in self.spec.observations}
        state = {space.name: named[join("state", space.name)] for space in self.spec.state}
        rewards = named["reward"] if self.spec.uses_reward else torch.zeros_like(named["noise"][:, 0])
        return observations, state, rewards, named["sample"], named["noise"]

    def forward(self, inputs: list[Tensor]) -> list[Tensor]:
        results = self.policy(*self.arguments(dict(zip(self.input_names, inputs, strict=True))))
        named = {
            join(prefix, name): tensor
            for prefix, tensors in zip(("action", "next_state", "output"), results, strict=True)
            for name, tensor in tensors.items()
        }
        return [named[name] for name in self.output_names]

    @torch.no_grad()
    def run(self, feeds: ArrayDict) -> ArrayDict:
        outputs = self([torch.tensor(feeds[name], device=self.policy.device) for name in self.input_names])
        return {name: tensor.cpu().numpy() for name, tensor in zip(self.output_names, outputs, strict=True)}


class OnnxGraph:
    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        # Further threads would spin against the games for the same cores.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        metadata = self._session.get_modelmeta().custom_metadata_map
        if METADATA_KEY not in metadata:
            raise BadInput(f'it has no "{METADATA_KEY}" entry')
        self.spec = PolicySpec.from_json(metadata[METADATA_KEY])
        self._output_names = [space.name for space in graph_outputs(self.spec)]

    def run(self, feeds: ArrayDict) -> ArrayDict:
        return dict(zip(self._output_names, self._session.run(self._output_names, feeds), strict=True))


def open_policy_file(path: Path) -> OnnxGraph:
    model = path.read_bytes()
    try:
        return OnnxGraph(model)
    except Exception as error:  # onnxruntime's errors have no base class of their own.
        raise BadInput(f"{path} is not a policy file: {' '.join(str(error).split())}") from error
