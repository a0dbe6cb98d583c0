"""Behaviour cloning: maximises the likelihood of a teacher's actions."""

import math
from typing import ClassVar, Literal

import numpy as np
import torch

from playcall_trainer.agents.shared.actor_critic import PolicyGradientSettings
from playcall_trainer.agents.shared.base import Algorithm, Defaults, SourceKind
from playcall_trainer.agents.shared.imitation.loss import Imitation
from playcall_trainer.experience.recorded.source import RecordingSource
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.objectives.values import weighted_mean
from playcall_trainer.schedules import Schedule
from playcall_trainer.settings import Size
from playcall_trainer.tensors import Tensors, concatenate
from playcall_trainer.transfers import upload

# How often a step is drawn, on average. A person's steps are scarce, and a policy file can label any number.
_USES_OF_A_DEMONSTRATION, _USES_OF_A_LABEL = 16, 4
# A short demonstration is used more often, so that the run takes at least this many gradient steps.
_FEWEST_UPDATES = 2000


class BcSettings(PolicyGradientSettings):
    kind: Literal["bc"] = "bc"
    learning_rate: Schedule = Schedule(start=3e-3)
    rollout: Size = 16
    """Steps of each episode per update, and of backpropagation through time."""
    learns_from: ClassVar[set[SourceKind]] = {"recordings"}
    only_imitates: ClassVar[bool] = True
    takes_critic_only: ClassVar[bool] = True
    """It ignores them, so that a clone can have the same spaces as the run that starts from it."""
    image_defaults: ClassVar[Defaults] = {"learning_rate": {"start": 5e-4}}

    def build(self, source: ExperienceSource) -> "Bc | LiveBc":
        return Bc(self, source) if isinstance(source, RecordingSource) else LiveBc(self, source)


class Bc(Algorithm[BcSettings, Trajectory]):
    """Plays recordings back, and clones their actions."""

    def __init__(self, settings: BcSettings, source: RecordingSource) -> None:
        super().__init__(settings, source)
        source.begin_cloning()

    def collect(self) -> Trajectory:
        segments = list(self.source.segments(self.explore, self.settings.rollout))
        weights = np.concatenate(
            [np.full(each.trajectory.starts.shape, each.to_clone, np.float32) for each in segments]
        )
        self._weights = upload(weights, self.policy.device)
        return concatenate([each.trajectory for each in segments])

    def update(self, steps: Trajectory) -> Tensors:
        settings, weights = self.settings, self._weights
        distribution = self.policy.predict(steps.observations, steps.first_state, steps.starts).distribution
        loss, entropy = -weighted_mean(distribution.log_prob(steps.actions), weights), distribution.entropy().mean()
        self.optimiser.minimise(settings.policy_weight * loss - settings.entropy_weight.at(self.clock) * entropy)
        self.policy.update_statistics(steps.observations)
        return {"policy_loss": loss.detach(), "entropy": entropy.detach()}


class LiveBc(Algorithm[BcSettings, list[Trajectory]]):
    """Has no loss but the imitation loss, whose teacher is a policy file or else the demonstrations of remote games.

    With a policy file, the policy plays and the file labels its steps. Otherwise the run counts demonstrated steps.
    """

    @property
    def _imitation(self) -> Imitation:
        assert isinstance(self.optimiser.extra_loss, Imitation), "a recipe gives bc a teacher"
        return self.optimiser.extra_loss

    def collect(self) -> list[Trajectory]:
        imitation, self._began_at = self._imitation, self.clock.steps
        if imitation.teacher:
            return [each.trajectory for each in self.source.segments(self.explore, self.settings.rollout)]
        while imitation.demonstrations.added <= self.clock.steps:
            imitation.take_demonstrations(wait=True)
        steps = min(imitation.demonstrations.added - self.clock.steps, self.settings.rollout * self.source.count)
        self.clock.steps += steps
        self.source.steps_played += steps
        return []

    def update(self, played: list[Trajectory]) -> Tensors:
        imitation, steps = self._imitation, self.clock.steps - self._began_at
        if played:
            per_step = _USES_OF_A_LABEL / imitation.settings.batch
        else:
            per_step = max(_USES_OF_A_DEMONSTRATION / imitation.settings.batch, _FEWEST_UPDATES / self.clock.total)
        for _ in range(math.ceil(steps * per_step) if imitation.active else 0):
            self.optimiser.minimise(torch.zeros((), device=self.policy.device))
        for trajectory in played:
            self.policy.update_statistics(trajectory.observations)
        return {}
