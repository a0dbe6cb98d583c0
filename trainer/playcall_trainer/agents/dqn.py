"""Deep Q-learning (Mnih et al., 2015). With a memory it is DRQN (Hausknecht and Stone, 2015)."""

from typing import ClassVar, Literal, Self, TypeVar

from pydantic import model_validator
from torch import Tensor

from playcall_trainer.agents.shared.base import ANY_GAMES, Defaults, SourceKind
from playcall_trainer.agents.shared.compiled.step import GradientStep
from playcall_trainer.agents.shared.off_policy import OffPolicyAlgorithm, OffPolicySettings
from playcall_trainer.agents.shared.q_settings import QSettings
from playcall_trainer.agents.shared.targets import TargetNetwork
from playcall_trainer.experience.replay.buffer import ReplayBatch
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.networks.network import Network, Prediction
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.objectives.q_learning import greedy_value, q_errors
from playcall_trainer.objectives.values import ValueLoss, value_loss, weighted_mean
from playcall_trainer.tensors import Tensors, detached


class QLearningSettings(QSettings, OffPolicySettings):
    double: bool = False
    """Choose the next action with the network, and evaluate it with the target network."""
    value_loss: ValueLoss = "huber"
    defaults: ClassVar[Defaults] = {"double": True, "n_step": 3}

    @model_validator(mode="after")
    def _double_needs_a_target(self) -> Self:
        if self.double and self.target is None:
            raise ValueError("double Q-learning needs a target network")
        return self

    def loss(self, batch: ReplayBatch, policy: TorchPolicy, target: Network) -> tuple[Tensors, Tensor]:
        """The n-step loss of a batch, and its TD errors."""

        def q(prediction: Prediction) -> Tensor:
            return policy.preprocessor.actions.table(prediction.outputs["q_values"])

        next_q = batch.next(target, q)
        selector = batch.next(policy.network, q) if self.double else next_q
        targets = batch.sums + batch.discounts * greedy_value(next_q, selector)
        errors = q_errors(q(batch.now(policy.network)), batch.actions, targets)
        terms = {
            "q_loss": weighted_mean(value_loss(errors, self.value_loss).mean(-1), batch.weights),
            "q_value": weighted_mean(targets, batch.weights.sign()),
        }
        return terms, errors


class DqnSettings(QLearningSettings):
    kind: Literal["dqn"] = "dqn"
    image_defaults: ClassVar[Defaults] = {"learning_rate": 2e-4, "updates": 4, "replay": {"batch": 64}}
    learns_from: ClassVar[set[SourceKind]] = ANY_GAMES | {"recordings"}

    def build(self, source: ExperienceSource) -> "Dqn[DqnSettings]":
        return Dqn(self, source)


SettingsT = TypeVar("SettingsT", bound=QLearningSettings)


class Dqn(OffPolicyAlgorithm[SettingsT]):
    gradient_step: GradientStep[[ReplayBatch], tuple[Tensors, Tensor]]

    def __init__(self, settings: SettingsT, source: ExperienceSource) -> None:
        super().__init__(settings, source)
        self.explore = settings.exploration.build(source)
        self.target = TargetNetwork(self.policy.network, settings.target)
        self.gradient_step = GradientStep(self._step, [self.optimiser], planned=self.planned_steps)

    def learn(self, batch: ReplayBatch) -> Tensors:
        terms, errors = self.gradient_step(batch)
        self.target.update()
        self.replay.reprioritise(batch, errors)
        return terms

    def _step(self, batch: ReplayBatch) -> tuple[Tensors, Tensor]:
        terms, errors = self.loss(batch)
        self.optimiser.minimise(terms["q_loss"])
        return detached(terms), errors.detach()

    def loss(self, batch: ReplayBatch) -> tuple[Tensors, Tensor]:
        return self.settings.loss(batch, self.policy, self.target.network)
