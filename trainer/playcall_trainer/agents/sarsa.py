"""SARSA (Rummery and Niranjan, 1994): Q-values of the exploring policy itself, learnt from fresh batches."""

from typing import ClassVar, Literal

import torch

from playcall_trainer.agents.shared.actor_critic import ON_POLICY_DEFAULTS
from playcall_trainer.agents.shared.base import AgentSettings, Algorithm, Defaults
from playcall_trainer.agents.shared.q_settings import QSettings
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Rollout
from playcall_trainer.objectives.q_learning import q_errors, q_of
from playcall_trainer.objectives.returns import n_step_returns
from playcall_trainer.objectives.values import ValueLoss, value_loss
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Size
from playcall_trainer.tensors import Tensors


class SarsaSettings(QSettings, AgentSettings):
    kind: Literal["sarsa"] = "sarsa"
    learning_rate: Schedule = constant(1e-3)
    rollout: Size = 8
    """Steps of each game per batch."""
    n_step: Size = 1
    value_loss: ValueLoss = "squared"
    defaults: ClassVar[Defaults] = ON_POLICY_DEFAULTS | {"n_step": 4}

    def build(self, source: ExperienceSource) -> "Sarsa":
        return Sarsa(self, source)


class Sarsa(Algorithm[SarsaSettings, Rollout]):
    def __init__(self, settings: SarsaSettings, source: ExperienceSource) -> None:
        super().__init__(settings, source)
        self.explore = settings.exploration.build(source)

    def collect(self) -> Rollout:
        return self.source.rollout(self.explore, self.settings.rollout)

    def update(self, rollout: Rollout) -> Tensors:
        steps, table = rollout.trajectory, self.policy.preprocessor.actions.table
        q = table(self.policy.predict(steps.observations, steps.first_state, steps.starts).outputs["q_values"])
        with torch.no_grad():
            bootstrap = q_of(table(rollout.bootstrap.outputs["q_values"]), rollout.bootstrap_actions)
            next_values = rollout.successors(q_of(q, steps.actions), bootstrap).mean(-1)
            targets = n_step_returns(
                steps.rewards, steps.discounts, next_values, steps.truncations, self.settings.n_step
            )
        loss = value_loss(q_errors(q, steps.actions, targets), self.settings.value_loss).mean()
        self.optimiser.minimise(loss)
        self.policy.update_statistics(steps.observations)
        return {"q_loss": loss.detach(), "q_value": targets.mean()}
