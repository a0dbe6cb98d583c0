"""What the engine needs of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import PolicySpec


@dataclass(slots=True)
class Sampling:
    """Which games sample, [B], and their uniform noise, [B, noise_size]."""

    mask: Array
    noise: Array


@dataclass(slots=True)
class Demonstrations:
    """The rows, ascending, whose actions a person or a script chose, and one action for each."""

    rows: Sequence[int]
    actions: ArrayDict


@dataclass(slots=True)
class ModelInputs:
    """One row per game, with the arrays in the spec's order. A model must not write to them."""

    observations: ArrayDict
    state: ArrayDict
    rewards: Sequence[float]
    sampling: Sampling | None
    """None where every game takes its best action."""
    demonstrations: Demonstrations | None = None
    """A model may ignore these. The engine writes them over copies of its actions, and of its state `last_action`."""


@dataclass(slots=True)
class ModelOutputs:
    actions: ArrayDict
    state: ArrayDict
    outputs: ArrayDict
    floats: Sequence[Array] | None = None
    """Fewer arrays that hold all of the floats above, if there are such, so that they are checked in fewer passes."""


class Model(Protocol):
    """A policy's pure step function."""

    spec: PolicySpec
    digest: bytes
    """Identifies the weights in a snapshot. At least 16 bytes."""
    device: str

    def expected_seconds(self, games: int) -> float:
        """Roughly how long `run` takes, which decides whether it leaves the event loop."""

    def run(self, inputs: ModelInputs) -> ModelOutputs:
        """Called on any thread, but on one at a time. The next run may overwrite the outputs."""
