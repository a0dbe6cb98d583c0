"""The settings and the networks that agents with a stochastic policy share."""

from typing import ClassVar, Literal

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from playcall_trainer.agents.base import AgentSettings
from playcall_trainer.networks.dirichlet import DirichletHead
from playcall_trainer.networks.heads import ActionHead, GaussianHead, SquashedHead, ValueHead, policy_head
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.senses import Senses
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.objectives.values import ValueLoss
from playcall_trainer.schedules import Clock, Schedule, constant
from playcall_trainer.tensors import Tensors


class PolicyGradientSettings(AgentSettings):
    continuous_head: Literal["gaussian", "squashed", "dirichlet"] = "gaussian"
    """A Gaussian clipped to the bounds, one squashed into them by tanh, or shares of a whole."""
    initial_std: PositiveFloat = 0.5
    """Of a Gaussian, with the bounds at -1 and 1."""
    alpha: PositiveFloat = 200.0
    """A Dirichlet's total concentration."""
    policy_weight: NonNegativeFloat = 1.0
    entropy_weight: Schedule = constant(0.0)

    def build_network(self, senses: Senses) -> Network:
        trunk = Trunk(senses)
        return Network(trunk, self.build_head(trunk.size, senses))

    def build_head(self, size: int, senses: Senses) -> ActionHead:
        common = size, senses.actions, senses.settings.layers
        if self.continuous_head == "dirichlet":
            return policy_head(*common, lambda: DirichletHead(*common, self.alpha))
        kind = GaussianHead if self.continuous_head == "gaussian" else SquashedHead
        return policy_head(*common, lambda: kind(*common, self.initial_std))


class ActorCriticSettings(PolicyGradientSettings):
    rollout: PositiveInt = 128
    """Steps of each game between updates."""
    shared_trunk: bool = False
    value_loss: ValueLoss = "squared"
    value_weight: NonNegativeFloat = 1.0
    data_parallel: ClassVar[bool] = True

    def build_network(self, senses: Senses) -> Network:
        trunk = Trunk(senses)
        return Network(
            trunk,
            self.build_head(trunk.size, senses),
            self.build_critics(trunk.size, senses),
            critic_trunk=None if self.shared_trunk else Trunk(senses, state_prefix="critic_"),
        )

    def build_critics(self, size: int, senses: Senses) -> dict[str, nn.Module]:
        return {"value": ValueHead(size, senses.settings.layers)}

    def total_loss(self, terms: Tensors, clock: Clock) -> Tensor:
        return (
            self.policy_weight * terms["policy_loss"]
            + self.value_weight * terms["value_loss"]
            - self.entropy_weight.at(clock) * terms["entropy"]
        )
