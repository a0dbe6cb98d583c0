"""Exploration strategies. Each builds a function from a prediction to flat actions."""

from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import Tensor

from playcall_trainer.experience.source import ExperienceSource, Explorer
from playcall_trainer.networks.actions import MASKED
from playcall_trainer.networks.distributions import Categorical, EpsilonGreedy, uniform_noise
from playcall_trainer.networks.network import Prediction
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Fraction, Settings
from playcall_trainer.stateful import Stateful


class EpsilonGreedyExploration(Settings):
    kind: Literal["epsilon_greedy"] = "epsilon_greedy"
    epsilon: Schedule = Schedule(start=1.0, floor=0.05, steps=20_000)

    def build(self, source: ExperienceSource) -> Explorer:
        return lambda prediction, _: _epsilon_greedy(_scores(prediction), self.epsilon.at(source.clock))


class BoltzmannExploration(Settings):
    kind: Literal["boltzmann"] = "boltzmann"
    temperature: Schedule = Schedule(start=1.0, floor=0.1)

    def build(self, source: ExperienceSource) -> Explorer:
        def explore(prediction: Prediction, starts: Tensor) -> Tensor:
            scores = _scores(prediction)
            logits = (scores - scores.amax(-1, keepdim=True)) / max(self.temperature.at(source.clock), 1e-8)
            logits = logits.masked_fill(scores == MASKED, -torch.inf)
            return Categorical(logits).sample(uniform_noise(*scores.shape, device=scores.device))

        return explore


class GaussianExploration(Settings):
    kind: Literal["gaussian"] = "gaussian"
    std: Schedule = constant(0.1)
    """In units where the action's bounds are -1 and 1."""

    def build(self, source: ExperienceSource) -> Explorer:
        def explore(prediction: Prediction, starts: Tensor) -> Tensor:
            best = prediction.distribution.mode()
            return (best + self.std.at(source.clock) * torch.randn_like(best)).clamp(-1, 1)

        return explore


class OrnsteinUhlenbeckExploration(Settings):
    """Temporally correlated noise that reverts to zero, and is reset with each episode."""

    kind: Literal["ornstein_uhlenbeck"] = "ornstein_uhlenbeck"
    std: Schedule = constant(0.2)
    """The standard deviation of each step's increment."""
    pull: Fraction = 0.15

    def build(self, source: ExperienceSource) -> Explorer:
        return _OrnsteinUhlenbeck(self, source)


class _OrnsteinUhlenbeck(Stateful):
    saved = ("_noise",)

    def __init__(self, settings: OrnsteinUhlenbeckExploration, source: ExperienceSource) -> None:
        self._settings, self._clock = settings, source.clock
        self._noise = torch.zeros((), device=source.policy.device)

    def __call__(self, prediction: Prediction, starts: Tensor) -> Tensor:
        best, std = prediction.distribution.mode(), self._settings.std.at(self._clock)
        self._noise = self._noise * ~starts[..., None] * (1 - self._settings.pull) + std * torch.randn_like(best)
        return (best + self._noise).clamp(-1, 1)


DiscreteExploration = Annotated[EpsilonGreedyExploration | BoltzmannExploration, Field(discriminator="kind")]
ContinuousExploration = Annotated[GaussianExploration | OrnsteinUhlenbeckExploration, Field(discriminator="kind")]


def act_at_random(prediction: Prediction, starts: Tensor) -> Tensor:
    """Uniformly, among the allowed choices and within the bounds."""
    actions = 2 * torch.rand_like(prediction.distribution.mode()) - 1
    scores = prediction.distribution.choice_scores()
    if scores is not None:
        actions[..., : scores.shape[-2]] = _epsilon_greedy(scores, 1.0)
    return actions


def _scores(prediction: Prediction) -> Tensor:
    scores = prediction.distribution.choice_scores()
    assert scores is not None, "only agents with discrete actions offer this explorer"
    return scores


def _epsilon_greedy(scores: Tensor, epsilon: float) -> Tensor:
    noise = uniform_noise(*scores.shape[:-2], EpsilonGreedy.noise_size(scores), device=scores.device)
    return EpsilonGreedy(scores, epsilon).sample(noise)
