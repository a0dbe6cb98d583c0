"""The Q(observation, action) critics of DDPG and SAC."""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from playcall_trainer.agents.shared.off_policy import OffPolicyAlgorithm, OffPolicySettings
from playcall_trainer.agents.shared.optimiser import Optimiser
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
    takes_critic_only: ClassVar[bool] = True

    def check(self, network: NetworkSettings) -> None:
        if network.memory:
            raise ValueError(
                f'{self.kind} takes no memory, as its critic has none; "network.frames" gives both a history'
            )


class Critics(Stateful):
    """Each is fitted to the same targets, and their minimum is used (Fujimoto et al., 2018)."""

    saved = ("_networks", "_target", "_optimiser")

    def __init__(self, agent: OffPolicyAlgorithm[Any], count: int) -> None:
        settings, policy = agent.settings, agent.policy
        self._actions, self._replay, self._value_loss = policy.preprocessor.actions, agent.replay, settings.value_loss
        self._networks = nn.ModuleList(ActionCritic(policy.preprocessor) for _ in range(count)).to(policy.device).eval()
        self._batch_norms = BatchNorms(self._networks)
        self._target = TargetNetwork(self._networks, settings.target)
        self._optimiser = agent.make_optimiser(self._networks.parameters(), settings.critic_learning_rate)

    @property
    def optimiser(self) -> Optimiser:
        return self._optimiser

    def value(self, inputs: Tensors, actions: Tensor) -> Tensor:
        return _values(self._networks, inputs, actions).amin(0)

    def target_value(self, inputs: Tensors, actions: Tensor) -> Tensor:
        return _values(self._target.network, inputs, actions).amin(0)

    def update_statistics(self, batch: ReplayBatch) -> None:
        if len(batch.slots) > 1:
            self._batch_norms.update_statistics(lambda: self._values_of(batch))

    def fit(self, batch: ReplayBatch, next_values: Tensor) -> tuple[Tensors, Tensor]:
        """One gradient step. Returns its terms, and the TD errors [critics, L, B]."""
        targets = batch.sums + batch.discounts * next_values
        errors = targets - self._values_of(batch)
        loss = weighted_mean(value_loss(errors, self._value_loss).sum(0), batch.weights)
        self._optimiser.minimise(loss)
        return {"q_loss": loss.detach(), "q_value": targets.mean()}, errors.detach()

    def update_targets_and_priorities(self, batch: ReplayBatch, errors: Tensor) -> None:
        self._target.update()
        self._replay.reprioritise(batch, errors.movedim(0, -1))

    def _values_of(self, batch: ReplayBatch) -> Tensor:
        return _values(self._networks, batch.inputs_now, self._actions.features(batch.actions))


def _values(critics: nn.ModuleList, inputs: Tensors, actions: Tensor) -> Tensor:
    return torch.stack([critic(inputs, actions) for critic in critics])
