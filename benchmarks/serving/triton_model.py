"""The model that Triton's Python back end runs: one onnxruntime call for all the requests of a batch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as backend

from benchmarks.serving.bare import BareModel, State
from benchmarks.serving.script import Inputs


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        given = {key: each["string_value"] for key, each in json.loads(arguments["model_config"])["parameters"].items()}
        self._model = BareModel(Path(given["policy"]), int(given["intra_op_thread_count"]))
        self._states: dict[int, State] = {}

    def execute(self, requests: list[Any]) -> list[Any]:
        sequences = [request.correlation_id() for request in requests]
        seen, packed = _tensors(requests, "observations"), _tensors(requests, "packed")
        states = [
            self._states.get(sequence) or self._model.initial_state(len(rows))
            for sequence, rows in zip(sequences, seen, strict=True)
        ]
        state = [np.concatenate(parts) for parts in zip(*states, strict=True)]
        actions, state = self._model.step(Inputs.unpack(np.concatenate(seen), np.concatenate(packed)), state)
        responses, end = [], 0
        for request, sequence, observations in zip(requests, sequences, seen, strict=True):
            rows = slice(end, end := end + len(observations))
            self._states[sequence] = [each[rows] for each in state]
            if request.flags() & backend.TRITONSERVER_REQUEST_FLAG_SEQUENCE_END:
                del self._states[sequence]
            responses.append(backend.InferenceResponse([backend.Tensor("actions", actions[None, rows])]))
        return responses


def _tensors(requests: list[Any], name: str) -> list[Any]:
    return [backend.get_input_tensor_by_name(request, name).as_numpy()[0] for request in requests]
