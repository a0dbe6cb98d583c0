"""SARSA (Rummery and Niranjan, 1994): Q-values of the exploring policy itself, learnt from fresh batches."""

from typing import Literal

import torch
from pydantic import PositiveInt

from playcall_trainer.agents.base import Agent, AgentSettings
from playcall_trainer.agents.q_settings import QSettings
from playcall_trainer.experience.actor import Actor
from playcall_trainer.experience.rollouts import Rollout, collect_rollout
from playcall_trainer.objectives.q_learning import q_errors, q_of
from playcall_trainer.objectives.returns import n_step_returns
from playcall_trainer.objectives.values import ValueLoss, value_loss
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.tensors import Tensors


class SarsaSettings(QSettings, AgentSettings):
    kind: Literal["sarsa"] = "sarsa"
    learning_rate: Schedule = constant(1e-3)
    rollout: PositiveInt = 8
    """Steps of each game per batch."""
    n_step: PositiveInt = 1
    value_loss: ValueLoss = "squared"

    def build(self, actor: Actor) -> "Sarsa":
        return Sarsa(self, actor)


class Sarsa(Agent[SarsaSettings, Rollout]):
    def __init__(self, settings: SarsaSettings, actor: Actor) -> None:
        super().__init__(settings, actor)
        self.explore = settings.exploration.build(actor)

    def collect(self) -> Rollout:
        return collect_rollout(self.actor, self.explore, self.settings.rollout)

    def update(self, rollout: Rollout) -> Tensors:
        steps, table = rollout.trajectory, self.policy.senses.actions.table
        q = table(self.policy.predict(steps.view, steps.first_state, steps.starts).outputs["q_values"])
        with torch.no_grad():
            after_cuts = q_of(table(rollout.after_cuts.outputs["q_values"]), rollout.actions_after_cuts)
            next_values = rollout.following(q_of(q, steps.actions), after_cuts).mean(-1)
            targets = n_step_returns(steps.rewards, steps.discounts, next_values, steps.cuts, self.settings.n_step)
        loss = value_loss(q_errors(q, steps.actions, targets), self.settings.value_loss).mean()
        self.optimiser.minimise(loss)
        self.policy.learn_statistics(steps.view)
        return {"q_loss": loss.detach(), "q_value": targets.mean()}
