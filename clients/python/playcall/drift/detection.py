"""Finds the inputs that a policy is given otherwise than it was in training.

A sample of play is a poor sample: its steps follow each other, and its games may all have just begun. Each test
therefore looks for a gross difference, such as a change of units makes, and none for a statistically significant one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

import numpy as np

from playcall.drift.samples import columns, is_pooled, sampled_spaces
from playcall.figures import figure
from playcall.formats.distributions import PERCENTILES, Distribution
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import PolicySpec, Space

RECENT_ROWS = 256
MIN_ROWS, _MIN_STUCK_ROWS, _MIN_CHANGES = 100, 200, 60
# Ranges are widened at each end by this part of their width.
_MARGIN = 0.25
# How much of the sample may lie outside all that training saw, and outside what the trained policy usually sees.
_UNSEEN_SHARE, _UNUSUAL_SHARE = 0.04, 0.3
# An input is continuous if this share of its values were distinct. Any other may rightly stay in one state for long.
_CONTINUOUS = 0.1
_RARE_VALUE, _UNCOMMON_VALUE, _CHANCE_OF_STUCK = 0.05, 0.15, 1e-4
# A policy steers a magnified input back into its usual range, but cannot slow it down. An input is too fast if a
# quarter of its changes are this many times the largest usual one.
_TOO_FAST = 2
# Two inputs look swapped if exchanging them leaves this part of their distance from training.
_LEFT_BY_A_SWAP = 0.3
_MAX_SWAP_CANDIDATES = 32


class Kind(StrEnum):
    OUT_OF_RANGE = "out of range"
    STUCK = "stuck"
    SWAPPED = "swapped"
    TOO_FAST = "too fast"
    UNUSUAL = "unusual"


@dataclass(frozen=True)
class Drift:
    member: str
    element: int | None
    """A flat index, which for a list is within a row. None stands for the whole of a picture or other large member."""
    kind: Kind
    live: tuple[float, float]
    trained: tuple[float, float]
    """Both ranges are from the 1st to the 99th percentile."""
    severity: float
    swapped_with: str = ""
    speed: float = 0
    """For an input that is too fast, its typical change in one step, as a multiple of the largest usual one."""

    @property
    def input(self) -> str:
        return input_name(self.member, self.element)

    def __str__(self) -> str:
        live, trained = (f"from {figure(low, 3)} to {figure(high, 3)}" for low, high in (self.live, self.trained))
        if self.kind == Kind.STUCK:
            return f"{self.input} is stuck at {figure(self.live[0], 3)}, but ranged {trained} in training."
        if self.kind == Kind.TOO_FAST:
            speed = f"{figure(self.speed, 2)} times its largest usual step in training"
            return f"{self.input} often changes by {speed}. It ranges {live}, and ranged {trained}."
        swap = f" It looks swapped with {self.swapped_with}." if self.swapped_with else ""
        return f"{self.input} ranges {live}, but ranged {trained} in training.{swap}"


def input_name(member: str, element: int | None) -> str:
    return (member or "observation") + ("" if element is None else f"[{element}]")


class Sample(NamedTuple):
    observations: ArrayDict
    """Thinned, and oldest first."""
    episodes: Array
    """For each row, how many whole episodes have been played since."""
    changes: ArrayDict
    """Of the members that are followed, some differences between a game's consecutive steps. The oldest are first."""
    games: int = 1
    """How many games are known to be stepping side by side."""


def find_drift(spec: PolicySpec, sample: Sample, recent: int = RECENT_ROWS) -> list[Drift]:
    """The drifted inputs, worst first.

    Ranges are compared over the `recent` rows of the sample, and a stuck input is followed back through them all.
    """
    trained = {each.name: each for each in spec.distributions}
    spaces = [space for space in sampled_spaces(spec) if space.name in trained and len(sample.episodes) >= MIN_ROWS]
    inputs = [each for space in spaces for each in _inputs(space, trained[space.name], sample, recent)]
    swapped = {each: other for pair in _swaps(inputs) for each, other in (pair, pair[::-1])}
    found = [drift for each in inputs if (drift := each.drift(swapped.get(each)))]
    # A broken input makes the policy play badly, which moves the sound ones too, though within what training saw.
    causes = [drift for drift in found if drift.kind != Kind.UNUSUAL]
    return sorted(causes or found, key=lambda drift: -drift.severity)


@dataclass(frozen=True, eq=False)
class _Input:
    """One element in the sample, beside its figures from training."""

    member: str
    element: int | None
    live: Array
    trained: Array
    """Both are percentiles."""
    continuous: bool
    unseen: float
    unusual: float
    """Both are shares of the sample."""
    stuck: bool
    speed: float

    def drift(self, swapped_with: "_Input | None") -> Drift | None:
        if self.stuck:
            kind = Kind.STUCK
        elif swapped_with:
            kind = Kind.SWAPPED
        elif self.unseen > _UNSEEN_SHARE:
            kind = Kind.OUT_OF_RANGE
        elif self.speed > _TOO_FAST:
            kind = Kind.TOO_FAST
        elif self.continuous and self.unusual > _UNUSUAL_SHARE:
            kind = Kind.UNUSUAL
        else:
            return None
        live, trained = ((float(each[0]), float(each[-1])) for each in (self.live, self.trained))
        # A policy that plays badly can push a sound input out of range, but it cannot freeze or swap one.
        certainty = {Kind.STUCK: 6, Kind.SWAPPED: 3}.get(kind, 0)
        moved = self.distance(self) / (self.distance(self) + self.spread or 1)
        severity = certainty + self.unseen + moved / 2 + 1.5 * self.speed / (self.speed + _TOO_FAST)
        other = input_name(swapped_with.member, swapped_with.element) if swapped_with else ""
        return Drift(self.member, self.element, kind, live, trained, severity, other, self.speed)

    @property
    def spread(self) -> float:
        return float(self.trained[-2] - self.trained[1])

    def distance(self, other: "_Input") -> float:
        """From this input's live values to the other's in training. The tails are left out, as they are noisy."""
        return float(np.abs(self.live - other.trained)[1:-1].mean())


def _inputs(space: Space, trained: Distribution, sample: Sample, recent: int) -> Iterator[_Input]:
    values, origins = columns(space, sample.observations)
    latest, pooled = values[origins >= len(sample.episodes) - recent], is_pooled(space)
    if len(latest) < MIN_ROWS or trained.width != values.shape[1]:
        return
    live = np.percentile(latest, PERCENTILES, 0)
    unseen = _share_outside(latest, trained.minimum, trained.maximum)
    unusual = _share_outside(latest, trained.percentiles[0], trained.percentiles[-1])
    continuous = trained.distinct_share > _CONTINUOUS
    stuck = _stuck(trained, values, origins, sample, continuous | pooled)
    speed = _speed(trained, sample.changes.get(space.name, latest[:0])[-recent:])
    for index in range(values.shape[1]):
        figures = (each[index].item() for each in (continuous, unseen, unusual, stuck, speed))
        yield _Input(space.name, None if pooled else index, live[:, index], trained.percentiles[:, index], *figures)


def _speed(trained: Distribution, changes: Array) -> Array:
    """It is 0 where it is not known, and for an input that seldom changed at all."""
    if len(changes) < _MIN_CHANGES or not len(trained.change):
        return np.zeros(trained.width)
    typical = np.percentile(np.abs(changes).reshape(len(changes), -1), 75, 0)
    return np.asarray(np.nan_to_num(typical / np.where(trained.change > 0, trained.change, np.inf)))


def _stuck(trained: Distribution, values: Array, origins: Array, sample: Sample, continuous: Array) -> Array:
    """Whether each input has kept its value for longer than chance allows."""
    changed, now = values[::-1] != values[-1], values[-1]
    since = origins[len(values) - np.where(changed.any(0), changed.argmax(0), len(values))]
    rows = origins[-1] - since + 1

    # The most often that training can have had this value.
    mode_share = trained.mode_share
    share = np.where(np.isclose(now, trained.mode, atol=0), mode_share, np.minimum(mode_share, 1 - mode_share))
    # A dead sensor reads 0. If a continuous input often did, one of its figures would be 0 too.
    figures = np.vstack([trained.minimum, trained.percentiles, trained.maximum, trained.mode])
    share[continuous & (now == 0) & figures.all(0)] = 0

    # An input may keep a value for an episode, so each episode is one chance for it to change. Games that run side
    # by side may all be in the same phase, so they count separately only for a value that is not a common one.
    chances = np.minimum(sample.episodes[since] + sample.games * (share < _UNCOMMON_VALUE), rows)
    unlikely = (continuous & (share < _RARE_VALUE)) | (share**chances < _CHANCE_OF_STUCK)
    return np.asarray((rows >= _MIN_STUCK_ROWS) & unlikely & (mode_share < 1))


def _share_outside(values: Array, low: Array, high: Array) -> Array:
    # The second term allows for rounding where an input never varied.
    margin = _MARGIN * (high - low) + 1e-5 * np.maximum(np.abs(low), np.abs(high))
    share: Array = ((values < low - margin) | (values > high + margin)).mean(0)
    return share


def _swaps(inputs: Sequence[_Input]) -> Iterator[tuple[_Input, _Input]]:
    """Pairs of inputs of which each is far from its own values in training, and near the other's."""
    moved = [each for each in inputs if each.continuous and not each.stuck and each.distance(each) > each.spread / 4]
    moved = sorted(moved, key=lambda each: each.spread / each.distance(each))[:_MAX_SWAP_CANDIDATES]

    def left(pair: tuple[_Input, _Input]) -> float:
        first, second = pair
        return max(first.distance(second) / first.distance(first), second.distance(first) / second.distance(second))

    taken: set[_Input] = set()
    for pair in sorted(combinations(moved, 2), key=left):
        if left(pair) < _LEFT_BY_A_SWAP and taken.isdisjoint(pair):
            taken.update(pair)
            yield pair
