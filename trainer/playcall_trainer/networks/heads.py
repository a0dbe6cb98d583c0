"""From a trunk's features [..., size] to what an agent acts on and learns from."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn

from playcall.errors import BadInput
from playcall_trainer.networks.actions import ActionCodec
from playcall_trainer.networks.distributions import Categorical, Distribution, Gaussian, Joint, Squashed
from playcall_trainer.networks.layers import LayerFactory
from playcall_trainer.tensors import Tensors

# A nearly uniform initial policy explores best.
POLICY_GAIN = 0.01


class ActionHead(nn.Module, ABC):
    noise_size: int

    @abstractmethod
    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[Distribution, Tensors]:
        """The distribution over actions, and the extra outputs that the policy file offers."""


class CategoricalHead(ActionHead):
    def __init__(self, size: int, actions: ActionCodec, layers: LayerFactory) -> None:
        super().__init__()
        self.actions = actions
        self.noise_size = actions.exists.numel()
        self.logits = layers.linear(size, actions.choices, POLICY_GAIN)

    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[Categorical, Tensors]:
        logits = self.actions.masked(self.logits(features), mask)
        return Categorical(self.actions.table(logits)), {"logits": logits}


class GaussianHead(ActionHead):
    """The standard deviation is learnt, and is the same in every state."""

    def __init__(self, size: int, actions: ActionCodec, layers: LayerFactory, initial_std: float) -> None:
        super().__init__()
        self.noise_size = 2 * actions.continuous
        self.initial_std = initial_std
        self.mean = layers.linear(size, actions.continuous, POLICY_GAIN)
        self.log_std = nn.Parameter(torch.full((actions.continuous,), initial_std).log())

    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[Gaussian, Tensors]:
        return Gaussian(self.mean(features), self.log_std), {}


class SquashedHead(ActionHead):
    """The standard deviation depends on the state."""

    def __init__(self, size: int, actions: ActionCodec, layers: LayerFactory, initial_std: float) -> None:
        super().__init__()
        _require_bounds(actions)
        self.noise_size = 2 * actions.continuous
        self.initial_log_std = math.log(initial_std)
        self.mean_and_log_std = layers.linear(size, 2 * actions.continuous, POLICY_GAIN)

    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[Squashed, Tensors]:
        mean, log_std = self.mean_and_log_std(features).chunk(2, -1)
        return Squashed(Gaussian(mean, (log_std + self.initial_log_std).clamp(-5, 2))), {}


class DeterministicHead(ActionHead):
    """One action, squashed into the bounds. Sampling adds Gaussian noise of a fixed scale."""

    log_std: Tensor

    def __init__(self, size: int, actions: ActionCodec, layers: LayerFactory, std: float) -> None:
        super().__init__()
        if actions.branches:
            raise BadInput('a deterministic policy needs continuous actions; for discrete ones use "dqn" or "sac"')
        _require_bounds(actions)
        self.noise_size = 2 * actions.continuous
        self.action = layers.linear(size, actions.continuous, POLICY_GAIN)
        self.register_buffer("log_std", torch.tensor(math.log(std)), persistent=False)

    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[Gaussian, Tensors]:
        return Gaussian(self.action(features).tanh(), self.log_std), {}


class JointHead(ActionHead):
    def __init__(self, discrete: CategoricalHead, continuous: ActionHead) -> None:
        super().__init__()
        self.discrete = discrete
        self.continuous = continuous
        self.noise_size = discrete.noise_size + continuous.noise_size

    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[Joint, Tensors]:
        discrete, outputs = self.discrete(features, mask)
        return Joint(discrete, self.continuous(features, None)[0]), outputs


def policy_head(
    size: int, actions: ActionCodec, layers: LayerFactory, continuous: Callable[[], ActionHead]
) -> ActionHead:
    """A categorical head, the continuous one, or both, as the game's actions call for."""
    if not actions.branches:
        return continuous()
    discrete = CategoricalHead(size, actions, layers)
    return JointHead(discrete, continuous()) if actions.continuous else discrete


class ValueHead(nn.Module):
    def __init__(self, size: int, layers: LayerFactory) -> None:
        super().__init__()
        self.value = layers.linear(size, 1, gain=1.0)

    def forward(self, features: Tensor, mask: Tensor | None) -> Tensor:
        value: Tensor = self.value(features).squeeze(-1)
        return value


def _require_bounds(actions: ActionCodec) -> None:
    if not actions.bounded:
        raise BadInput('the game\'s actions have no bounds to squash into; "ppo" with a gaussian head needs none')
