"""A sequential test of whether a candidate's mean return is the stable version's, or lower by a margin.

It is Wald's sequential probability ratio test, on the normal approximation to the difference of the means. Unlike a
confidence interval, it may be looked at after every episode.
"""

import math
from dataclasses import dataclass
from typing import Self

from playcall.errors import BadInput

# Each error would have a chance of 1 in 40 if the variances were known. That leaves room for estimating them.
THRESHOLD = math.log(40)
_MIN_TO_REJECT = 30
_MIN_TO_ACCEPT = 100
# In standard errors. Chance almost never reaches this, however often it is looked at.
_CLEAR = 5
# Rewards are float32, so means that differ by less than this fraction may differ only by rounding.
_ROUNDING = 1e-6


@dataclass(frozen=True, slots=True)
class Returns:
    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    def __add__(self, other: "Returns") -> "Returns":
        return Returns(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def mean(self) -> float:
        return self.total / max(self.count, 1)

    @property
    def variance(self) -> float:
        return max(0.0, self.squares - self.total * self.mean) / max(self.count - 1, 1)


@dataclass(frozen=True)
class Margin:
    size: float
    relative: bool
    """The size is a fraction of the stable version's mean."""

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            size = float(text.removesuffix("%"))
        except ValueError:
            size = math.nan
        if not 0 < size < math.inf:
            raise BadInput(f"--margin is a return above 0, or a percentage of the stable mean such as 5%, not {text!r}")
        return cls(size / 100, True) if text.endswith("%") else cls(size, False)


class Evidence:
    """Episodes are compared only within a block, so that changes of share, of players or of replica cancel out."""

    def __init__(self, margin: Margin) -> None:
        self.candidate = self.stable = Returns()
        self._margin = margin
        self._weight = self._weighted_difference = 0.0
        # What each version's variance is multiplied by, in the variance of the weighted difference.
        self._candidate_factor = self._stable_factor = 0.0

    def add_block(self, candidate: Returns, stable: Returns) -> None:
        """Episodes of both versions that began on one replica at about the same time."""
        self.candidate += candidate
        self.stable += stable
        weight = candidate.count * stable.count / (candidate.count + stable.count)
        self._weight += weight
        self._weighted_difference += weight * (candidate.mean - stable.mean)
        self._candidate_factor += weight**2 / candidate.count
        self._stable_factor += weight**2 / stable.count

    @property
    def is_all_zero(self) -> bool:
        return not (self.candidate.squares or self.stable.squares)

    @property
    def margin(self) -> float:
        """It is 0 for a percentage of a mean that cannot be told from 0, and the log ratio is then 0 too."""
        if not self._margin.relative:
            return self._margin.size
        mean, error = abs(self.stable.mean), math.sqrt(self.stable.variance / max(self.stable.count, 1))
        return self._margin.size * mean if mean > _CLEAR * error else 0.0

    @property
    def difference(self) -> float:
        return self._weighted_difference / self._weight if self._weight else 0.0

    @property
    def standard_error(self) -> float:
        if not self._weight:
            return math.inf
        # A small sample of skewed returns mostly lacks the rare ones, so each version is given the larger variance.
        variance = max(self.candidate.variance, self.stable.variance)
        error = math.sqrt(variance * (self._candidate_factor + self._stable_factor)) / self._weight
        return max(error, _ROUNDING * abs(self.stable.mean), _ROUNDING * abs(self.candidate.mean))

    @property
    def log_ratio(self) -> float:
        """The log of how much likelier the returns are from an equal candidate than from one worse by the margin."""
        variance = self.standard_error**2
        return self.margin * (self.difference + self.margin / 2) / variance if variance else 0.0

    @property
    def is_clearly_lower(self) -> bool:
        return self.candidate.count >= _MIN_TO_REJECT and self.difference < -_CLEAR * self.standard_error

    @property
    def is_clearly_higher(self) -> bool:
        return self.difference > _CLEAR * self.standard_error

    @property
    def leans_to_accept(self) -> bool:
        return self.log_ratio > 0 or self.is_clearly_higher

    @property
    def rejects(self) -> bool:
        return self.candidate.count >= _MIN_TO_REJECT and self.log_ratio <= -THRESHOLD

    @property
    def accepts(self) -> bool:
        # A candidate could lose the margin and any clear lead by earning nothing in a few episodes, and one of those
        # must have had time to show. Until it does, the variance knows nothing of it.
        room = self.margin + (self.difference if self.is_clearly_higher else 0)
        had_time = self.candidate.count * room >= THRESHOLD * abs(self.stable.mean)
        # With no margin, the only candidate that is known to be no worse is a better one.
        is_no_worse = self.log_ratio >= THRESHOLD or self.is_clearly_higher
        return self.candidate.count >= _MIN_TO_ACCEPT and had_time and is_no_worse
