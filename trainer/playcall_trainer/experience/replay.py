"""Past experience for off-policy learners, as transitions or as sequences, with n-step targets."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.experience.actor import Step
from playcall_trainer.experience.ring import Ring
from playcall_trainer.experience.samplers import PrioritisedSampler, UniformSampler
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.networks.network import Network, Prediction
from playcall_trainer.networks.policy import Policy
from playcall_trainer.objectives.returns import n_step_sums
from playcall_trainer.schedules import Clock, Schedule
from playcall_trainer.settings import Fraction, Settings
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors, align, select


class ReplaySettings(Settings):
    capacity: PositiveInt = 100_000
    """In steps, over all games."""
    batch: PositiveInt = 128
    """Transitions per update, or sequences if the network has a memory."""
    sequence_length: PositiveInt = 16
    burn_in: NonNegativeInt = 0
    """Steps before a sequence that only freshen its stored state (Kapturowski et al., 2019)."""
    combined: bool = False
    """Put the newest transition in every batch (Zhang and Sutton, 2017)."""
    prioritised: bool = False
    priority_exponent: Fraction = 0.6
    uncorrected: Schedule = Schedule(start=0.6)
    """The share of prioritisation's bias that importance weights leave in: 1 - beta."""


@dataclass(frozen=True)
class Batch:
    """Steps [L, B] to learn from; L is 1 for transitions. Each one's target is `sums + discounts * next value`."""

    slots: Array
    actions: Tensor
    sums: Tensor
    discounts: Tensor
    weights: Tensor
    """Importance weights, and zero for rows that only pad a sequence."""
    inputs: Tensors
    """Of every row read: the burn-in, the steps, then the rows that they bootstrap from."""
    state: Tensors
    starts: Tensor
    burn_in: int
    bootstrap_rows: Tensor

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
        """What `read` finds in the network's prediction for the row that each step bootstraps from, [L, B, ...]."""
        if not self.state:
            return read(network(self.inputs_next, self.state))
        everywhere = read(network(self.inputs, self.state, self.starts))
        return everywhere.take_along_dim(align(self.bootstrap_rows, everywhere), 0)

    @property
    def _steps(self) -> slice:
        return slice(self.burn_in, self.burn_in + len(self.actions))


class Replay(Stateful):
    saved = ("_ring", "_sampler", "_newest_whole")

    def __init__(self, settings: ReplaySettings, policy: Policy, games: int, n_step: int, clock: Clock) -> None:
        self._settings, self._policy, self._n_step, self._clock = settings, policy, n_step, clock
        self._length = settings.sequence_length if policy.recurrent else 1
        self._burn_in = settings.burn_in if policy.recurrent else 0
        frames = policy.senses.settings.frames
        self._history = self._burn_in + frames - 1
        rows = -(-settings.capacity // games)
        self._ring = Ring(rows + self._history + 2, games, frames, policy.device)
        self._priorities = (
            PrioritisedSampler(self._ring.size, settings.priority_exponent) if settings.prioritised else None
        )
        self._sampler = self._priorities or UniformSampler(self._ring.size)
        self._newest_whole = np.zeros(0, int)

    @property
    def ready(self) -> bool:
        return len(self._newest_whole) > 0

    def add(self, step: Step) -> None:
        self._write(np.arange(self._ring.games), step.trajectory)
        if step.finals:
            games = np.flatnonzero(step.trajectory.cuts[0].cpu())
            cut = select(step.trajectory, (slice(None), games))
            final = replace(cut, view=step.finals.view, states=step.finals.states, starts=torch.zeros_like(cut.starts))
            self._write(games, final, final=True)

    def end_episodes(self) -> None:
        self._ring.end_episodes()

    def sample(self) -> Batch:
        ring, length, device = self._ring, self._length, self._policy.device
        first = self._sampler.draw(self._settings.batch)
        if self._settings.combined:
            newest = self._newest_whole[-len(first) :]
            first[: len(newest)] = newest

        slots, whole = ring.follow(first, length + self._n_step)
        index, whole_steps = torch.from_numpy(slots[:-1]).to(device), torch.from_numpy(whole).to(device)
        sums, discounts, taken = n_step_sums(
            ring.stored.rewards[index], ring.stored.discounts[index], ~whole_steps[1:], self._n_step, length
        )
        if self._policy.recurrent:
            rows = ring.read(ring.ahead(first, np.arange(-self._burn_in, length + self._n_step)[:, None]))
        else:
            rows = ring.read(np.stack([first, ring.ahead(first, taken[0].cpu().numpy())]))

        weights = whole_steps[:length].float()
        if self._priorities:
            importance = self._priorities.weights(first, 1 - self._settings.uncorrected.at(self._clock))
            weights = weights * torch.from_numpy(importance).to(device, torch.float32)
        return Batch(
            slots=first,
            actions=rows.actions[self._burn_in : self._burn_in + length],
            sums=sums,
            discounts=discounts,
            weights=weights,
            inputs=self._policy.senses(rows.view),
            state=rows.first_state,
            starts=rows.starts,
            burn_in=self._burn_in,
            bootstrap_rows=self._burn_in + torch.arange(length, device=device)[:, None] + taken,
        )

    def reprioritise(self, batch: Batch, errors: Tensor) -> None:
        """From each step's error [L, B]. A sequence takes its largest."""
        if self._priorities:
            largest = (errors.detach().abs() * (batch.weights > 0)).amax(0)
            self._priorities.reprioritise(batch.slots, largest.double().cpu().numpy())

    def _write(self, games: Array, steps: Trajectory, *, final: bool = False) -> None:
        completed = self._ring.write(games, steps, final=final)
        # The new row overwrote the oldest, and with it the start of a later slot's history.
        self._sampler.drop(self._ring.ahead(self._ring.newest[games], self._history))
        self._sampler.admit(completed)
        if len(completed):
            self._newest_whole = completed
