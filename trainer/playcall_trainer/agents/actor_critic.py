"""The settings and the network that on-policy actor-critic agents share."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from playcall_trainer.agents.base import AgentSettings
from playcall_trainer.networks.heads import ValueHead, policy_head
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.senses import Senses
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.objectives.values import ValueLoss
from playcall_trainer.schedules import Schedule, constant


class ActorCriticSettings(AgentSettings):
    rollout: PositiveInt = 128
    """Steps of each game between updates."""
    shared_trunk: bool = False
    initial_std: PositiveFloat = 0.5
    """Of continuous actions, with their bounds at -1 and 1."""
    value_loss: ValueLoss = "squared"
    policy_weight: NonNegativeFloat = 1.0
    value_weight: NonNegativeFloat = 1.0
    entropy_weight: Schedule = constant(0.0)

    def build_network(self, senses: Senses) -> Network:
        layers, trunk = senses.settings.layers, Trunk(senses)
        return Network(
            trunk,
            policy_head(trunk.size, senses.actions, layers, self.initial_std),
            critics={"value": ValueHead(trunk.size, layers)},
            critic_trunk=None if self.shared_trunk else Trunk(senses, state_prefix="critic_"),
        )
