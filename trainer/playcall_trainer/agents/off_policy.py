"""What every learner from replay shares: when to play, and when to learn."""

from abc import abstractmethod
from typing import ClassVar, TypeVar

from pydantic import NonNegativeInt, PositiveInt

from playcall_trainer.agents.base import Agent, AgentSettings, Source
from playcall_trainer.agents.targets import TargetSettings
from playcall_trainer.experience.actor import Actor, Explorer, Step
from playcall_trainer.experience.explorers import act_at_random
from playcall_trainer.experience.replay import Batch, Replay, ReplaySettings
from playcall_trainer.objectives.values import ValueLoss
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.tensors import Tensors, average, concatenate


class OffPolicySettings(AgentSettings):
    learning_rate: Schedule = constant(1e-3)
    replay: ReplaySettings = ReplaySettings()
    start: NonNegativeInt = 1000
    """Steps of random play before learning begins."""
    rollout: PositiveInt = 4
    """Steps of each game per round."""
    updates: PositiveInt = 8
    """Gradient steps per round."""
    n_step: PositiveInt = 1
    target: TargetSettings | None = TargetSettings(rate=0.01)
    value_loss: ValueLoss = "squared"
    learns_from: ClassVar[set[Source]] = {"games", "recordings"}


Own = TypeVar("Own", bound=OffPolicySettings)


class OffPolicyAgent(Agent[Own, Tensors]):
    def __init__(self, settings: Own, actor: Actor, explore: Explorer) -> None:
        super().__init__(settings, actor)
        self.explore = explore
        self.replay = self.build_replay()

    def build_replay(self) -> Replay:
        return Replay(self.settings.replay, self.policy, self.actor.games.count, self.settings.n_step, self.clock)

    def remember(self, step: Step) -> None:
        self.replay.add(step)

    @abstractmethod
    def learn(self, batch: Batch) -> Tensors:
        """One gradient step."""

    def collect(self) -> Tensors:
        """Returns only the views, for the normalisers."""
        fresh = []
        for _ in range(self.settings.rollout):
            step = self.actor.step(self.explore if self.clock.steps >= self.settings.start else act_at_random)
            self.remember(step)
            fresh.append(step.trajectory.view)
        return concatenate(fresh)

    def restart(self) -> None:
        super().restart()
        self.replay.end_episodes()

    def update(self, fresh: Tensors) -> Tensors:
        begun = self.clock.steps >= self.settings.start and self.replay.ready
        reports = [self.learn(batch) for batch in self.replay.samples(self.settings.updates)] if begun else []
        self.policy.learn_statistics(fresh)
        return average(reports) if reports else {}
