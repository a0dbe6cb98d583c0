"""Distributions over flat actions [..., width].

They sample from uniform noise that the caller supplies, so the exported graph has no random operator.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import softplus

from playcall_trainer.networks.actions import FORBIDDEN

_HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)


class Distribution(ABC):
    @abstractmethod
    def choose(self, noise: Tensor | None = None) -> Tensor:
        """The action that `noise` [..., noise size] draws, or with no noise the best action."""

    @abstractmethod
    def log_prob(self, actions: Tensor) -> Tensor: ...

    @abstractmethod
    def entropy(self) -> Tensor: ...

    def preferences(self, noise: Tensor | None = None) -> Tensor | None:
        """The table [..., branches, choices] whose maxima are the discrete choices, if there are any."""
        return None

    def relaxed(self, noise: Tensor) -> tuple[Tensor, Tensor]:
        """A draw as action features that pass gradients back, with an estimate of the entropy that does too."""
        raise NotImplementedError


@dataclass(frozen=True)
class Categorical(Distribution):
    """Independent choices from logits [..., branches, choices]. Takes a number of noise per cell of that table."""

    logits: Tensor

    def preferences(self, noise: Tensor | None = None) -> Tensor:
        # The Gumbel-max trick: unlike a cumulative sum, rounding cannot land it on a forbidden choice.
        return self.logits if noise is None else self.logits - (-noise.log()).log().reshape(self.logits.shape)

    def choose(self, noise: Tensor | None = None) -> Tensor:
        return self.preferences(noise).argmax(-1).float()

    def log_prob(self, actions: Tensor) -> Tensor:
        return self.logits.log_softmax(-1).gather(-1, actions.long()[..., None]).sum((-2, -1))

    def entropy(self) -> Tensor:
        log_probs = self.logits.log_softmax(-1)
        return -(log_probs.exp() * log_probs).sum((-2, -1))

    def relaxed(self, noise: Tensor) -> tuple[Tensor, Tensor]:
        """One-hot going forward, and a softmax going back (Jang et al., 2017)."""
        soft = self.preferences(noise).softmax(-1)
        hard = torch.zeros_like(soft).scatter_(-1, soft.argmax(-1, keepdim=True), 1)
        return (hard + (soft - soft.detach())).flatten(-2), self.entropy()


@dataclass(frozen=True)
class EpsilonGreedy(Distribution):
    """Each branch takes its best score, or with the chance `epsilon` any allowed choice."""

    scores: Tensor
    epsilon: float

    @staticmethod
    def noise_size(table: Tensor) -> int:
        """Per branch, a number for whether to explore and one for each choice."""
        return table.shape[-2] * (1 + table.shape[-1])

    def preferences(self, noise: Tensor | None = None) -> Tensor:
        if noise is None:
            return self.scores
        draws = torch.unflatten(noise, -1, (self.scores.shape[-2], -1))
        return torch.where((draws[..., :1] < self.epsilon) & (self.scores > FORBIDDEN), draws[..., 1:], self.scores)

    def choose(self, noise: Tensor | None = None) -> Tensor:
        return self.preferences(noise).argmax(-1).float()

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._as_categorical().log_prob(actions)

    def entropy(self) -> Tensor:
        return self._as_categorical().entropy()

    def _as_categorical(self) -> Categorical:
        allowed = (self.scores > FORBIDDEN).float()
        best = torch.zeros_like(allowed).scatter_(-1, self.scores.argmax(-1, keepdim=True), 1)
        chances = torch.lerp(best, allowed / allowed.sum(-1, keepdim=True), self.epsilon)
        return Categorical(chances.log().clamp(min=FORBIDDEN))


@dataclass(frozen=True)
class Gaussian(Distribution):
    """Independent normal elements, clipped to the bounds only on the way to the game. Two numbers of noise each."""

    mean: Tensor
    log_std: Tensor

    def choose(self, noise: Tensor | None = None) -> Tensor:
        return self.mean if noise is None else self.mean + self.log_std.exp() * standard_normal(noise)

    def log_prob(self, actions: Tensor) -> Tensor:
        deviations = (actions - self.mean) * (-self.log_std).exp()
        return (-0.5 * deviations**2 - self.log_std - _HALF_LOG_TWO_PI).sum(-1)

    def entropy(self) -> Tensor:
        return (self.log_std.expand_as(self.mean) + 0.5 + _HALF_LOG_TWO_PI).sum(-1)


@dataclass(frozen=True)
class Squashed(Distribution):
    """The tanh of a Gaussian, which never leaves the bounds."""

    inner: Gaussian

    def choose(self, noise: Tensor | None = None) -> Tensor:
        return self.inner.choose(noise).tanh()

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._log_prob_before_tanh(actions.clamp(-1 + 1e-6, 1 - 1e-6).atanh())

    def entropy(self) -> Tensor:
        """It has no closed form, so this is an estimate from one draw."""
        *steps, elements = self.inner.mean.shape
        return self.relaxed(uniform_noise(*steps, 2 * elements, device=self.inner.mean.device))[1]

    def relaxed(self, noise: Tensor) -> tuple[Tensor, Tensor]:
        drawn = self.inner.choose(noise)
        return drawn.tanh(), -self._log_prob_before_tanh(drawn)

    def _log_prob_before_tanh(self, drawn: Tensor) -> Tensor:
        # The logarithm of the slope 1 - tanh(x) ** 2, in a form that stays finite for large x.
        log_slopes: Tensor = 2 * (math.log(2) - drawn - softplus(-2 * drawn))
        return self.inner.log_prob(drawn) - log_slopes.sum(-1)


@dataclass(frozen=True)
class Joint(Distribution):
    """An action with both discrete and continuous members."""

    discrete: Categorical
    continuous: Distribution

    def preferences(self, noise: Tensor | None = None) -> Tensor:
        return self.discrete.preferences(None if noise is None else noise[..., : self._cells])

    def choose(self, noise: Tensor | None = None) -> Tensor:
        amounts = self.continuous.choose(None if noise is None else noise[..., self._cells :])
        return torch.cat([self.preferences(noise).argmax(-1).float(), amounts], -1)

    def log_prob(self, actions: Tensor) -> Tensor:
        branches = self.discrete.logits.shape[-2]
        return self.discrete.log_prob(actions[..., :branches]) + self.continuous.log_prob(actions[..., branches:])

    def entropy(self) -> Tensor:
        return self.discrete.entropy() + self.continuous.entropy()

    def relaxed(self, noise: Tensor) -> tuple[Tensor, Tensor]:
        choices, discrete_entropy = self.discrete.relaxed(noise[..., : self._cells])
        amounts, continuous_entropy = self.continuous.relaxed(noise[..., self._cells :])
        return torch.cat([choices, amounts], -1), discrete_entropy + continuous_entropy

    @property
    def _cells(self) -> int:
        return math.prod(self.discrete.logits.shape[-2:])


def standard_normal(noise: Tensor) -> Tensor:
    """[..., n] from uniform noise [..., 2n], by the Box-Muller transform: ONNX has no inverse error function."""
    half = noise.shape[-1] // 2
    return (-2 * noise[..., :half].log()).sqrt() * (2 * math.pi * noise[..., half:]).cos()


def uniform_noise(*shape: int, device: torch.device) -> Tensor:
    """Fresh noise for training, strictly between 0 and 1."""
    return torch.rand(shape, device=device).clamp_(min=2.0**-24)


def lead(scores: Tensor) -> Tensor:
    """How far the best score [..., choices] is ahead of the second, relative to its size."""
    if scores.shape[-1] < 2:
        return torch.full_like(scores[..., 0], torch.inf)
    best, second = scores.topk(2).values.unbind(-1)
    return (best - second) / (1 + best.abs())
