"""A policy file on onnxruntime with nothing around it. Triton's back end loads this file too, so it stands alone."""

import os
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

State = list[NDArray[Any]]


class BareModel:
    def __init__(self, policy: Path, threads: int, *, spin: bool = False) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spin)))
        self._model = onnxruntime.InferenceSession(policy, options, providers=["CPUExecutionProvider"])
        self._shapes = {each.name: each.shape[1:] for each in self._model.get_inputs()}
        self._bytes = {each.name for each in self._model.get_inputs() if each.type == "tensor(uint8)"}
        self._state = [name for name in self._shapes if name.startswith("state")]
        self._outputs = ["action", *(f"next_{name}" for name in self._state)]
        self._greedy: dict[int, dict[str, NDArray[Any]]] = {}

    def initial_state(self, games: int) -> State:
        return [np.zeros((games, *self._shapes[name]), "u1" if name in self._bytes else "f4") for name in self._state]

    def step(self, observations: NDArray[Any], state: State) -> tuple[NDArray[Any], State]:
        games = len(observations)
        if games not in self._greedy:
            noise = np.full((games, *self._shapes["noise"]), 0.5, np.float32)
            self._greedy[games] = {"sample": np.zeros(games, bool), "noise": noise}
        feeds = {"observation": observations, **self._greedy[games], **dict(zip(self._state, state, strict=True))}
        actions, *state = self._model.run(self._outputs, feeds)
        return actions, state

    def actions(self, script: NDArray[Any]) -> list[Any]:
        state, taken = self.initial_state(script.shape[1]), []
        for observations in script:
            actions, state = self.step(observations, state)
            taken.append(actions.tolist())
        return taken

    def steps_per_second(self, script: NDArray[Any], seconds: float) -> float:
        calls, began, state = 0, time.perf_counter(), self.initial_state(script.shape[1])
        while (elapsed := time.perf_counter() - began) < seconds:
            _, state = self.step(script[calls % len(script)], state)
            calls += 1
        return float(calls * script.shape[1] / elapsed)


def fastest(policy: Path, script: NDArray[Any], seconds: float) -> BareModel:
    """On one thread or on every core, whichever steps through the script faster."""
    models = [BareModel(policy, threads, spin=True) for threads in {1, os.cpu_count() or 1}]
    return max(models, key=lambda model: model.steps_per_second(script, seconds))
