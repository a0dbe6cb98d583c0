"""Behaviour cloning: maximises the likelihood of the recorded actions."""

from typing import ClassVar, Literal

from playcall_trainer.agents.shared.actor_critic import PolicyGradientSettings
from playcall_trainer.agents.shared.base import Algorithm, Defaults, SourceKind
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.schedules import Schedule
from playcall_trainer.settings import Size
from playcall_trainer.tensors import Tensors, concatenate


class BcSettings(PolicyGradientSettings):
    kind: Literal["bc"] = "bc"
    learning_rate: Schedule = Schedule(start=3e-3)
    rollout: Size = 16
    """Steps of each episode per update, and of backpropagation through time."""
    learns_from: ClassVar[set[SourceKind]] = {"recordings"}
    image_defaults: ClassVar[Defaults] = {"learning_rate": {"start": 5e-4}}

    def build(self, source: ExperienceSource) -> "Bc":
        return Bc(self, source)


class Bc(Algorithm[BcSettings, Trajectory]):
    def collect(self) -> Trajectory:
        return concatenate([each.trajectory for each in self.source.segments(self.explore, self.settings.rollout)])

    def update(self, steps: Trajectory) -> Tensors:
        settings = self.settings
        distribution = self.policy.predict(steps.observations, steps.first_state, steps.starts).distribution
        loss, entropy = -distribution.log_prob(steps.actions).mean(), distribution.entropy().mean()
        self.optimiser.minimise(settings.policy_weight * loss - settings.entropy_weight.at(self.clock) * entropy)
        self.policy.update_statistics(steps.observations)
        return {"policy_loss": loss.detach(), "entropy": entropy.detach()}
