"""One trunk with policy, value and Q heads, trained on a weighted sum of the A2C loss and three Q losses."""

from typing import Literal

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from playcall_trainer.agents.a2c import A2c, AdvantageSettings
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Rollout
from playcall_trainer.networks.network import Prediction
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.q_heads import QKind, QValues
from playcall_trainer.objectives.q_learning import greedy_value, q_errors, q_of
from playcall_trainer.objectives.returns import n_step_returns
from playcall_trainer.objectives.values import value_loss
from playcall_trainer.tensors import Tensors


class A2cQSettings(AdvantageSettings):
    kind: Literal["a2c_q"] = "a2c_q"
    shared_trunk: bool = True
    head: QKind = "plain"
    q_learning_weight: NonNegativeFloat = 0.25
    sarsa_weight: NonNegativeFloat = 0.25
    n_step_q_weight: NonNegativeFloat = 0.25

    def build_critics(self, size: int, preprocessor: Preprocessor) -> dict[str, nn.Module]:
        return super().build_critics(size, preprocessor) | {"q_values": QValues(size, preprocessor, self.head)}

    def build(self, source: ExperienceSource) -> "A2cQ":
        return A2cQ(self, source)


class A2cQ(A2c[A2cQSettings]):
    def _loss(self, rollout: Rollout, prediction: Prediction) -> tuple[Tensor, Tensors]:
        settings = self.settings
        steps, table = rollout.trajectory, self.policy.preprocessor.actions.table
        q = table(prediction.outputs["q_values"])
        with torch.no_grad():
            next_q = rollout.successors(q, table(rollout.bootstrap.outputs["q_values"]))
            best = greedy_value(next_q, next_q)
            chosen = q_of(next_q, rollout.successors(steps.actions, rollout.bootstrap_actions)).mean(-1)

        def q_loss(next_values: Tensor, n: int) -> Tensor:
            targets = n_step_returns(steps.rewards, steps.discounts, next_values, steps.truncations, n)
            return value_loss(q_errors(q, steps.actions, targets), settings.value_loss).mean()

        loss, terms = super()._loss(rollout, prediction)
        terms["q_learning_loss"] = q_loss(best, 1)
        terms["sarsa_loss"] = q_loss(chosen, 1)
        terms["n_step_q_loss"] = q_loss(best, settings.n_step or settings.rollout)
        loss = (
            loss
            + settings.q_learning_weight * terms["q_learning_loss"]
            + settings.sarsa_weight * terms["sarsa_loss"]
            + settings.n_step_q_weight * terms["n_step_q_loss"]
        )
        return loss, terms
