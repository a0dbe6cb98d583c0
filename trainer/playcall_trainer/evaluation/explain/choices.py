"""Counts, for each version, how often it took each action and how often a policy would have taken another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from playcall.formats.last_action import choice_numbers
from playcall.formats.members import Array
from playcall.formats.recordings import Recording
from playcall.formats.spec import PolicySpec, bytes_of
from playcall_trainer.evaluation.explain.replay import Replay
from playcall_trainer.evaluation.explain.survey import Episode
from playcall_trainer.export.graphs import StepGraph

# As parts of a continuous action's range: one allows for rounding, and the other for a difference that nobody sees.
SAME_POLICY_TOLERANCE, OTHER_POLICY_TOLERANCE = 0.005, 0.05
_BATCH_EPISODES, _BATCH_BYTES = 1024, 2**27
_MOST_ELEMENTS, _MOST_CHOICES = 32, 64


@dataclass
class Choices:
    """Over the steps that the version chose itself."""

    steps: int = 0
    unlike_policy: int = 0
    unlike_other: int = 0
    sums: dict[tuple[str, int | None], float] = field(default_factory=dict)
    """By action and choice, its count. By a continuous action and None, the sum of its values."""


def count_choices(
    episodes: Iterable[tuple[Episode, Recording]], policy: StepGraph, other: StepGraph | None
) -> dict[tuple[int | None, str], Choices]:
    """By version and digest."""
    counted: dict[tuple[int | None, str], Choices] = {}
    for batch in _batches(episodes, bytes_of(policy.spec.observations)):
        replay, files = Replay([steps for _, steps in batch]), [(each.version, each.digest) for each, _ in batch]
        unlike_policy = replay.differs(policy.spec, replay.results(policy, "action"), SAME_POLICY_TOLERANCE)
        unlike_other = np.zeros_like(unlike_policy)
        if other:
            unlike_other = replay.differs(other.spec, replay.results(other, "action"), OTHER_POLICY_TOLERANCE)
        for file in set(files):
            rows = np.repeat([each == file for each in files], replay.lengths) & ~replay.demonstrated
            choices = counted.setdefault(file, Choices())
            choices.steps += int(rows.sum())
            choices.unlike_policy += int(unlike_policy[rows].sum())
            choices.unlike_other += int(unlike_other[rows].sum())
            for key, total in _sums(policy.spec, replay, rows):
                choices.sums[key] = choices.sums.get(key, 0.0) + total
    return counted


def action_name(member: str, element: int, size: int) -> str:
    return (member or "action") + (f"[{element}]" if size > 1 else "")


def _sums(spec: PolicySpec, replay: Replay, rows: Array) -> Iterator[tuple[tuple[str, int | None], float]]:
    for space in spec.actions if rows.any() else ():
        taken = replay.actions[space.name][rows]
        columns = choice_numbers(space, taken) if space.discrete else taken.reshape(len(taken), -1)
        for element, column in enumerate(columns.T[:_MOST_ELEMENTS]):
            name, lowest = action_name(space.name, element, space.size), space.bounds[0].flat[element]
            if not space.discrete:
                yield (name, None), float(column.sum(dtype=float))
            elif space.choices[element] <= _MOST_CHOICES:
                counts = np.bincount(column, minlength=space.choices[element])
                yield from (((name, int(lowest) + choice), float(count)) for choice, count in enumerate(counts))


def _batches(
    episodes: Iterable[tuple[Episode, Recording]], step_bytes: int
) -> Iterator[list[tuple[Episode, Recording]]]:
    batch, size = [], 0
    for each in episodes:
        batch.append(each)
        size += each[0].steps * step_bytes
        if len(batch) == _BATCH_EPISODES or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
