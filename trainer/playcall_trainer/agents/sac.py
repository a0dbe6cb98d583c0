"""Soft actor-critic (Haarnoja et al., 2018). Discrete choices pass gradients by straight-through Gumbel-softmax."""

import math
from typing import ClassVar, Literal

import torch
from pydantic import Field, PositiveFloat
from torch import Tensor, nn

from playcall_trainer.agents.shared.action_critics import ActionCriticSettings, Critics
from playcall_trainer.agents.shared.base import ANY_GAMES, SourceKind
from playcall_trainer.agents.shared.compiled.step import GradientStep
from playcall_trainer.agents.shared.off_policy import OffPolicyAlgorithm
from playcall_trainer.experience.replay.buffer import ReplayBatch
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.networks.actions import MASKED
from playcall_trainer.networks.distributions import Distribution, uniform_noise
from playcall_trainer.networks.heads import SquashedHead, policy_head
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.objectives.policy_gradients import soft_value, temperature_loss
from playcall_trainer.objectives.values import weighted_mean
from playcall_trainer.tensors import Tensors


class SacSettings(ActionCriticSettings):
    kind: Literal["sac"] = "sac"
    initial_temperature: PositiveFloat = 0.2
    entropy_share: float = Field(0.5, gt=0, le=1)
    """The target entropy of each discrete branch, as a share of the logarithm of its allowed choices."""
    entropy_per_element: float = -1.0
    """The target entropy of each continuous element."""
    learns_from: ClassVar[set[SourceKind]] = ANY_GAMES | {"recordings"}

    def build_network(self, preprocessor: Preprocessor) -> Network:
        trunk = Trunk(preprocessor)
        common = trunk.size, preprocessor.actions, preprocessor.settings.layers
        return Network(trunk, policy_head(*common, lambda: SquashedHead(*common, initial_std=1.0)))

    def build(self, source: ExperienceSource) -> "Sac":
        return Sac(self, source)


class Sac(OffPolicyAlgorithm[SacSettings]):
    gradient_step: GradientStep[[ReplayBatch, Tensor, Tensor], tuple[Tensors, Tensor]]

    def __init__(self, settings: SacSettings, source: ExperienceSource) -> None:
        super().__init__(settings, source)
        self.critics = Critics(self, count=2)
        log_temperature = torch.tensor(math.log(settings.initial_temperature), device=self.policy.device)
        self.temperature = nn.ParameterDict({"log": log_temperature})
        self.temperature_optimiser = self.make_optimiser(self.temperature.parameters())
        optimisers = self.critics.optimiser, self.optimiser, self.temperature_optimiser
        self.gradient_step = GradientStep(self._step, optimisers, planned=self.planned_steps)

    def learn(self, batch: ReplayBatch) -> Tensors:
        shape, device = (*batch.sums.shape, self.policy.noise_size), self.policy.device
        next_noise, noise = uniform_noise(*shape, device=device), uniform_noise(*shape, device=device)
        self.critics.update_statistics(batch)
        report, errors = self.gradient_step(batch, next_noise, noise)
        self.critics.update_targets_and_priorities(batch, errors)
        return report

    def _step(self, batch: ReplayBatch, next_noise: Tensor, noise: Tensor) -> tuple[Tensors, Tensor]:
        """One gradient step each for the critics, the actor and the temperature."""
        network, temperature = self.policy.network, self.temperature["log"].detach().exp()
        with torch.no_grad():
            actions, entropy = network(batch.inputs_next, {}).distribution.rsample(next_noise)
            next_values = soft_value(self.critics.target_value(batch.inputs_next, actions), entropy, temperature)
        report, errors = self.critics.fit(batch, next_values)

        distribution = batch.now(network).distribution
        actions, entropy = distribution.rsample(noise)
        values = soft_value(self.critics.value(batch.inputs_now, actions), entropy, temperature)
        loss = -weighted_mean(values, batch.weights)
        self.optimiser.minimise(loss)

        wanted = self._target_entropy(distribution)
        self.temperature_optimiser.minimise(temperature_loss(self.temperature["log"], entropy, wanted).mean())
        report |= {"policy_loss": loss.detach(), "entropy": entropy.detach().mean(), "temperature": temperature}
        return report, errors

    def _target_entropy(self, distribution: Distribution) -> Tensor | float:
        continuous = self.settings.entropy_per_element * self.policy.preprocessor.actions.continuous
        logits = distribution.choice_scores()
        if logits is None:
            return continuous
        return continuous + self.settings.entropy_share * (logits > MASKED).sum(-1).log().sum(-1)
