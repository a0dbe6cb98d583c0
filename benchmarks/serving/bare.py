"""A policy file on onnxruntime with nothing around it. Triton's Python back end imports this, without Playcall."""

import os
import time
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.serving.script import Inputs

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

    def initial_state(self, games: int) -> State:
        return [np.zeros((games, *self._shapes[name]), "u1" if name in self._bytes else "f4") for name in self._state]

    def step(self, inputs: Inputs, state: State) -> tuple[NDArray[Any], State]:
        """Samples the actions. A game that starts an episode has its rows of `state` zeroed in place."""
        rewards, starts = inputs.rewards, inputs.episode_starts
        if np.count_nonzero(starts):
            rewards = rewards * ~starts
            for each in state:
                each[starts] = 0
        feeds = {"observation": inputs.observations, "reward": rewards, "noise": inputs.noise}
        feeds["sample"] = _all_true(len(rewards))
        feeds.update(zip(self._state, state, strict=True))
        actions, *state = self._model.run(self._outputs, feeds)
        return actions, state

    def actions(self, script: list[Inputs]) -> list[Any]:
        state, taken = self.initial_state(len(script[0].rewards)), []
        for inputs in script:
            actions, state = self.step(inputs, state)
            taken.append(actions.tolist())
        return taken

    def steps_per_second(self, script: list[Inputs], seconds: float) -> float:
        games = len(script[0].rewards)
        calls, began, state = 0, time.perf_counter(), self.initial_state(games)
        while (elapsed := time.perf_counter() - began) < seconds:
            _, state = self.step(script[calls % len(script)], state)
            calls += 1
        return calls * games / elapsed


@cache
def _all_true(games: int) -> NDArray[np.bool_]:
    return np.ones(games, bool)


def fastest(policy: Path, script: list[Inputs], seconds: float) -> BareModel:
    """On one thread or on every core, whichever steps through the script faster."""
    models = [BareModel(policy, threads, spin=True) for threads in {1, os.cpu_count() or 1}]
    return max(models, key=lambda model: model.steps_per_second(script, seconds))
