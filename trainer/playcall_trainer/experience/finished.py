"""Steps of finished episodes, each with the return that followed it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.experience.actor import Step
from playcall_trainer.experience.ring import Ring
from playcall_trainer.experience.samplers import PrioritisedSampler, UniformSampler
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.networks.network import Prediction
from playcall_trainer.networks.policy import Policy
from playcall_trainer.objectives.returns import lambda_returns, n_step_returns
from playcall_trainer.settings import Settings
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import select
from playcall_trainer.transfers import upload


class FinishedReplaySettings(Settings):
    capacity: PositiveInt = 50_000
    """In steps, over all games."""
    batch: PositiveInt = 64
    prioritised: bool = False


@dataclass(frozen=True)
class Returned:
    """Single steps [1, B], each with the memory that preceded it."""

    slots: Array
    steps: Trajectory
    returns: Tensor


class FinishedReplay(Stateful):
    """A return runs for `n_step` steps, or to the episode's end. Short of a terminal step it leans on `worth`."""

    saved = ("_ring", "_sampler", "_lengths", "_values", "_returns")

    def __init__(
        self,
        settings: FinishedReplaySettings,
        policy: Policy,
        games: int,
        worth: Callable[[Prediction], Tensor],
        n_step: int | None = None,
    ) -> None:
        self._settings, self._policy, self._worth, self._n_step = settings, policy, worth, n_step
        self._rows, frames = -(-settings.capacity // games), policy.senses.settings.frames
        self._ring = Ring(self._rows + frames - 1, games, frames, policy.device)
        size = self._ring.size
        self._sampler = PrioritisedSampler(size, exponent=0.6) if settings.prioritised else UniformSampler(size)
        self._lengths = np.zeros(games, int)
        self._values, self._returns = (torch.zeros(size, device=policy.device) for _ in range(2))

    @property
    def ready(self) -> bool:
        return self._sampler.any_admitted

    def add(self, step: Step) -> list[Array]:
        """Returns the slots of each episode that this step finished."""
        ring, outcome = self._ring, step.outcome
        ring.write(np.arange(ring.games), step.trajectory)
        self._sampler.drop(ring.ahead(ring.newest, ring.frames - 1))
        self._values[upload(ring.newest.copy(), self._policy.device)] = self._worth(step.prediction)[0]
        self._lengths += 1
        last_values = self._values.new_zeros(ring.games)
        if step.finals:
            after_cuts = self._policy.predict(step.finals.view, select(step.finals.states, 0))
            last_values.masked_scatter_(step.trajectory.cuts[0], self._worth(after_cuts))
        return [self._finish(game, last_values[game]) for game in np.flatnonzero(outcome.ended).tolist()]

    def end_episodes(self) -> None:
        """Those under way are never learnt from."""
        self._lengths[:] = 0

    def read(self, slots: Array) -> Returned:
        index = upload(slots[None], self._policy.device)
        return Returned(slots, self._ring.read(index), self._returns[index])

    def sample(self) -> Returned:
        return self.read(self._sampler.draw(self._settings.batch))

    def samples(self, count: int) -> Iterator[Returned]:
        return (self.sample() for _ in range(count))

    def reprioritise(self, batch: Returned, errors: Tensor) -> None:
        if isinstance(self._sampler, PrioritisedSampler):
            self._sampler.reprioritise(batch.slots, errors[0])

    def _finish(self, game: int, last_value: Tensor) -> Array:
        ring = self._ring
        # An episode may have outgrown the ring.
        slots = ring.ahead(ring.newest[game], np.arange(1 - min(self._lengths[game], self._rows), 1))
        self._lengths[game] = 0
        index = upload(slots[:, None], self._policy.device)
        next_values = torch.cat([self._values[index[1:]], last_value.reshape(1, 1)])
        given = ring.stored.rewards[index], ring.stored.discounts[index], next_values, ring.stored.cuts[index]
        self._returns[index] = n_step_returns(*given, self._n_step) if self._n_step else lambda_returns(*given, 1.0)
        self._sampler.admit(slots)
        return slots
