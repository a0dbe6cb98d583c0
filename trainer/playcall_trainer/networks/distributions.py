"""Distributions over flat actions [..., width].

They sample from uniform noise that the caller supplies, so the exported graph has no random operator.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import softplus

from playcall_trainer.networks.actions import MASKED

_HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)


class Distribution(ABC):
    @abstractmethod
    def sample(self, noise: Tensor) -> Tensor:
        """The action that uniform `noise` [..., noise size] draws."""

    @abstractmethod
    def mode(self) -> Tensor:
        """The greedy action."""

    def sample_or_mode(self, sample: Tensor, noise: Tensor) -> Tensor:
        """A sample where `sample` [...] is true, and the mode elsewhere."""
        return torch.where(sample[..., None], self.sample(noise), self.mode())

    @abstractmethod
    def log_prob(self, actions: Tensor) -> Tensor: ...

    @abstractmethod
    def entropy(self) -> Tensor: ...

    def choice_scores(self, noise: Tensor | None = None) -> Tensor | None:
        """Scores [..., branches, choices] whose argmax is the sample, or with no noise the mode, if discrete."""
        return None

    def rsample(self, noise: Tensor) -> tuple[Tensor, Tensor]:
        """A reparameterised sample, as action features, and an estimate of the entropy. Both are differentiable."""
        raise NotImplementedError


class DiscreteDistribution(Distribution):
    """One whose action is the argmax of its scores."""

    @abstractmethod
    def choice_scores(self, noise: Tensor | None = None) -> Tensor: ...

    def sample(self, noise: Tensor) -> Tensor:
        return self.choice_scores(noise).argmax(-1).float()

    def mode(self) -> Tensor:
        return self.choice_scores().argmax(-1).float()

    def sample_or_mode(self, sample: Tensor, noise: Tensor) -> Tensor:
        return torch.where(sample[..., None, None], self.choice_scores(noise), self.choice_scores()).argmax(-1).float()


@dataclass(frozen=True)
class Categorical(DiscreteDistribution):
    """Independent choices from logits [..., branches, choices]. Sampling takes one uniform number per logit."""

    logits: Tensor

    def choice_scores(self, noise: Tensor | None = None) -> Tensor:
        # The Gumbel-max trick: unlike a cumulative sum, rounding cannot land it on a masked choice.
        return self.logits if noise is None else self.logits - (-noise.log()).log().reshape(self.logits.shape)

    def log_prob(self, actions: Tensor) -> Tensor:
        return self.logits.log_softmax(-1).gather(-1, actions.long()[..., None]).sum((-2, -1))

    def entropy(self) -> Tensor:
        log_probs = self.logits.log_softmax(-1)
        return -(log_probs.exp() * log_probs).sum((-2, -1))

    def rsample(self, noise: Tensor) -> tuple[Tensor, Tensor]:
        """Straight-through Gumbel-softmax (Jang et al., 2017)."""
        soft = self.choice_scores(noise).softmax(-1)
        hard = torch.zeros_like(soft).scatter_(-1, soft.argmax(-1, keepdim=True), 1)
        return (hard + (soft - soft.detach())).flatten(-2), self.entropy()


@dataclass(frozen=True)
class EpsilonGreedy(DiscreteDistribution):
    """Each branch takes its best score, or with probability `epsilon` any allowed choice."""

    scores: Tensor
    epsilon: float

    @staticmethod
    def noise_size(table: Tensor) -> int:
        """Per branch, a number for whether to explore and one for each choice."""
        return table.shape[-2] * (1 + table.shape[-1])

    def choice_scores(self, noise: Tensor | None = None) -> Tensor:
        if noise is None:
            return self.scores
        draws = torch.unflatten(noise, -1, (self.scores.shape[-2], -1))
        return torch.where((draws[..., :1] < self.epsilon) & (self.scores > MASKED), draws[..., 1:], self.scores)

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._as_categorical().log_prob(actions)

    def entropy(self) -> Tensor:
        return self._as_categorical().entropy()

    def _as_categorical(self) -> Categorical:
        allowed = (self.scores > MASKED).float()
        best = torch.zeros_like(allowed).scatter_(-1, self.scores.argmax(-1, keepdim=True), 1)
        probabilities = torch.lerp(best, allowed / allowed.sum(-1, keepdim=True), self.epsilon)
        return Categorical(probabilities.log().clamp(min=MASKED))


@dataclass(frozen=True)
class Gaussian(Distribution):
    """Independent normal elements, clipped to the bounds only for the game. Each takes two uniform numbers."""

    mean: Tensor
    log_std: Tensor

    def sample(self, noise: Tensor) -> Tensor:
        return self.mean + self.log_std.exp() * standard_normal(noise)

    def mode(self) -> Tensor:
        return self.mean

    def log_prob(self, actions: Tensor) -> Tensor:
        deviations = (actions - self.mean) * (-self.log_std).exp()
        return (-0.5 * deviations**2 - self.log_std - _HALF_LOG_TWO_PI).sum(-1)

    def entropy(self) -> Tensor:
        return (self.log_std.expand_as(self.mean) + 0.5 + _HALF_LOG_TWO_PI).sum(-1)


@dataclass(frozen=True)
class Squashed(Distribution):
    """The tanh of a Gaussian, which never leaves the bounds."""

    inner: Gaussian

    def sample(self, noise: Tensor) -> Tensor:
        return self.inner.sample(noise).tanh()

    def mode(self) -> Tensor:
        return self.inner.mode().tanh()

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._log_prob_before_tanh(actions.clamp(-1 + 1e-6, 1 - 1e-6).atanh())

    def entropy(self) -> Tensor:
        """It has no closed form, so this is an estimate from one draw."""
        *steps, elements = self.inner.mean.shape
        return self.rsample(uniform_noise(*steps, 2 * elements, device=self.inner.mean.device))[1]

    def rsample(self, noise: Tensor) -> tuple[Tensor, Tensor]:
        drawn = self.inner.sample(noise)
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

    def choice_scores(self, noise: Tensor | None = None) -> Tensor:
        return self.discrete.choice_scores(None if noise is None else noise[..., : self._cells])

    def sample(self, noise: Tensor) -> Tensor:
        choices, amounts = noise[..., : self._cells], noise[..., self._cells :]
        return torch.cat([self.discrete.sample(choices), self.continuous.sample(amounts)], -1)

    def mode(self) -> Tensor:
        return torch.cat([self.discrete.mode(), self.continuous.mode()], -1)

    def log_prob(self, actions: Tensor) -> Tensor:
        branches = self.discrete.logits.shape[-2]
        return self.discrete.log_prob(actions[..., :branches]) + self.continuous.log_prob(actions[..., branches:])

    def entropy(self) -> Tensor:
        return self.discrete.entropy() + self.continuous.entropy()

    def rsample(self, noise: Tensor) -> tuple[Tensor, Tensor]:
        choices, discrete_entropy = self.discrete.rsample(noise[..., : self._cells])
        amounts, continuous_entropy = self.continuous.rsample(noise[..., self._cells :])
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


def top_margin(scores: Tensor) -> Tensor:
    """How far the best score [..., choices] is ahead of the second, relative to its size."""
    if scores.shape[-1] < 2:
        return torch.full_like(scores[..., 0], torch.inf)
    best, second = scores.topk(2).values.unbind(-1)
    return (best - second) / (1 + best.abs())
