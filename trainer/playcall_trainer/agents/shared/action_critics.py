"""The Q(observation, action) critics of DDPG and SAC."""

from typing import Any

import torch
from torch import Tensor, nn

from playcall_trainer.agents.shared.off_policy import OffPolicyAlgorithm, OffPolicySettings
from playcall_trainer.agents.shared.targets import TargetNetwork
from playcall_trainer.experience.replay.buffer import ReplayBatch
from playcall_trainer.networks.normaliser import BatchNorms
from playcall_trainer.networks.q_heads import ActionCritic
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.objectives.values import value_loss, weighted_mean
from playcall_trainer.schedules import Schedule
from playcall_trainer.settings import Size
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors


class ActionCriticSettings(OffPolicySettings):
    rollout: Size = 1
    critic_learning_rate: Schedule | None = None
    """The default is the actor's."""

    def check(self, network: NetworkSettings) -> None:
        if network.memory:
            raise ValueError(
                f'{self.kind} takes no memory, as its critic has none; "network.frames" gives both a history'
            )


class Critics(Stateful):
    """Each is fitted to the same targets, and their minimum is used (Fujimoto et al., 2018)."""

    saved = ("_networks", "_target", "_optimiser")

    def __init__(self, agent: OffPolicyAlgorithm[Any], count: int) -> None:
        self._agent = agent
        settings, policy = agent.settings, agent.policy
        self._networks = nn.ModuleList(ActionCritic(policy.preprocessor) for _ in range(count)).to(policy.device).eval()
        self._batch_norms = BatchNorms(self._networks)
        self._target = TargetNetwork(self._networks, settings.target)
        self._optimiser = agent.make_optimiser(self._networks.parameters(), settings.critic_learning_rate)

    def value(self, inputs: Tensors, actions: Tensor) -> Tensor:
        return _values(self._networks, inputs, actions).amin(0)

    def target_value(self, inputs: Tensors, actions: Tensor) -> Tensor:
        return _values(self._target.network, inputs, actions).amin(0)

    def fit(self, batch: ReplayBatch, next_values: Tensor) -> Tensors:
        targets = batch.sums + batch.discounts * next_values
        actions = self._agent.policy.preprocessor.actions.features(batch.actions)
        if len(batch.slots) > 1:
            self._batch_norms.update_statistics(lambda: _values(self._networks, batch.inputs_now, actions))
        errors = targets - _values(self._networks, batch.inputs_now, actions)
        loss = weighted_mean(value_loss(errors, self._agent.settings.value_loss).sum(0), batch.weights)
        self._optimiser.minimise(loss)
        self._target.update()
        self._agent.replay.reprioritise(batch, errors.movedim(0, -1))
        return {"q_loss": loss.detach(), "q_value": targets.mean()}


def _values(critics: nn.ModuleList, inputs: Tensors, actions: Tensor) -> Tensor:
    return torch.stack([critic(inputs, actions) for critic in critics])
