"""A replay buffer of sequences that also samples examples for UNREAL's reward prediction."""

import numpy as np
import torch
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.experience.replay.buffer import ReplayBuffer, ReplaySettings
from playcall_trainer.experience.replay.samplers import UniformSampler
from playcall_trainer.experience.trajectory import Segment
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock
from playcall_trainer.tensors import Tensors
from playcall_trainer.transfers import download, upload

HISTORY = 3


class RewardPredictionReplay(ReplayBuffer):
    saved = (*ReplayBuffer.saved, "_rewarded", "_starts")
    _sampler: UniformSampler

    def __init__(self, capacity: int, batch: int, length: int, policy: TorchPolicy, games: int, clock: Clock) -> None:
        settings = ReplaySettings(capacity=capacity, batch=batch, sequence_length=length)
        super().__init__(settings, policy, games, 1, clock, sequences=True)
        self._rewarded, self._starts = np.zeros(self._ring.size, bool), np.zeros(self._ring.size, bool)
        self._classes: list[Array] | None = None

    def add(self, step: Segment) -> None:
        """Takes one step at a time, since it reads the raw rewards."""
        slots = self._ring.ahead(self._ring.newest, 1)
        self._rewarded[slots], self._starts[slots] = step.timestep.rewards != 0, download(step.trajectory.starts[0])
        self._classes = None
        super().add(step)

    def examples(self, count: int) -> tuple[Tensors, Tensor] | None:
        """Network inputs [HISTORY, count] of consecutive steps, and the reward [count] of the last step.

        Half of those rewards are zero, once both classes have been seen. None until an episode has been long enough.
        """
        if self._classes is None:
            self._classes = self._first_slots_by_class()
        if not self._classes:
            return None
        each = -(-count // len(self._classes))
        firsts = np.concatenate([slots[torch.randint(len(slots), (each,)).numpy()] for slots in self._classes])
        slots = upload(self._ring.ahead(firsts, np.arange(HISTORY)[:, None]), self._policy.device)
        return self._policy.preprocessor(self._ring.observations(slots)), self._ring.stored.rewards[slots[-1]]

    def _first_slots_by_class(self) -> list[Array]:
        slots, complete = self._ring.sequences(self._sampler.active, HISTORY)
        usable = complete.all(0) & ~self._starts[slots[1:]].any(0)
        rewarded = self._rewarded[slots[-1]]
        return [slots[0, rows] for rows in (usable & rewarded, usable & ~rewarded) if rows.any()]
