"""The replay buffer of off-policy algorithms. It yields transitions or sequences, with n-step targets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.experience.replay.ring import RingBuffer, rows_at
from playcall_trainer.experience.replay.samplers import PrioritisedSampler, UniformSampler
from playcall_trainer.experience.trajectory import Segment, Trajectory
from playcall_trainer.networks.network import Network, Prediction
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.objectives.returns import n_step_sums
from playcall_trainer.schedules import Clock, Schedule
from playcall_trainer.settings import Capacity, Fraction, Settings, Size
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors, align, select
from playcall_trainer.transfers import upload

_NUMBERS_AT_ONCE = 2**18


class ReplaySettings(Settings):
    capacity: Capacity = 100_000
    """In steps, over all games."""
    batch: Size = 128
    """Transitions per update, or sequences if the network has a memory."""
    sequence_length: Size = 16
    burn_in: int = Field(default=0, ge=0, le=2**20)
    """Steps before a sequence that only warm up its stored state (Kapturowski et al., 2019)."""
    combined: bool = False
    """Put the newest transition in every batch (Zhang and Sutton, 2017)."""
    prioritised: bool = False
    priority_exponent: Fraction = 0.6
    uncorrected: Schedule = Schedule(start=0.6)
    """1 - beta, where beta is the exponent of the importance weights."""


@dataclass(frozen=True)
class ReplayBatch:
    """Steps [L, B] to learn from; L is 1 for transitions. Each one's target is `sums + discounts * next value`."""

    slots: Array
    actions: Tensor
    sums: Tensor
    discounts: Tensor
    weights: Tensor
    """Importance weights, and zero for rows that only pad a sequence."""
    inputs: Tensors
    """The network's inputs for every row: the burn-in, the steps, then the rows that they bootstrap from."""
    state: Tensors
    starts: Tensor
    burn_in: int
    bootstrap_rows: Tensor | None
    """The row that each step bootstraps from. None for transitions, where it is always the second."""

    @property
    def truncations(self) -> Tensor:
        """The steps of a sequence whose next row is only there to bootstrap from."""
        return (self.weights == 0).roll(-1, 0)

    @property
    def inputs_now(self) -> Tensors:
        return select(self.inputs, self._steps)

    @property
    def inputs_next(self) -> Tensors:
        """Only for transitions: a sequence's targets must be unrolled, by `next`."""
        return select(self.inputs, slice(1, 2))

    def now(self, network: Network) -> Prediction:
        state, before = self.state, slice(self.burn_in)
        if self.burn_in:
            with torch.no_grad():
                state = network(select(self.inputs, before), state, self.starts[before]).state
        prediction: Prediction = network(self.inputs_now, state, self.starts[self._steps])
        return prediction

    @torch.no_grad()
    def next(self, network: Network, read: Callable[[Prediction], Tensor]) -> Tensor:
        """`read` of the network's prediction at the row that each step bootstraps from, [L, B, ...]."""
        if self.bootstrap_rows is None:
            return read(network(self.inputs_next, self.state))
        everywhere = read(network(self.inputs, self.state, self.starts))
        return everywhere.take_along_dim(align(self.bootstrap_rows, everywhere), 0)

    @property
    def _steps(self) -> slice:
        return slice(self.burn_in, self.burn_in + len(self.actions))


class ReplayBuffer(Stateful):
    """Yields sequences for a recurrent policy, or with `sequences=True`. Otherwise it yields transitions."""

    saved: ClassVar[tuple[str, ...]] = ("_ring", "_sampler", "_newest_complete")

    def __init__(
        self,
        settings: ReplaySettings,
        policy: TorchPolicy,
        games: int,
        n_step: int,
        clock: Clock,
        *,
        sequences: bool = False,
    ) -> None:
        self._settings, self._policy, self._n_step, self._clock = settings, policy, n_step, clock
        self._sequences = sequences or policy.recurrent
        self._length = settings.sequence_length if self._sequences else 1
        self._burn_in = settings.burn_in if policy.recurrent else 0
        frames = policy.preprocessor.settings.frames
        self._history = self._burn_in + frames - 1
        self._rows_at_once = rows = -(-settings.capacity // games)
        self._ring = RingBuffer(rows + self._history + 2, games, frames, policy.device)
        self._priorities = (
            PrioritisedSampler(self._ring.size, settings.priority_exponent) if settings.prioritised else None
        )
        self._sampler = self._priorities or UniformSampler(self._ring.size)
        self._newest_complete = np.zeros(0, int)
        self._history_missing = np.zeros(games, int)

    @property
    def ready(self) -> bool:
        return len(self._newest_complete) > 0

    def add(self, segment: Segment) -> None:
        """The first steps of a resumed game serve only as history, since the rows before them are not theirs."""
        if segment.resumed is not None:
            self._history_missing = self._history * segment.resumed
        steps, games = segment.trajectory, np.arange(self._ring.games)
        length, most = len(steps.starts), self._rows_at_once
        final = (self._history_missing > np.arange(length)[:, None]) | segment.resting
        for first in range(0, length, most):
            rows = slice(first, first + most)
            self.write(games, select(steps, rows) if length > most else steps, final=final[rows])
        self._history_missing -= length
        self.write_finals(segment)

    def write(self, games: Array, steps: Trajectory, *, final: Array | bool = False) -> None:
        """Appends rows [T, len(games)] to those games."""
        ring, length = self._ring, len(steps.starts)
        completed = ring.write(games, steps, final=final)
        # Each new row overwrote the oldest, and with it the start of a later slot's history.
        self._sampler.deactivate(ring.ahead(ring.newest[games], self._history - np.arange(length)[:, None]).ravel())
        self._sampler.activate(completed)
        if len(completed) and length > 1:
            ages = (ring.newest[completed % ring.games] - completed) % ring.size
            completed = completed[ages == ages[-1]]
        if len(completed):
            self._newest_complete = completed

    def write_finals(self, segment: Segment) -> None:
        """Any keys that an algorithm added to the last step's observations are copied to the final observation."""
        if finals := segment.finals:
            games = np.flatnonzero(segment.timestep.truncated)
            last = select(segment.trajectory, (slice(-1, None), upload(games, self._policy.device)))
            stacked, starts = last.observations | finals.observations, torch.zeros_like(last.starts)
            self.write(games, replace(last, observations=stacked, states=finals.states, starts=starts), final=True)

    def add_reward(self, rewards: Tensor, discounts: Tensor | None = None) -> None:
        """Adds a late reward to each game's newest step."""
        self._ring.add_reward(rewards, discounts)

    def end_episodes(self) -> None:
        self._ring.end_episodes()

    def sample(self) -> ReplayBatch:
        return next(self.samples(1))

    def samples(self, count: int) -> Iterator[ReplayBatch]:
        """Computes the n-step sums of all the batches together, which costs little more than those of one."""
        ring, size, length, device = self._ring, self._settings.batch, self._length, self._policy.device
        firsts = self._sampler.draw(count * size).reshape(count, size)
        if self._settings.combined:
            newest = self._newest_complete[-size:]
            firsts[:, : len(newest)] = newest

        slots, complete = (upload(each, device) for each in ring.sequences(firsts.ravel(), length + self._n_step))
        if self._sequences:
            # A recurrent state cannot be unrolled into a game that resumes from a state of its own.
            complete[1:] &= (~complete[:-1] & ~rows_at(ring.stored.starts, slots[1:])).cumsum(0) == 0
        rewards, discounts = (rows_at(each, slots[:-1]) for each in (ring.stored.rewards, ring.stored.discounts))
        sums, discounts, taken = n_step_sums(rewards, discounts, ~complete[1:], self._n_step, length)
        actions, weights = rows_at(ring.stored.actions, slots[:length]), complete[:length].float()
        if self._priorities:
            correction = 1 - self._settings.uncorrected.at(self._clock)
            weights *= upload(self._priorities.weights(firsts, correction).astype(np.float32).ravel(), device)
        if self._sequences:
            rows = ring.ahead(slots[0], torch.arange(-self._burn_in, length + self._n_step, device=device)[:, None])
        else:
            rows = torch.stack([slots[0], ring.ahead(slots[0], taken[0])])
        starts = rows_at(ring.stored.starts, rows)
        taken += torch.arange(self._burn_in, self._burn_in + length, device=device)[:, None]

        columns = (each.split(size, 1) for each in (actions, sums, discounts, weights, rows, starts, taken))
        batches = zip(firsts, self._inputs(rows, size), *columns, strict=True)
        for first, inputs, actions, sums, discounts, weights, rows, starts, taken in batches:
            yield ReplayBatch(
                slots=first,
                actions=actions,
                sums=sums,
                discounts=discounts,
                weights=weights,
                inputs=inputs,
                state={name: rows_at(tensor, rows[0]) for name, tensor in ring.stored.states.items()},
                starts=starts,
                burn_in=self._burn_in,
                bootstrap_rows=taken if self._sequences else None,
            )

    def _inputs(self, rows: Tensor, size: int) -> Iterator[Tensors]:
        """For each `size` columns of the slots `rows`. Small batches are prepared together, which is much cheaper."""
        numbers = len(rows) * size * self._ring.frames * sum(s.size for s in self._policy.preprocessor.observations)
        for part in rows.split(size * max(_NUMBERS_AT_ONCE // numbers, 1), 1):
            inputs = self._policy.preprocessor(self._ring.observations(part))
            for tensors in zip(*(tensor.split(size, 1) for tensor in inputs.values()), strict=True):
                yield dict(zip(inputs, tensors, strict=True))

    def reprioritise(self, batch: ReplayBatch, errors: Tensor) -> None:
        """From errors [L, B, ...]. A step's priority is their mean magnitude, and a sequence takes its maximum."""
        if self._priorities:
            sizes = errors.detach().abs().reshape(*batch.weights.shape, -1).mean(-1)
            self._priorities.reprioritise(batch.slots, (sizes * (batch.weights > 0)).amax(0))
