"""Tells a reward that a game gave by mistake from a rare prize: a prize comes again."""

import heapq
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from playcall.formats.members import Array
from playcall_trainer.console import warn

_RECURRENCES = 5
_FACTOR = 100
# Beside a number that is this many times larger, an ordinary one vanishes from a float32 sum.
_FLOAT32_RANGE = 2.0**24
# Many games write "nothing" or "never" as the largest float.
_SENTINEL = 1e30


class RewardLimiter:
    """Limits each reward to 100 times the largest size that the game has given five times.

    So one wild reward cannot wreck the critic or the reward normaliser, and a real prize counts in full from its
    fifth time on.
    """

    def __init__(self) -> None:
        self.largest = [0.0] * _RECURRENCES
        """A heap of the largest absolute rewards so far."""
        self._warned = False

    @property
    def recurring(self) -> float:
        """The largest size that rewards have reached often enough to be trusted, or zero if there is none yet."""
        return self.largest[0]

    def limit(self, reward: float) -> float:
        if (size := abs(reward)) <= self.recurring:
            return reward
        if size < (_FLOAT32_RANGE * max(self.recurring, 1) if self.recurring else _SENTINEL):
            heapq.heapreplace(self.largest, size)
        elif not self._warned:
            self._warned = True
            warn(f"the game gave a reward of {reward:g}, which is learnt as {_FACTOR} times its largest ordinary one")
        bound = _FACTOR * (self.recurring or 1)
        return min(max(reward, -bound), bound)

    def limit_all(self, rewards: Array) -> Array:
        if np.abs(rewards).max() <= self.recurring:
            return rewards
        return np.array([self.limit(reward) for reward in rewards.tolist()])

    def score(self, returns: Sequence[float]) -> float | None:
        """The mean return that checkpoints are chosen by. It leaves out the episodes that an outlier decided.

        One or two returns are outliers if they are over 100 times both the other returns and the recurring rewards.
        Any number are outliers if ordinary rewards would vanish beside them. If all are, there is no score.
        """
        sizes, unit = sorted(map(abs, returns), reverse=True), max(self.recurring, 1)
        bound = _FACTOR * max(sizes[:3][-1], unit)
        if self.recurring:
            bound = min(bound, _FLOAT32_RANGE * unit)
        if not (kept := [each for each in returns if abs(each) <= bound]):
            return None
        if len(kept) < len(returns):
            warn(f"a return of size {sizes[0]:g} is an outlier, so it has no say in which checkpoint is best")
        return fmean(kept)
