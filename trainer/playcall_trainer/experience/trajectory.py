"""The records that sources of experience yield and algorithms learn from."""

from dataclasses import dataclass

from torch import Tensor

from playcall.formats.members import Array
from playcall.games import TimeStep
from playcall_trainer.networks.network import Prediction
from playcall_trainer.tensors import Record, Tensors, align, map_tensors


@dataclass(frozen=True)
class Trajectory:
    """Steps [T, B]. An episode may end, and the next begin, anywhere in it."""

    observations: Tensors
    """Stacked, and not yet normalised."""
    states: Tensors
    """The recurrent state before each step."""
    starts: Tensor
    """True on an episode's first step."""
    actions: Tensor
    """Flat, and as executed."""
    rewards: Tensor
    """What each action earned, as shaped for training."""
    discounts: Tensor
    """Zero after a terminal step. A time limit is not terminal."""
    truncations: Tensor
    """True where the next row is not this step's successor, because of a time limit or the end of the data."""

    @property
    def first_state(self) -> Tensors:
        return {name: tensor[0] for name, tensor in self.states.items()}


@dataclass(frozen=True)
class FinalObservations:
    """What followed each truncated step, [1, truncations], ordered by time and then by game."""

    observations: Tensors
    states: Tensors


@dataclass(frozen=True, kw_only=True)
class Segment:
    """Consecutive steps of every game, in which only the last step may be followed by `finals`."""

    trajectory: Trajectory
    """[T, B]. Only time limits are marked as truncations."""
    finals: FinalObservations | None
    timestep: TimeStep
    """Of the last step."""
    resumed: Array | None = None
    """The games whose first step is from the middle of another episode than their last. That one was truncated."""
    resting: Array | bool = False
    """The rows [T, B] that are not steps, and only hold the final observation of the step before them."""
    to_clone: Array | bool = True
    """False for the recorded steps [T, B] that a policy took, in episodes where a teacher took others."""


@dataclass(frozen=True, kw_only=True)
class Transition(Segment):
    """One step of every game, with what the policy computed for it."""

    prediction: Prediction


@dataclass(frozen=True)
class Rollout:
    """A trajectory with what the behaviour policy computed for it. Its last row is truncated in every game."""

    trajectory: Trajectory
    log_probs: Tensor
    """Of each action, under the weights that chose it."""
    outputs: Tensors
    """The behaviour policy's extra outputs at each step, such as `value`."""
    bootstrap: Prediction
    """Its prediction [1, truncations] for each final observation."""
    bootstrap_actions: Tensor
    """The actions that it would have taken there."""

    def successors(self, values: Tensor, bootstrap: Tensor) -> Tensor:
        """Shifts `values` [T, B, ...] one step back in time, filling in truncated steps from `bootstrap`."""
        return values.roll(-1, 0).masked_scatter_(align(self.trajectory.truncations, values), bootstrap)

    @property
    def next_values(self) -> Tensor:
        return self.successors(self.outputs["value"], self.bootstrap.outputs["value"])


def as_sequences(record: Record, length: int) -> Record:
    """Splits steps [T, B] into shorter sequences [length, T / length * B]."""
    return map_tensors(lambda steps: steps.unflatten(0, (-1, length)).transpose(0, 1).flatten(1, 2), record)
