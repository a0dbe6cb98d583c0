"""From a trunk's features [..., size] to what an agent acts on and learns from."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from playcall_trainer.networks.actions import Actions
from playcall_trainer.networks.distributions import Categorical, Distribution, Gaussian, Joint
from playcall_trainer.networks.layers import Layers
from playcall_trainer.tensors import Tensors

# A first policy that is nearly uniform explores best.
_POLICY_GAIN = 0.01


class ActionHead(nn.Module, ABC):
    noise_size: int

    @abstractmethod
    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[Distribution, Tensors]:
        """The distribution over actions, and the extra outputs that the policy file offers."""


class CategoricalHead(ActionHead):
    def __init__(self, size: int, actions: Actions, layers: Layers) -> None:
        super().__init__()
        self.actions = actions
        self.noise_size = actions.exists.numel()
        self.logits = layers.linear(size, actions.choices, _POLICY_GAIN)

    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[Categorical, Tensors]:
        table = self.actions.table(self.logits(features), mask)
        return Categorical(table), {"logits": self.actions.end_to_end(table)}


class GaussianHead(ActionHead):
    """The deviation is learnt, and is the same in every state."""

    def __init__(self, size: int, actions: Actions, layers: Layers, initial_std: float) -> None:
        super().__init__()
        self.noise_size = 2 * actions.continuous
        self.mean = layers.linear(size, actions.continuous, _POLICY_GAIN)
        self.log_std = nn.Parameter(torch.full((actions.continuous,), initial_std).log())

    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[Gaussian, Tensors]:
        return Gaussian(self.mean(features), self.log_std), {}


class JointHead(ActionHead):
    def __init__(self, discrete: CategoricalHead, continuous: ActionHead) -> None:
        super().__init__()
        self.discrete = discrete
        self.continuous = continuous
        self.noise_size = discrete.noise_size + continuous.noise_size

    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[Joint, Tensors]:
        discrete, outputs = self.discrete(features, mask)
        return Joint(discrete, self.continuous(features, None)[0]), outputs


def policy_head(size: int, actions: Actions, layers: Layers, initial_std: float) -> ActionHead:
    """The stochastic head that the game's actions call for."""
    if not actions.continuous:
        return CategoricalHead(size, actions, layers)
    continuous = GaussianHead(size, actions, layers, initial_std)
    return JointHead(CategoricalHead(size, actions, layers), continuous) if actions.branches else continuous


class ValueHead(nn.Module):
    def __init__(self, size: int, layers: Layers) -> None:
        super().__init__()
        self.value = layers.linear(size, 1, gain=1.0)

    def forward(self, features: Tensor) -> Tensor:
        value: Tensor = self.value(features).squeeze(-1)
        return value
