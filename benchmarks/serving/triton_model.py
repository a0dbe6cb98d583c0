"""The model that Triton's Python back end runs: one onnxruntime call for all the requests of a batch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as backend

from benchmarks.serving.bare import BareModel, State


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        given = {key: each["string_value"] for key, each in json.loads(arguments["model_config"])["parameters"].items()}
        self._model = BareModel(Path(given["policy"]), int(given["threads"]))
        self._states: dict[int, State] = {}

    def execute(self, requests: list[Any]) -> list[Any]:
        sequences = [request.correlation_id() for request in requests]
        seen = [request.inputs()[0].as_numpy()[0] for request in requests]
        states = [
            self._states.get(sequence) or self._model.initial_state(len(rows))
            for sequence, rows in zip(sequences, seen, strict=True)
        ]
        state = [np.concatenate(parts) for parts in zip(*states, strict=True)]
        actions, state = self._model.step(np.concatenate(seen), state)
        responses, end = [], 0
        for request, sequence, observations in zip(requests, sequences, seen, strict=True):
            rows = slice(end, end := end + len(observations))
            self._states[sequence] = [each[rows] for each in state]
            if request.flags() & backend.TRITONSERVER_REQUEST_FLAG_SEQUENCE_END:
                del self._states[sequence]
            responses.append(backend.InferenceResponse([backend.Tensor("action", actions[None, rows])]))
        return responses
