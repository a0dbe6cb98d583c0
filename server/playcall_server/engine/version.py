"""One version of a policy, and what it keeps for each game that plays it."""

import math
from collections.abc import Sequence

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import PolicySpec, bytes_of
from playcall_server.engine.live_sample import Game, LiveSample
from playcall_server.engine.model import Model, ModelOutputs
from playcall_server.engine.reordered import in_order_of
from playcall_server.engine.stats import VersionStats

Index = Array | slice
"""Rows of an array. A slice gives views, and so saves a copy."""


def as_index(rows: list[int]) -> Index:
    first, count = rows[0], len(rows)
    if count == 1 or (rows[-1] == first + count - 1 and rows == list(range(first, first + count))):
        return slice(first, first + count)
    return np.array(rows, np.intp)


def take(arrays: ArrayDict, rows: Index) -> ArrayDict:
    taken = {}
    for name, array in arrays.items():
        # The method is several times quicker than indexing by an array.
        taken[name] = array[rows] if type(rows) is slice else array.take(rows, 0)
    return taken


def resized(array: Array, rows: int) -> Array:
    """A copy that is filled up with zeros to this many rows."""
    copy = np.zeros((rows, *array.shape[1:]), array.dtype)
    copy[: len(array)] = array
    return copy


class Version:
    """A model, with the state and the last reply of each game in preallocated arrays, indexed by the game's slot."""

    def __init__(self, name: str, number: int, model: Model, stats: VersionStats, order: PolicySpec) -> None:
        """It presents its observations and actions as `order` lists them."""
        self.name = name
        self.number = number
        self.file_spec = model.spec
        self.model = model = in_order_of(order, model)
        self.digest = model.digest.hex()
        self.digest_prefix = int.from_bytes(model.digest[:4], "big")
        self.spec = spec = model.spec
        self.scored_by_sampling = spec.scored_by_sampling
        self.stats = stats
        self.sample = LiveSample(spec, stats) if spec.distributions else None
        self.failures_in_a_row = 0
        self.retired = False
        """Its file was deleted or replaced, so it serves only the episodes that it has begun."""
        self.last_act = -math.inf
        self.state, self.actions, self.outputs = (
            {space.name: space.zeros(0) for space in spaces} for spaces in (spec.state, spec.actions, spec.outputs)
        )
        self.observation_bytes, self.action_bytes, self.output_bytes, state_bytes = (
            bytes_of(spaces) for spaces in (spec.observations, spec.actions, spec.outputs, spec.state)
        )
        self.bytes_per_game = self.action_bytes + self.output_bytes + state_bytes

    def __str__(self) -> str:
        return f'policy "{self.name}@{self.number}"'

    def reserve(self, slots: int) -> None:
        for arrays in (self.state, self.actions, self.outputs):
            for name, array in arrays.items():
                if len(array) < slots:
                    arrays[name] = resized(array, slots)

    def move(self, old_slots: list[int], new_slots: list[int], capacity: int) -> None:
        """Keeps only these rows, in arrays of a new size."""
        for arrays in (self.state, self.actions, self.outputs):
            for name, array in arrays.items():
                arrays[name] = np.zeros((capacity, *array.shape[1:]), array.dtype)
                arrays[name][new_slots] = array[old_slots]

    def store(self, slots: Index, outputs: ModelOutputs) -> None:
        for name, array in outputs.state.items():
            self.state[name][slots] = array
        for name, array in outputs.actions.items():
            self.actions[name][slots] = array
        for name, array in outputs.outputs.items():
            self.outputs[name][slots] = array

    def count_steps(self, observations: ArrayDict, count: int, games: Sequence[Game] = ()) -> None:
        self.stats.steps += count
        self.failures_in_a_row = 0
        if self.sample and self.stats.steps >= self.sample.due:
            self.sample.add(observations, count, games)

    def check_outputs(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self.outputs:
                raise BadInput(f'{self} has no output "{name}"; it has {list(self.outputs) or "none"}')

    def samples(self, asked: bool | None) -> bool:
        """A caller that did not choose gets the policy as it was scored."""
        return self.scored_by_sampling if asked is None else asked

    def check_can_sample(self) -> None:
        if not self.spec.noise_size:
            raise BadInput(f"{self} cannot sample, since it was exported without noise; leave `sample` unset")
