"""One trunk with policy, value and Q heads, trained on a weighted sum of the A2C loss and three Q losses."""

from typing import Literal

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from playcall_trainer.agents.a2c import A2c, AdvantageSettings
from playcall_trainer.experience.actor import Actor
from playcall_trainer.experience.rollouts import Rollout
from playcall_trainer.networks.network import Prediction
from playcall_trainer.networks.q_heads import QKind, QValues
from playcall_trainer.networks.senses import Senses
from playcall_trainer.objectives.q_learning import greedy_value, q_errors, q_of
from playcall_trainer.objectives.returns import n_step_returns
from playcall_trainer.objectives.values import value_loss
from playcall_trainer.schedules import Clock
from playcall_trainer.tensors import Tensors


class A2cQSettings(AdvantageSettings):
    kind: Literal["a2c_q"] = "a2c_q"
    shared_trunk: bool = True
    head: QKind = "plain"
    q_learning_weight: NonNegativeFloat = 0.25
    sarsa_weight: NonNegativeFloat = 0.25
    n_step_q_weight: NonNegativeFloat = 0.25

    def build_critics(self, size: int, senses: Senses) -> dict[str, nn.Module]:
        return super().build_critics(size, senses) | {"q_values": QValues(size, senses, self.head)}

    def total_loss(self, terms: Tensors, clock: Clock) -> Tensor:
        return (
            super().total_loss(terms, clock)
            + self.q_learning_weight * terms["q_learning_loss"]
            + self.sarsa_weight * terms["sarsa_loss"]
            + self.n_step_q_weight * terms["n_step_q_loss"]
        )

    def build(self, actor: Actor) -> "A2cQ":
        return A2cQ(self, actor)


class A2cQ(A2c[A2cQSettings]):
    def judge(self, rollout: Rollout, prediction: Prediction) -> Tensors:
        steps, table = rollout.trajectory, self.policy.senses.actions.table
        q = table(prediction.outputs["q_values"])
        with torch.no_grad():
            next_q = rollout.following(q, table(rollout.after_cuts.outputs["q_values"]))
            best = greedy_value(next_q, next_q)
            chosen = q_of(next_q, rollout.following(steps.actions, rollout.actions_after_cuts)).mean(-1)

        def q_loss(next_values: Tensor, n: int) -> Tensor:
            targets = n_step_returns(steps.rewards, steps.discounts, next_values, steps.cuts, n)
            return value_loss(q_errors(q, steps.actions, targets), self.settings.value_loss).mean()

        return super().judge(rollout, prediction) | {
            "q_learning_loss": q_loss(best, 1),
            "sarsa_loss": q_loss(chosen, 1),
            "n_step_q_loss": q_loss(best, self.settings.n_step or self.settings.rollout),
        }
