"""The round that every algorithm with a replay buffer shares: store a few steps, then train on a few batches."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Generic, Protocol, TypeVar

from pydantic import NonNegativeInt, PositiveInt

from playcall_trainer.agents.shared.base import AgentSettings, Algorithm
from playcall_trainer.experience.explorers import act_at_random
from playcall_trainer.experience.source import Explorer
from playcall_trainer.experience.trajectory import Transition
from playcall_trainer.settings import Size
from playcall_trainer.tensors import Tensors, average, concatenate


class ReplayAlgorithmSettings(AgentSettings):
    start: NonNegativeInt = 1000
    """Steps of random play before learning begins."""
    rollout: Size = 4
    """Steps of each game per round."""
    updates: PositiveInt = 8
    """Gradient steps per round."""


SettingsT = TypeVar("SettingsT", bound=ReplayAlgorithmSettings)
SampleT = TypeVar("SampleT")
BatchT = TypeVar("BatchT", covariant=True)


class Buffer(Protocol[BatchT]):
    @property
    def ready(self) -> bool: ...

    def samples(self, count: int) -> Iterator[BatchT]: ...

    def end_episodes(self) -> None: ...


class ReplayAlgorithm(Algorithm[SettingsT, Tensors], Generic[SettingsT, SampleT]):
    replay: Buffer[SampleT]

    @abstractmethod
    def store(self, step: Transition) -> None: ...

    @property
    def takes_single_steps(self) -> bool:
        return True

    def play(self, explore: Explorer, length: int) -> list[Tensors]:
        """Stores each step before the next is played, with its prediction. Returns their observations."""
        fresh = []
        for _ in range(length):
            self.store(step := self.source.step(explore))
            fresh.append(step.trajectory.observations)
        return fresh

    @abstractmethod
    def learn(self, batch: SampleT) -> Tensors:
        """One gradient step."""

    def collect(self) -> Tensors:
        """Stores the new steps, and returns their observations for the normalisers."""
        settings = self.settings
        at_random = min(max(-((self.clock.steps - settings.start) // self.source.count), 0), settings.rollout)
        plan = (act_at_random, at_random), (self.explore, settings.rollout - at_random)
        fresh = [observations for explore, length in plan if length for observations in self.play(explore, length)]
        return concatenate(fresh) if len(fresh) > 1 else fresh[0]

    @property
    def planned_steps(self) -> float:
        """The gradient steps of the whole run."""
        settings = self.settings
        return max(self.clock.total - settings.start, 0) / (settings.rollout * self.source.count) * settings.updates

    def restart(self) -> None:
        super().restart()
        self.replay.end_episodes()

    def update(self, fresh: Tensors) -> Tensors:
        begun = self.clock.steps >= self.settings.start and self.replay.ready
        reports = [self.learn(batch) for batch in self.replay.samples(self.settings.updates)] if begun else []
        self.policy.update_statistics(fresh)
        return average(reports) if reports else {}
