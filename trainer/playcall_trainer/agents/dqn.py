"""Deep Q-learning (Mnih et al., 2015). With a memory it is DRQN (Hausknecht and Stone, 2015)."""

from typing import Literal, Self

from pydantic import model_validator
from torch import Tensor

from playcall_trainer.agents.off_policy import OffPolicyAgent, OffPolicySettings
from playcall_trainer.agents.q_settings import QSettings
from playcall_trainer.agents.targets import Target
from playcall_trainer.experience.actor import Actor
from playcall_trainer.experience.replay import Batch
from playcall_trainer.networks.network import Prediction
from playcall_trainer.objectives.q_learning import greedy_value, q_errors
from playcall_trainer.objectives.values import ValueLoss, value_loss, weighted_mean
from playcall_trainer.tensors import Tensors


class DqnSettings(QSettings, OffPolicySettings):
    kind: Literal["dqn"] = "dqn"
    double: bool = False
    """Choose the next action with the network, and value it with the target."""
    value_loss: ValueLoss = "huber"

    @model_validator(mode="after")
    def _double_needs_a_target(self) -> Self:
        if self.double and self.target is None:
            raise ValueError("double Q-learning needs a target network")
        return self

    def build(self, actor: Actor) -> "Dqn":
        return Dqn(self, actor)


class Dqn(OffPolicyAgent[DqnSettings]):
    def __init__(self, settings: DqnSettings, actor: Actor) -> None:
        super().__init__(settings, actor, settings.exploration.build(actor))
        self.target = Target(self.policy.network, settings.target)

    def learn(self, batch: Batch) -> Tensors:
        network = self.policy.network
        next_q = batch.next(self.target.network, self._q)
        selector = batch.next(network, self._q) if self.settings.double else next_q
        targets = batch.sums + batch.discounts * greedy_value(next_q, selector)
        errors = q_errors(self._q(batch.now(network)), batch.actions, targets)
        loss = weighted_mean(value_loss(errors, self.settings.value_loss).mean(-1), batch.weights)
        self.optimiser.minimise(loss)
        self.target.follow()
        self.replay.reprioritise(batch, errors.abs().mean(-1))
        return {"q_loss": loss.detach(), "q_value": weighted_mean(targets, batch.weights.sign())}

    def _q(self, prediction: Prediction) -> Tensor:
        return self.policy.senses.actions.table(prediction.outputs["q_values"])
