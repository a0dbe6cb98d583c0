"""Steps of finished episodes, each with the return that followed it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.experience.replay.ring import RingBuffer
from playcall_trainer.experience.replay.samplers import PrioritisedSampler, UniformSampler
from playcall_trainer.experience.trajectory import Trajectory, Transition
from playcall_trainer.networks.network import Prediction
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.objectives.returns import lambda_returns, n_step_returns
from playcall_trainer.settings import Capacity, Settings, Size
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import select
from playcall_trainer.transfers import upload


class EpisodeReplaySettings(Settings):
    capacity: Capacity = 50_000
    """In steps, over all games."""
    batch: Size = 64
    prioritised: bool = False


@dataclass(frozen=True)
class ReturnBatch:
    """Single steps [1, B], each with the recurrent state before it."""

    slots: Array
    steps: Trajectory
    returns: Tensor


class EpisodeReplay(Stateful):
    """A return runs for `n_step` steps, or to the episode's end. It bootstraps from `value` unless terminal."""

    saved = ("_ring", "_sampler", "_lengths", "_values", "_returns")

    def __init__(
        self,
        settings: EpisodeReplaySettings,
        policy: TorchPolicy,
        games: int,
        value: Callable[[Prediction], Tensor],
        n_step: int | None = None,
    ) -> None:
        self._settings, self._policy, self._value, self._n_step = settings, policy, value, n_step
        self._rows, frames = -(-settings.capacity // games), policy.preprocessor.settings.frames
        self._ring = RingBuffer(self._rows + frames - 1, games, frames, policy.device)
        size = self._ring.size
        self._sampler = PrioritisedSampler(size, exponent=0.6) if settings.prioritised else UniformSampler(size)
        self._lengths = np.zeros(games, int)
        self._values, self._returns = (torch.zeros(size, device=policy.device) for _ in range(2))

    @property
    def ready(self) -> bool:
        return self._sampler.any_active

    def add(self, step: Transition) -> list[Array]:
        """Returns the slots of each episode that this step finished."""
        ring, timestep = self._ring, step.timestep
        ring.write(np.arange(ring.games), step.trajectory)
        self._sampler.deactivate(ring.ahead(ring.newest, ring.frames - 1))
        self._values[upload(ring.newest.copy(), self._policy.device)] = self._value(step.prediction)[0]
        self._lengths += 1
        last_values = self._values.new_zeros(ring.games)
        if step.finals:
            bootstrap = self._policy.predict(step.finals.observations, select(step.finals.states, 0))
            last_values.masked_scatter_(step.trajectory.truncations[0], self._value(bootstrap))
        return [self._finish(game, last_values[game]) for game in np.flatnonzero(timestep.ended).tolist()]

    def end_episodes(self) -> None:
        """Discards the episodes in progress."""
        self._lengths[:] = 0

    def read(self, slots: Array) -> ReturnBatch:
        index = upload(slots[None], self._policy.device)
        return ReturnBatch(slots, self._ring.read(index), self._returns[index])

    def sample(self) -> ReturnBatch:
        return self.read(self._sampler.draw(self._settings.batch))

    def samples(self, count: int) -> Iterator[ReturnBatch]:
        return (self.sample() for _ in range(count))

    def reprioritise(self, batch: ReturnBatch, errors: Tensor) -> None:
        if isinstance(self._sampler, PrioritisedSampler):
            self._sampler.reprioritise(batch.slots, errors[0])

    def _finish(self, game: int, last_value: Tensor) -> Array:
        ring = self._ring
        # The episode may be longer than the buffer.
        slots = ring.ahead(ring.newest[game], np.arange(1 - min(self._lengths[game], self._rows), 1))
        self._lengths[game] = 0
        index = upload(slots[:, None], self._policy.device)
        next_values = torch.cat([self._values[index[1:]], last_value.reshape(1, 1)])
        given = ring.stored.rewards[index], ring.stored.discounts[index], next_values, ring.stored.truncations[index]
        self._returns[index] = n_step_returns(*given, self._n_step) if self._n_step else lambda_returns(*given, 1.0)
        self._sampler.activate(slots)
        return slots
