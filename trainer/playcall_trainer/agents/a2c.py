"""Advantage actor-critic (Mnih et al., 2016): one gradient step on each fresh rollout."""

from typing import Literal, Self, TypeVar

from pydantic import PositiveInt, model_validator
from torch import Tensor

from playcall_trainer import ranks
from playcall_trainer.agents.actor_critic import ActorCritic, ActorCriticSettings
from playcall_trainer.experience.actor import Actor
from playcall_trainer.experience.rollouts import Rollout
from playcall_trainer.networks.network import Prediction
from playcall_trainer.objectives.policy_gradients import policy_gradient_loss, standardised
from playcall_trainer.objectives.returns import lambda_returns, n_step_returns
from playcall_trainer.objectives.values import value_loss
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Fraction
from playcall_trainer.tensors import Tensors


class AdvantageSettings(ActorCriticSettings):
    """With neither `n_step` nor `gae_lambda`, returns run to the end of the rollout."""

    learning_rate: Schedule = constant(1e-3)
    rollout: PositiveInt = 8
    n_step: PositiveInt | None = None
    gae_lambda: Fraction | None = None
    standardise_advantages: bool = False

    @model_validator(mode="after")
    def _one_kind_of_advantage(self) -> Self:
        if self.n_step is not None and self.gae_lambda is not None:
            raise ValueError("n_step and gae_lambda are two kinds of advantage; give one of them")
        return self


class A2cSettings(AdvantageSettings):
    kind: Literal["a2c"] = "a2c"

    def build(self, actor: Actor) -> "A2c[A2cSettings]":
        return A2c(self, actor)


Own = TypeVar("Own", bound=AdvantageSettings)


class A2c(ActorCritic[Own]):
    def improve(self, rollout: Rollout) -> Tensors:
        return self.descend(self.loss_terms(rollout))

    def loss_terms(self, rollout: Rollout) -> Tensors:
        steps = rollout.trajectory
        return self.judge(rollout, self.policy.predict(steps.view, steps.first_state, steps.starts))

    def judge(self, rollout: Rollout, prediction: Prediction) -> Tensors:
        advantages = self._returns(rollout) - prediction.outputs["value"]
        signal = advantages
        if self.settings.standardise_advantages:
            signal = standardised(advantages, *ranks.moments(advantages.flatten()))
        log_probs = prediction.distribution.log_prob(rollout.trajectory.actions)
        return {
            "policy_loss": policy_gradient_loss(log_probs, signal).mean(),
            "value_loss": value_loss(advantages, self.settings.value_loss).mean(),
            "entropy": prediction.distribution.entropy().mean(),
        }

    def _returns(self, rollout: Rollout) -> Tensor:
        steps, settings = rollout.trajectory, self.settings
        given = steps.rewards, steps.discounts, rollout.next_values, steps.cuts
        if settings.n_step is not None:
            return n_step_returns(*given, settings.n_step)
        return lambda_returns(*given, 1.0 if settings.gae_lambda is None else settings.gae_lambda)
