"""What Step and Act share: waiting calls are merged into a batch, which runs each version's model once."""

import time
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from playcall.errors import PolicyFailed
from playcall.formats.members import Array, ArrayDict
from playcall.formats.noise import noise
from playcall.formats.spec import PolicySpec
from playcall_server.engine.checks import failing_rows, label, may_not_be_finite, name_rows
from playcall_server.engine.demonstrations import overridden
from playcall_server.engine.model import ModelInputs, ModelOutputs, Sampling
from playcall_server.engine.version import Version, as_index


class ModelRun:
    """One version's share of a batch. `rows` are its games' rows in the batch."""

    __slots__ = ("error", "inputs", "outputs", "rows", "seconds", "version")
    outputs: ModelOutputs
    seconds: float

    def __init__(self, version: Version, rows: Sequence[int], inputs: ModelInputs) -> None:
        self.version = version
        self.rows = rows
        self.inputs = inputs
        self.error: Exception | None = None

    def execute(self) -> None:
        """Changes no game, so it may be called on any thread. It sets `outputs` or `error`."""
        began = time.perf_counter()
        try:
            self.outputs = outputs = self.version.model.run(self.inputs)
            if outputs.floats is None or any(map(may_not_be_finite, outputs.floats)):
                self._check_outputs()
            if self.inputs.demonstrations:
                self.outputs = overridden(outputs, self.inputs.demonstrations, self.version.file_spec)
        except Exception as error:
            self.error = error
        self.seconds = time.perf_counter() - began

    def _check_outputs(self) -> None:
        for role, arrays in (("action", self.outputs.actions), ("state", self.outputs.state)):
            for name, array in arrays.items():
                if may_not_be_finite(array):
                    self._require(np.isfinite(array), role, name)
        # Even those not asked for: NaN logits still yield a valid-looking choice. Masked ones may be infinite.
        for name, array in self.outputs.outputs.items():
            if may_not_be_finite(array):
                self._require(array == array, "output", name)

    def _require(self, valid: Array, role: str, name: str) -> None:
        if rows := [self.rows[row] for row in failing_rows(valid)]:
            raise PolicyFailed(
                f"{self.version} gave NaN or infinity as {label(role, name)} in {name_rows(rows)}; nothing advanced",
                rows,
            )


class Batch(Protocol):
    """Nothing changes before `commit`, so a batch that fails is just dropped."""

    def prepare(self) -> list[ModelRun]:
        """Checks the calls, and gathers the model's inputs."""

    def commit(self, runs: list[ModelRun]) -> list[Any]:
        """Applies the executed runs, and returns one reply for each call."""


def concatenate(parts: Sequence[ArrayDict]) -> ArrayDict:
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def copied(arrays: ArrayDict) -> ArrayDict:
    return {name: array.copy() for name, array in arrays.items()}


def start_episodes(inputs: ModelInputs, rows: list[int]) -> None:
    """At an episode's first step the model sees zeros for the state and the reward. The state must be a copy."""
    inputs.rewards = rewards = list(inputs.rewards)
    for row in rows:
        rewards[row] = 0.0
    index = as_index(rows)
    for array in inputs.state.values():
        array[index] = 0


def sampling(spec: PolicySpec, mask: Sequence[bool], seeds: Sequence[int], step_numbers: Sequence[int]) -> Sampling:
    return Sampling(np.array(mask), noise(seeds, step_numbers, spec.noise_size))
