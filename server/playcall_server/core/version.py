"""One version of a policy, and one run of it."""

import math
import time
from itertools import count

import numpy as np

from playcall.errors import BadInput, PolicyFailed
from playcall.formats.members import Array
from playcall_server import metrics
from playcall_server.core.checks import failing_rows, label, name_rows
from playcall_server.core.columns import Columns
from playcall_server.core.model import Inputs, Model, Outcome

# Some rows of a batch. The usual case is all of them, where a slice saves a copy of every array.
Rows = Array | slice
ALL_ROWS = slice(None)

_editions = count()


class Version:
    """A model, with the state and the last reply of each game that plays it. Versions may differ in their state."""

    def __init__(self, name: str, number: int, model: Model) -> None:
        self.name = name
        self.number = number
        # Unlike the number, this tells a file from one that has replaced it.
        self.edition = next(_editions)
        # Its file was deleted or replaced, so it only serves the games that it has begun.
        self.retired = False
        self.last_act = -math.inf
        self.model = model
        self.spec = model.spec
        self.state = Columns(self.spec.state)
        self.actions = Columns(self.spec.actions)
        self.outputs = Columns(self.spec.outputs)
        kept = (*self.spec.state, *self.spec.actions, *self.spec.outputs)
        self.bytes_per_game = sum(space.size * space.dtype.itemsize for space in kept)
        self.series = metrics.VersionSeries(name, number)

    def __str__(self) -> str:
        return f'policy "{self.name}@{self.number}"'

    def reserve(self, capacity: int) -> None:
        for columns in (self.state, self.actions, self.outputs):
            columns.reserve(capacity)

    def remember(self, slots: Array, outcome: Outcome) -> None:
        self.state.scatter(slots, outcome.state)
        self.actions.scatter(slots, outcome.actions)
        self.outputs.scatter(slots, outcome.outputs)

    def check_outputs(self, names: list[str]) -> None:
        known = [space.name for space in self.spec.outputs]
        for name in names:
            if name not in known:
                raise BadInput(f'{self} has no output "{name}"; it has {known or "none"}')

    def check_can_sample(self) -> None:
        if not self.spec.noise_size:
            raise BadInput(f"{self} cannot sample: it takes no noise")


class Run:
    """One version's share of a batch. It owns its inputs, so `execute` may be called on any thread."""

    outcome: Outcome
    seconds: float

    def __init__(self, version: Version, rows: Rows, inputs: Inputs) -> None:
        self.version = version
        self.rows = rows
        self.size = len(inputs.rewards)
        self.expected_seconds = version.model.expected_seconds(self.size)
        self._inputs = inputs

    def execute(self) -> None:
        began = time.perf_counter()
        self.outcome = self.version.model.run(self._inputs)
        self.seconds = time.perf_counter() - began
        self.version.series.model_seconds.observe(self.seconds)
        self.version.series.batch_size.observe(self.size)
        for role, members in (("action", self.outcome.actions), ("state", self.outcome.state)):
            for name, array in members.items():
                if array.dtype.kind == "f":
                    self._require(np.isfinite(array), role, name)
        # Even those not asked for: NaN logits still yield a choice that looks sound. Masked ones may be infinite.
        for name, array in self.outcome.outputs.items():
            self._require(array == array, "output", name)

    def _require(self, sound: Array, role: str, name: str) -> None:
        if rows := failing_rows(sound):
            if not isinstance(self.rows, slice):
                rows = self.rows[rows].tolist()
            raise PolicyFailed(
                f"{self.version} gave NaN or infinity as {label(role, name)} in {name_rows(rows)}; nothing advanced",
                rows,
            )
