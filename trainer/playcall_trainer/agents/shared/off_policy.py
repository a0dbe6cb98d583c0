"""Algorithms that bootstrap from a replay buffer of transitions or sequences."""

from typing import ClassVar, TypeVar

from playcall_trainer.agents.shared.base import SourceKind
from playcall_trainer.agents.shared.replay_based import ReplayAlgorithm, ReplayAlgorithmSettings
from playcall_trainer.agents.shared.targets import TargetSettings
from playcall_trainer.experience.replay.buffer import ReplayBatch, ReplayBuffer, ReplaySettings
from playcall_trainer.experience.source import ExperienceSource, Explorer
from playcall_trainer.experience.trajectory import Transition
from playcall_trainer.networks.layers import Activation
from playcall_trainer.objectives.values import ValueLoss
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Size
from playcall_trainer.tensors import Tensors


class OffPolicySettings(ReplayAlgorithmSettings):
    learning_rate: Schedule = constant(1e-3)
    replay: ReplaySettings = ReplaySettings()
    n_step: Size = 1
    target: TargetSettings | None = TargetSettings(rate=0.01)
    value_loss: ValueLoss = "squared"
    learns_from: ClassVar[set[SourceKind]] = {"games", "recordings"}
    default_activation: ClassVar[Activation] = "relu"


SettingsT = TypeVar("SettingsT", bound=OffPolicySettings)


class OffPolicyAlgorithm(ReplayAlgorithm[SettingsT, ReplayBatch]):
    replay: ReplayBuffer

    def __init__(self, settings: SettingsT, source: ExperienceSource) -> None:
        super().__init__(settings, source)
        self.replay = self.build_replay()

    def build_replay(self) -> ReplayBuffer:
        return ReplayBuffer(self.settings.replay, self.policy, self.source.count, self.settings.n_step, self.clock)

    @property
    def takes_single_steps(self) -> bool:
        """A subclass that has a `store` of its own must see every step."""
        return type(self).store is not OffPolicyAlgorithm.store

    def play(self, explore: Explorer, length: int) -> list[Tensors]:
        """Stores many steps at once, if it may."""
        if self.takes_single_steps:
            return super().play(explore, length)
        fresh = []
        for segment in self.source.segments(explore, length):
            self.replay.add(segment)
            fresh.append(segment.trajectory.observations)
        return fresh

    def store(self, step: Transition) -> None:
        self.replay.add(step)
