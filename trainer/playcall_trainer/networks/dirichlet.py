"""Actions that are shares of a whole, such as a portfolio's weights."""

from dataclasses import dataclass

import torch
from torch import Tensor

from playcall.errors import BadInput
from playcall_trainer.networks.actions import ActionCodec
from playcall_trainer.networks.distributions import Distribution, standard_normal
from playcall_trainer.networks.heads import POLICY_GAIN, ActionHead
from playcall_trainer.networks.layers import LayerFactory
from playcall_trainer.tensors import Tensors

# Each round accepts at least 95% of draws, so all of them fail a few times in a million at worst.
_ROUNDS = 4
_NOISE_PER_SHARE = 3 * _ROUNDS + 1
_SMALLEST_SHARE = 1e-6


@dataclass(frozen=True)
class Dirichlet(Distribution):
    """Shares w, as the flat action 2w - 1. The greedy action is the mean."""

    concentration: Tensor

    def mode(self) -> Tensor:
        return 2 * self.concentration / self.concentration.sum(-1, keepdim=True) - 1

    def sample(self, noise: Tensor) -> Tensor:
        draws = torch.unflatten(noise, -1, (-1, _NOISE_PER_SHARE))
        return 2 * _log_gamma_sample(self.concentration, draws).softmax(-1) - 1

    def log_prob(self, actions: Tensor) -> Tensor:
        log_prob: Tensor = self._torch.log_prob(((actions + 1) / 2).clamp(min=_SMALLEST_SHARE))
        return log_prob

    def entropy(self) -> Tensor:
        entropy: Tensor = self._torch.entropy()
        return entropy

    @property
    def _torch(self) -> torch.distributions.Dirichlet:
        return torch.distributions.Dirichlet(self.concentration, validate_args=False)


class DirichletHead(ActionHead):
    """The concentration is `alpha * softmax(logits)`, so a larger alpha explores less."""

    def __init__(self, size: int, actions: ActionCodec, layers: LayerFactory, alpha: float) -> None:
        super().__init__()
        amounts = [space for space in actions.spaces if not space.discrete]
        if actions.continuous < 2 or [(space.low, space.high) for space in amounts] != [((0,), (1,))]:
            raise BadInput("a dirichlet head needs one continuous action of two or more shares, each from 0 to 1")
        self.alpha = alpha
        self.noise_size = _NOISE_PER_SHARE * actions.continuous
        self.logits = layers.linear(size, actions.continuous, POLICY_GAIN)

    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[Dirichlet, Tensors]:
        return Dirichlet((self.alpha * self.logits(features).softmax(-1)).clamp(min=_SMALLEST_SHARE)), {}


def _log_gamma_sample(shapes: Tensor, noise: Tensor) -> Tensor:
    """Marsaglia and Tsang, 2000, with a fixed number of rounds, since ONNX has no gamma sampler.

    It draws for shape + 1 and scales down by u ** (1 / shape), in logarithms because that power underflows.
    """
    # The acceptance test subtracts large terms, so in single precision two runtimes could disagree on it.
    normal = standard_normal(noise[..., : 2 * _ROUNDS]).double()
    d = shapes.double()[..., None] + 2 / 3
    root = (1 + normal / (9 * d).sqrt()).clamp(min=1e-9)
    log_cube = 3 * root.log()
    accepted = noise[..., 2 * _ROUNDS : -1].log().double() < normal * normal / 2 + d * (1 - root**3 + log_cube)
    chosen = torch.zeros_like(shapes)
    for attempt in reversed(range(_ROUNDS)):
        chosen = torch.where(accepted[..., attempt], log_cube[..., attempt].float(), chosen)
    return (shapes + 2 / 3).log() + chosen + noise[..., -1].log() / shapes
