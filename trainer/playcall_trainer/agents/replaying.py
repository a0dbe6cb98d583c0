"""What every learner from replay shares: when to play, and when to learn."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Generic, Protocol, TypeVar

from pydantic import NonNegativeInt, PositiveInt

from playcall_trainer.agents.base import Agent, AgentSettings
from playcall_trainer.experience.actor import Explorer, Step
from playcall_trainer.experience.explorers import act_at_random
from playcall_trainer.tensors import Tensors, average, concatenate


class ReplayingSettings(AgentSettings):
    start: NonNegativeInt = 1000
    """Steps of random play before learning begins."""
    rollout: PositiveInt = 4
    """Steps of each game per round."""
    updates: PositiveInt = 8
    """Gradient steps per round."""


Own = TypeVar("Own", bound=ReplayingSettings)
Sample = TypeVar("Sample")
Given = TypeVar("Given", covariant=True)


class Store(Protocol[Given]):
    @property
    def ready(self) -> bool: ...

    def samples(self, count: int) -> Iterator[Given]: ...

    def end_episodes(self) -> None: ...


class ReplayingAgent(Agent[Own, Tensors], Generic[Own, Sample]):
    explore: Explorer
    replay: Store[Sample]

    @abstractmethod
    def remember(self, step: Step) -> None: ...

    @abstractmethod
    def learn(self, batch: Sample) -> Tensors:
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
