"""Behaviour cloning: makes the recorded actions likely."""

from typing import ClassVar, Literal

from pydantic import PositiveInt

from playcall_trainer.agents.actor_critic import PolicyGradientSettings
from playcall_trainer.agents.base import Agent, Source
from playcall_trainer.experience.actor import Actor
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.schedules import Schedule
from playcall_trainer.tensors import Tensors, concatenate


class BcSettings(PolicyGradientSettings):
    kind: Literal["bc"] = "bc"
    learning_rate: Schedule = Schedule(start=3e-3)
    rollout: PositiveInt = 16
    """Steps of each episode per update, and how far back a memory learns."""
    learns_from: ClassVar[set[Source]] = {"recordings"}

    def build(self, actor: Actor) -> "Bc":
        return Bc(self, actor)


class Bc(Agent[BcSettings, Trajectory]):
    def collect(self) -> Trajectory:
        return concatenate([self.actor.step(self.actor.sample).trajectory for _ in range(self.settings.rollout)])

    def update(self, steps: Trajectory) -> Tensors:
        settings = self.settings
        distribution = self.policy.predict(steps.view, steps.first_state, steps.starts).distribution
        loss, entropy = -distribution.log_prob(steps.actions).mean(), distribution.entropy().mean()
        self.optimiser.minimise(settings.policy_weight * loss - settings.entropy_weight.at(self.clock) * entropy)
        self.policy.learn_statistics(steps.view)
        return {"policy_loss": loss.detach(), "entropy": entropy.detach()}
