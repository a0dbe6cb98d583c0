"""Learners that bootstrap from a replay of transitions or sequences."""

from typing import ClassVar, TypeVar

from pydantic import PositiveInt

from playcall_trainer.agents.base import Source
from playcall_trainer.agents.replaying import ReplayingAgent, ReplayingSettings
from playcall_trainer.agents.targets import TargetSettings
from playcall_trainer.experience.actor import Actor, Explorer, Step
from playcall_trainer.experience.replay import Batch, Replay, ReplaySettings
from playcall_trainer.objectives.values import ValueLoss
from playcall_trainer.schedules import Schedule, constant


class OffPolicySettings(ReplayingSettings):
    learning_rate: Schedule = constant(1e-3)
    replay: ReplaySettings = ReplaySettings()
    n_step: PositiveInt = 1
    target: TargetSettings | None = TargetSettings(rate=0.01)
    value_loss: ValueLoss = "squared"
    learns_from: ClassVar[set[Source]] = {"games", "recordings"}


Own = TypeVar("Own", bound=OffPolicySettings)


class OffPolicyAgent(ReplayingAgent[Own, Batch]):
    replay: Replay

    def __init__(self, settings: Own, actor: Actor, explore: Explorer) -> None:
        super().__init__(settings, actor)
        self.explore = explore
        self.replay = self.build_replay()

    def build_replay(self) -> Replay:
        return Replay(self.settings.replay, self.policy, self.actor.games.count, self.settings.n_step, self.clock)

    def remember(self, step: Step) -> None:
        self.replay.add(step)
