"""Deep deterministic policy gradient (Lillicrap et al., 2016)."""

from typing import Literal

import torch
from pydantic import PositiveFloat
from torch import Tensor

from playcall_trainer.agents.shared.action_critics import ActionCriticSettings, Critics
from playcall_trainer.agents.shared.compiled.step import GradientStep
from playcall_trainer.agents.shared.off_policy import OffPolicyAlgorithm
from playcall_trainer.agents.shared.targets import TargetNetwork
from playcall_trainer.experience.explorers import ContinuousExploration, OrnsteinUhlenbeckExploration
from playcall_trainer.experience.replay.buffer import ReplayBatch
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.networks.heads import DeterministicHead
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.objectives.values import weighted_mean
from playcall_trainer.tensors import Tensors


class DdpgSettings(ActionCriticSettings):
    kind: Literal["ddpg"] = "ddpg"
    exploration: ContinuousExploration = OrnsteinUhlenbeckExploration()
    sample_std: PositiveFloat = 0.1
    """The standard deviation of the exported policy's sampling noise, with the action's bounds at -1 and 1."""

    def build_network(self, preprocessor: Preprocessor) -> Network:
        trunk = Trunk(preprocessor)
        return Network(
            trunk, DeterministicHead(trunk.size, preprocessor.actions, preprocessor.settings.layers, self.sample_std)
        )

    def build(self, source: ExperienceSource) -> "Ddpg":
        return Ddpg(self, source)


class Ddpg(OffPolicyAlgorithm[DdpgSettings]):
    gradient_step: GradientStep[[ReplayBatch], tuple[Tensors, Tensor]]

    def __init__(self, settings: DdpgSettings, source: ExperienceSource) -> None:
        super().__init__(settings, source)
        self.explore = settings.exploration.build(source)
        self.critic = Critics(self, count=1)
        self.target = TargetNetwork(self.policy.network, settings.target)
        optimisers = self.critic.optimiser, self.optimiser
        self.gradient_step = GradientStep(self._step, optimisers, planned=self.planned_steps)

    def learn(self, batch: ReplayBatch) -> Tensors:
        self.critic.update_statistics(batch)
        report, errors = self.gradient_step(batch)
        self.critic.update_targets_and_priorities(batch, errors)
        self.target.update()
        return report

    def _step(self, batch: ReplayBatch) -> tuple[Tensors, Tensor]:
        """One gradient step for the critic, and then one for the actor."""
        with torch.no_grad():
            next_actions = batch.next(self.target.network, lambda prediction: prediction.distribution.mode())
            next_values = self.critic.target_value(batch.inputs_next, next_actions)
        report, errors = self.critic.fit(batch, next_values)

        actions = batch.now(self.policy.network).distribution.mode()
        loss = -weighted_mean(self.critic.value(batch.inputs_now, actions), batch.weights)
        self.optimiser.minimise(loss)
        return report | {"policy_loss": loss.detach()}, errors
