"""The network of a policy: a trunk with its heads."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from playcall_trainer.networks.distributions import Distribution
from playcall_trainer.networks.heads import ActionHead
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.tensors import Tensors


@dataclass(frozen=True)
class Prediction:
    """Over steps [T, B]."""

    distribution: Distribution
    outputs: Tensors
    """Such as `value`, `logits` and `q_values`. The policy file offers each."""
    state: Tensors
    """The recurrent state after the last step."""
    features: Tensor
    """The output of the actor's trunk."""


class Network(nn.Module):
    """`critics` give further outputs by name. They read `critic_trunk`, or share the actor's if there is none."""

    def __init__(
        self,
        trunk: Trunk,
        head: ActionHead,
        critics: Mapping[str, nn.Module] | None = None,
        critic_trunk: Trunk | None = None,
    ) -> None:
        super().__init__()
        self.trunk = trunk
        self.head = head
        self.critics = nn.ModuleDict(critics)
        self.critic_trunk = critic_trunk
        self.state_shapes = trunk.memory.state_shapes | (critic_trunk.memory.state_shapes if critic_trunk else {})

    @property
    def critics_are_independent(self) -> bool:
        """Whether the critics can run apart from the actor, needing neither its features nor a recurrent state."""
        return self.critic_trunk is not None and not self.critic_trunk.memory.state_shapes

    def act(self, inputs: Tensors, state: Tensors, starts: Tensor | None = None) -> Prediction:
        """Without the critics."""
        features, next_state = self.trunk(inputs, state, starts)
        distribution, outputs = self.head(features, inputs.get("mask"))
        return Prediction(distribution, outputs, next_state, features)

    def forward(self, inputs: Tensors, state: Tensors, starts: Tensor | None = None) -> Prediction:
        prediction = self.act(inputs, state, starts)
        critic_features = prediction.features
        if self.critic_trunk is not None:
            critic_features, critic_state = self.critic_trunk(inputs, state, starts)
            prediction.state.update(critic_state)
        for name, critic in self.critics.items():
            prediction.outputs[name] = critic(critic_features, inputs.get("mask"))
        return prediction

    def internal_margins(self, prediction: Prediction, state: Tensors) -> Tensor:
        """For one step [B], the relative margin of the closest internal argmax, such as a goal's or a neighbour's.

        Where that is as small as a rounding error, two runtimes may differ in everything downstream.
        """
        return torch.full_like(prediction.features[0, :, 0], torch.inf)
