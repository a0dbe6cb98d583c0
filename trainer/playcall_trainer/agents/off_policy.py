"""What every learner from replay shares: when to play, and when to learn."""

from abc import abstractmethod
from typing import ClassVar, TypeVar

from pydantic import NonNegativeInt, PositiveInt

from playcall_trainer.agents.base import Agent, AgentSettings, Source
from playcall_trainer.agents.targets import TargetSettings
from playcall_trainer.experience.actor import Actor, Explorer
from playcall_trainer.experience.explorers import act_at_random
from playcall_trainer.experience.replay import Batch, Replay, ReplaySettings
from playcall_trainer.experience.trajectory import Trajectory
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


class OffPolicyAgent(Agent[Own, Trajectory]):
    def __init__(self, settings: Own, actor: Actor, explore: Explorer) -> None:
        super().__init__(settings, actor)
        self.explore = explore
        self.replay = Replay(settings.replay, self.policy, actor.games.count, settings.n_step, self.clock)

    @abstractmethod
    def learn(self, batch: Batch) -> Tensors:
        """One gradient step."""

    def collect(self) -> Trajectory:
        fresh = []
        for _ in range(self.settings.rollout):
            step = self.actor.step(self.explore if self.clock.steps >= self.settings.start else act_at_random)
            self.replay.add(step)
            fresh.append(step.trajectory)
        return concatenate(fresh)

    def restart(self) -> None:
        super().restart()
        self.replay.end_episodes()

    def update(self, fresh: Trajectory) -> Tensors:
        begun = self.clock.steps >= self.settings.start and self.replay.ready
        reports = [self.learn(self.replay.sample()) for _ in range(self.settings.updates if begun else 0)]
        self.policy.learn_statistics(fresh.view)
        return average(reports) if reports else {}
