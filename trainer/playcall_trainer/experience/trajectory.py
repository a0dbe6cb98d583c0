"""The record that every store of experience gives to every learner."""

from dataclasses import dataclass

from torch import Tensor

from playcall_trainer.tensors import Record, Tensors, map_tensors


@dataclass(frozen=True)
class Trajectory:
    """Steps [T, B]. An episode may end, and the next begin, anywhere in it."""

    view: Tensors
    states: Tensors
    """The memory that preceded each step."""
    starts: Tensor
    actions: Tensor
    """Flat, and as executed."""
    rewards: Tensor
    """What each action earned, as shaped for training."""
    discounts: Tensor
    """Zero after a terminal step. A time limit is not terminal."""
    cuts: Tensor
    """The episode went on, or would have, but its next step is not the next row."""

    @property
    def first_state(self) -> Tensors:
        return {name: tensor[0] for name, tensor in self.states.items()}


@dataclass(frozen=True)
class Finals:
    """What followed each cut, in the order of time and then of games: [1, cuts]."""

    view: Tensors
    states: Tensors


def as_sequences(record: Record, length: int) -> Record:
    """Cuts steps [T, B] into shorter sequences [length, T / length * B]."""
    return map_tensors(lambda steps: steps.unflatten(0, (-1, length)).transpose(0, 1).flatten(1, 2), record)
