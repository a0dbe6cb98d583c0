"""Advantage actor-critic (Mnih et al., 2016): one gradient step on each fresh rollout."""

from typing import ClassVar, Literal, Self, TypeVar

from pydantic import model_validator
from torch import Tensor

from playcall_trainer import ranks
from playcall_trainer.agents.shared.actor_critic import IMAGE_DEFAULTS, ON_POLICY_DEFAULTS, ActorCriticSettings
from playcall_trainer.agents.shared.addons import OnPolicyAlgorithm
from playcall_trainer.agents.shared.base import ANY_GAMES, Defaults, SourceKind
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Rollout
from playcall_trainer.networks.network import Prediction
from playcall_trainer.objectives.diagnostics import explained_variance
from playcall_trainer.objectives.policy_gradients import actor_critic_loss, policy_gradient_loss, standardised
from playcall_trainer.objectives.returns import lambda_returns, n_step_returns
from playcall_trainer.objectives.values import value_loss
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Fraction, Size
from playcall_trainer.tensors import Tensors, detached


class AdvantageSettings(ActorCriticSettings):
    """With neither `n_step` nor `gae_lambda`, returns run to the end of the rollout."""

    learning_rate: Schedule = constant(1e-3)
    rollout: Size = 8
    n_step: Size | None = None
    gae_lambda: Fraction | None = None
    standardise_advantages: bool = False
    defaults: ClassVar[Defaults] = ON_POLICY_DEFAULTS
    image_defaults: ClassVar[Defaults] = IMAGE_DEFAULTS
    can_be_curious: ClassVar[bool] = True

    @model_validator(mode="after")
    def _one_kind_of_advantage(self) -> Self:
        if self.n_step is not None and self.gae_lambda is not None:
            raise ValueError("n_step and gae_lambda are two kinds of advantage; give one of them")
        return self


class A2cSettings(AdvantageSettings):
    kind: Literal["a2c"] = "a2c"
    learns_from: ClassVar[set[SourceKind]] = ANY_GAMES

    def build(self, source: ExperienceSource) -> "A2c[A2cSettings]":
        return A2c(self, source)


SettingsT = TypeVar("SettingsT", bound=AdvantageSettings)


class A2c(OnPolicyAlgorithm[SettingsT]):
    def optimise(self, rollout: Rollout) -> Tensors:
        """One gradient step."""
        loss, terms = self.addons.add_auxiliary_loss(*self.loss(rollout))
        self.optimiser.minimise(loss)
        return detached(terms)

    def loss(self, rollout: Rollout) -> tuple[Tensor, Tensors]:
        """The total, and its terms."""
        steps = rollout.trajectory
        return self._loss(rollout, self.policy.predict(steps.observations, steps.first_state, steps.starts))

    def _loss(self, rollout: Rollout, prediction: Prediction) -> tuple[Tensor, Tensors]:
        settings = self.settings
        returns = self._returns(rollout)
        advantages = returns - prediction.outputs["value"]
        signal = self.addons.add_curiosity(advantages)
        if settings.standardise_advantages:
            signal = standardised(signal, *ranks.moments(signal.flatten()))
        log_probs = prediction.distribution.log_prob(rollout.trajectory.actions)
        terms = {
            "policy_loss": policy_gradient_loss(log_probs, signal).mean(),
            "value_loss": value_loss(advantages, settings.value_loss).mean(),
            "entropy": prediction.distribution.entropy().mean(),
            "explained_variance": explained_variance(rollout.outputs["value"], returns),
        }
        weights = settings.policy_weight, settings.value_weight, settings.entropy_weight_at(self.clock)
        return actor_critic_loss(terms["policy_loss"], terms["value_loss"], terms["entropy"], *weights), terms

    def _returns(self, rollout: Rollout) -> Tensor:
        steps, settings = rollout.trajectory, self.settings
        given = steps.rewards, steps.discounts, rollout.next_values, steps.truncations
        if settings.n_step is not None:
            return n_step_returns(*given, settings.n_step)
        return lambda_returns(*given, 1.0 if settings.gae_lambda is None else settings.gae_lambda)
