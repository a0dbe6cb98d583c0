"""Deep deterministic policy gradient (Lillicrap et al., 2016)."""

from typing import Literal

import torch
from pydantic import PositiveFloat

from playcall_trainer.agents.action_critics import ActionCriticSettings, Critics
from playcall_trainer.agents.off_policy import OffPolicyAgent
from playcall_trainer.agents.targets import Target
from playcall_trainer.experience.actor import Actor
from playcall_trainer.experience.explorers import ContinuousExploration, OrnsteinUhlenbeckExploration
from playcall_trainer.experience.replay import Batch
from playcall_trainer.networks.heads import DeterministicHead
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.senses import Senses
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.objectives.values import weighted_mean
from playcall_trainer.tensors import Tensors


class DdpgSettings(ActionCriticSettings):
    kind: Literal["ddpg"] = "ddpg"
    exploration: ContinuousExploration = OrnsteinUhlenbeckExploration()
    sample_std: PositiveFloat = 0.1
    """Of the noise added when the exported policy is asked to sample, with the bounds at -1 and 1."""

    def build_network(self, senses: Senses) -> Network:
        trunk = Trunk(senses)
        return Network(trunk, DeterministicHead(trunk.size, senses.actions, senses.settings.layers, self.sample_std))

    def build(self, actor: Actor) -> "Ddpg":
        return Ddpg(self, actor)


class Ddpg(OffPolicyAgent[DdpgSettings]):
    def __init__(self, settings: DdpgSettings, actor: Actor) -> None:
        super().__init__(settings, actor, settings.exploration.build(actor))
        self.critic = Critics(self, count=1)
        self.target = Target(self.policy.network, settings.target)

    def learn(self, batch: Batch) -> Tensors:
        with torch.no_grad():
            next_actions = batch.next(self.target.network, lambda prediction: prediction.distribution.choose())
            next_values = self.critic.target_value(batch.inputs_next, next_actions)
        report = self.critic.fit(batch, next_values)

        actions = batch.now(self.policy.network).distribution.choose()
        loss = -weighted_mean(self.critic.value(batch.inputs_now, actions), batch.weights)
        self.optimiser.minimise(loss)
        self.target.follow()
        return report | {"policy_loss": loss.detach()}
