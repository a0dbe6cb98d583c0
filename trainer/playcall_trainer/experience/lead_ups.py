"""A replay of sequences that can also give the few steps that led up to a reward, or to none."""

import numpy as np
import torch
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.experience.actor import Step
from playcall_trainer.experience.replay import Replay, ReplaySettings
from playcall_trainer.experience.samplers import UniformSampler
from playcall_trainer.networks.policy import Policy
from playcall_trainer.schedules import Clock
from playcall_trainer.tensors import Tensors
from playcall_trainer.transfers import download, upload

LEAD_UP = 3


class LeadUpReplay(Replay):
    saved = (*Replay.saved, "_rewarded", "_starts")
    _sampler: UniformSampler

    def __init__(self, capacity: int, batch: int, length: int, policy: Policy, games: int, clock: Clock) -> None:
        settings = ReplaySettings(capacity=capacity, batch=batch, sequence_length=length)
        super().__init__(settings, policy, games, 1, clock, sequences=True)
        self._rewarded, self._starts = np.zeros(self._ring.size, bool), np.zeros(self._ring.size, bool)
        self._kinds: list[Array] | None = None

    def add(self, step: Step) -> None:
        slots = self._ring.ahead(self._ring.newest, 1)
        self._rewarded[slots], self._starts[slots] = step.outcome.rewards != 0, download(step.trajectory.starts[0])
        self._kinds = None
        super().add(step)

    def lead_ups(self, count: int) -> tuple[Tensors, Tensor] | None:
        """Inputs [LEAD_UP, count] of steps in a row, and what the last of them earned.

        That is zero as often as not, once there are both kinds. None while no episode has been long enough.
        """
        if self._kinds is None:
            self._kinds = self._firsts_by_kind()
        if not self._kinds:
            return None
        each = -(-count // len(self._kinds))
        firsts = np.concatenate([kind[torch.randint(len(kind), (each,)).numpy()] for kind in self._kinds])
        slots = upload(self._ring.ahead(firsts, np.arange(LEAD_UP)[:, None]), self._policy.device)
        return self._policy.senses(self._ring.view(slots)), self._ring.stored.rewards[slots[-1]]

    def _firsts_by_kind(self) -> list[Array]:
        slots, whole = self._ring.follow(self._sampler.admitted, LEAD_UP)
        usable = whole.all(0) & ~self._starts[slots[1:]].any(0)
        rewarded = self._rewarded[slots[-1]]
        return [slots[0, kind] for kind in (usable & rewarded, usable & ~rewarded) if kind.any()]
