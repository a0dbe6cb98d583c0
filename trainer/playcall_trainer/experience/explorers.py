"""Exploration strategies. Each builds a function from a prediction to flat actions."""

from typing import Annotated, Any, Literal

import torch
from pydantic import Field
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.experience.acting import Explorer, PureExplorer, above_zero, as_tensor
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.networks.actions import MASKED
from playcall_trainer.networks.distributions import Categorical, EpsilonGreedy, uniform_noise
from playcall_trainer.networks.network import Prediction
from playcall_trainer.schedules import Clock, Schedule, constant
from playcall_trainer.settings import Fraction, Settings
from playcall_trainer.stateful import Stateful


class EpsilonGreedyExploration(Settings):
    kind: Literal["epsilon_greedy"] = "epsilon_greedy"
    epsilon: Schedule = Schedule(start=1.0, floor=0.05, steps=20_000)

    def build(self, source: ExperienceSource) -> Explorer:
        return _EpsilonGreedy(self.epsilon, source.clock)


class BoltzmannExploration(Settings):
    kind: Literal["boltzmann"] = "boltzmann"
    temperature: Schedule = Schedule(start=1.0, floor=0.1)

    def build(self, source: ExperienceSource) -> Explorer:
        return _Boltzmann(self.temperature, source.clock)


class GaussianExploration(Settings):
    kind: Literal["gaussian"] = "gaussian"
    std: Schedule = constant(0.1)
    """In units where the action's bounds are -1 and 1."""

    def build(self, source: ExperienceSource) -> Explorer:
        return _Gaussian(self.std, source.clock)


class OrnsteinUhlenbeckExploration(Settings):
    """Temporally correlated noise that reverts to zero, and is reset with each episode."""

    kind: Literal["ornstein_uhlenbeck"] = "ornstein_uhlenbeck"
    std: Schedule = constant(0.2)
    """The standard deviation of each step's increment."""
    pull: Fraction = 0.15

    def build(self, source: ExperienceSource) -> Explorer:
        return _OrnsteinUhlenbeck(self, source)


class _Scheduled(PureExplorer):
    def __init__(self, schedule: Schedule, clock: Clock) -> None:
        self._schedule, self._clock = schedule, clock

    def amount(self) -> float:
        return self._schedule.at(self._clock)


class _EpsilonGreedy(_Scheduled):
    def noise_shape(self, prediction: Prediction) -> tuple[int, ...]:
        return (EpsilonGreedy.noise_size(_scores(prediction)),)

    @staticmethod
    def choose(prediction: Prediction, noise: Tensor, amount: Any) -> Tensor:
        return EpsilonGreedy(_scores(prediction), amount).sample(above_zero(noise))


class _Boltzmann(_Scheduled):
    def noise_shape(self, prediction: Prediction) -> tuple[int, ...]:
        return _scores(prediction).shape[2:]

    def amount(self) -> float:
        return max(super().amount(), 1e-8)

    @staticmethod
    def choose(prediction: Prediction, noise: Tensor, amount: Any) -> Tensor:
        scores = _scores(prediction)
        logits = (scores - scores.amax(-1, keepdim=True)) / amount
        return Categorical(logits.masked_fill(scores == MASKED, -torch.inf)).sample(above_zero(noise))


class _Gaussian(_Scheduled):
    def noise_shape(self, prediction: Prediction) -> tuple[int, ...]:
        return prediction.distribution.mode().shape[2:]

    def draw(self, shape: tuple[int, ...], starts: Array | Tensor, device: torch.device) -> Tensor:
        return self.amount() * torch.randn(shape, device=device)

    @staticmethod
    def choose(prediction: Prediction, noise: Tensor, amount: Any) -> Tensor:
        return (prediction.distribution.mode() + noise).clamp(-1, 1)


class _OrnsteinUhlenbeck(_Gaussian, Stateful):
    saved = ("_noise",)

    def __init__(self, settings: OrnsteinUhlenbeckExploration, source: ExperienceSource) -> None:
        super().__init__(settings.std, source.clock)
        self._kept = 1 - settings.pull
        self._noise = torch.zeros((), device=source.policy.device)

    def draw(self, shape: tuple[int, ...], starts: Array | Tensor, device: torch.device) -> Tensor:
        going_on = ~as_tensor(starts, device)[..., None]
        self._noise = self._noise * going_on * self._kept + super().draw(shape, starts, device)
        return self._noise


DiscreteExploration = Annotated[EpsilonGreedyExploration | BoltzmannExploration, Field(discriminator="kind")]
ContinuousExploration = Annotated[GaussianExploration | OrnsteinUhlenbeckExploration, Field(discriminator="kind")]


def act_at_random(prediction: Prediction, starts: Tensor) -> Tensor:
    """Uniformly, among the allowed choices and within the bounds."""
    actions = 2 * torch.rand_like(prediction.distribution.mode()) - 1
    scores = prediction.distribution.choice_scores()
    if scores is not None:
        noise = uniform_noise(*scores.shape[:-2], EpsilonGreedy.noise_size(scores), device=scores.device)
        actions[..., : scores.shape[-2]] = EpsilonGreedy(scores, 1.0).sample(noise)
    return actions


def _scores(prediction: Prediction) -> Tensor:
    scores = prediction.distribution.choice_scores()
    assert scores is not None, "only agents with discrete actions offer this explorer"
    return scores
