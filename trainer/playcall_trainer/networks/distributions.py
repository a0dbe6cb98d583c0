"""Distributions over flat actions [..., width].

They sample from uniform noise that the caller supplies, so the exported graph has no random operator.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor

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
        return taken(self.logits.log_softmax(-1), actions).sum(-1)

    def entropy(self) -> Tensor:
        log_probs = self.logits.log_softmax(-1)
        return -(log_probs.exp() * log_probs).sum((-2, -1))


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
class Joint(Distribution):
    """An action with both discrete and continuous members."""

    discrete: Categorical
    continuous: Distribution

    def preferences(self, noise: Tensor | None = None) -> Tensor:
        return self.discrete.preferences(self._share(noise)[0])

    def choose(self, noise: Tensor | None = None) -> Tensor:
        first, second = self._share(noise)
        return torch.cat([self.discrete.choose(first), self.continuous.choose(second)], -1)

    def log_prob(self, actions: Tensor) -> Tensor:
        branches = self.discrete.logits.shape[-2]
        return self.discrete.log_prob(actions[..., :branches]) + self.continuous.log_prob(actions[..., branches:])

    def entropy(self) -> Tensor:
        return self.discrete.entropy() + self.continuous.entropy()

    def _share(self, noise: Tensor | None) -> tuple[Tensor | None, Tensor | None]:
        cells = math.prod(self.discrete.logits.shape[-2:])
        return (None, None) if noise is None else (noise[..., :cells], noise[..., cells:])


def taken(table: Tensor, actions: Tensor) -> Tensor:
    """Each branch's entry for the action, [..., branches], from a table [..., branches, choices]."""
    return table.gather(-1, actions.long()[..., None]).squeeze(-1)


def standard_normal(noise: Tensor) -> Tensor:
    """[..., n] from uniform noise [..., 2n], by the Box-Muller transform: ONNX has no inverse error function."""
    half = noise.shape[-1] // 2
    return (-2 * noise[..., :half].log()).sqrt() * (2 * math.pi * noise[..., half:]).cos()


def uniform_noise(*shape: int, device: torch.device) -> Tensor:
    """Fresh noise for training, strictly between 0 and 1."""
    return torch.rand(shape, device=device).clamp_(min=2.0**-24)
