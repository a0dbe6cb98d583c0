"""What the games send. It is made beforehand, so that no game's own cost is measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

STEPS = 20
"""The length of the script, which repeats, and of an episode."""
SEED = 0
"""The first game of a call samples with this seed, and each further game with the next."""


@dataclass(frozen=True)
class Inputs:
    """One step of the games that share a call. Each array has one row per game."""

    observations: NDArray[Any]
    rewards: NDArray[np.float32]
    episode_starts: NDArray[np.bool_]
    noise: NDArray[np.float32]
    """The random numbers for sampling. Playcall computes its own from `SEED`, and the other contenders get these."""

    @cached_property
    def packed(self) -> NDArray[np.float32]:
        """The rewards, episode starts and noise as the columns of one tensor, which is cheaper to send than three."""
        return np.column_stack([self.rewards, self.episode_starts, self.noise])

    @classmethod
    def unpack(cls, observations: NDArray[Any], packed: NDArray[np.float32]) -> Self:
        return cls(observations, packed[:, 0], packed[:, 1] != 0, packed[:, 2:])


def make_script(shape: Sequence[int], dtype: str, noise: ArrayLike) -> list[Inputs]:
    """`noise` is [steps, games, actions]. The games' episodes start at different steps."""
    random, noise = np.random.default_rng(0), np.asarray(noise, np.float32)
    steps, games, _ = noise.shape
    size = steps, games, *shape
    observations = (random.normal(size=size) if dtype == "float32" else random.integers(256, size=size)).astype(dtype)
    rewards = random.uniform(-1, 1, (steps, games)).astype(np.float32)
    rewards[0] = 0  # No action has been taken yet.
    episode_starts = np.add.outer(np.arange(steps), np.arange(games)) % steps == steps // 2
    return list(map(Inputs, observations, rewards, episode_starts, noise))
