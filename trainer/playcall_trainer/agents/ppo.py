"""Proximal policy optimisation (Schulman et al., 2017)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any, ClassVar, Literal, Self, TypeVar

import torch
from pydantic import PositiveFloat, PositiveInt, model_validator
from torch import Tensor, nn

from playcall.errors import BadInput
from playcall_trainer import ranks
from playcall_trainer.agents.shared.actor_critic import IMAGE_DEFAULTS, ON_POLICY_DEFAULTS, ActorCriticSettings
from playcall_trainer.agents.shared.addons import OnPolicyAlgorithm
from playcall_trainer.agents.shared.base import ANY_GAMES, Defaults, SourceKind
from playcall_trainer.agents.shared.compiled.step import GradientStep
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Rollout, Trajectory, as_sequences
from playcall_trainer.networks.network import Prediction
from playcall_trainer.objectives.diagnostics import approximate_kl, clip_fraction, explained_variance
from playcall_trainer.objectives.policy_gradients import actor_critic_loss, clipped_surrogate_loss, standardised
from playcall_trainer.objectives.returns import lambda_returns
from playcall_trainer.objectives.values import value_loss
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Fraction, Size
from playcall_trainer.tensors import Tensors, average, detached, map_tensors


class PpoSettings(ActorCriticSettings):
    kind: Literal["ppo"] = "ppo"
    gae_lambda: Fraction = 0.95
    clip_range: Schedule = constant(0.2)
    epochs: PositiveInt = 10
    minibatches: Size = 4
    """Per epoch. With a memory, a minibatch holds whole sequences."""
    sequence_length: Size | None = None
    """Steps of backpropagation through time. The default is the whole rollout."""
    target_kl: PositiveFloat | None = None
    """An update stops early at a minibatch whose approximate KL is over 1.5 times this, as in Stable-Baselines3."""
    defaults: ClassVar[Defaults] = ON_POLICY_DEFAULTS
    image_defaults: ClassVar[Defaults] = IMAGE_DEFAULTS | {"epochs": 3}
    learns_from: ClassVar[set[SourceKind]] = ANY_GAMES
    can_be_curious: ClassVar[bool] = True

    @model_validator(mode="after")
    def _sequences_fit(self) -> Self:
        if self.sequence_length and self.rollout % self.sequence_length:
            raise ValueError(f"a sequence_length of {self.sequence_length} does not divide a rollout of {self.rollout}")
        return self

    def build(self, source: ExperienceSource) -> "Ppo[Any]":
        return Ppo(self, source)


@dataclass(frozen=True)
class PpoBatch:
    """Steps [T, B]. In a minibatch T is 1, unless the policy has a memory."""

    trajectory: Trajectory
    old_log_probs: Tensor
    """Of each action, under the weights that chose it."""
    returns: Tensor
    """The critic's targets."""
    advantages: Tensor
    """Not yet standardised."""


SettingsT = TypeVar("SettingsT", bound=PpoSettings)


class Ppo(OnPolicyAlgorithm[SettingsT]):
    """PPO. To change it, override any of these, and return the subclass from your settings' `build`:

    shape_rewards(rollout)                                  # once for each rollout
    policy_loss(batch, log_probs, advantages, clip_range)   # once for each minibatch
    extra_losses(batch, prediction)                         # likewise
    """

    gradient_step: GradientStep[[PpoBatch, float, float | None, bool], tuple[Tensors | None, Tensor]]

    def __init__(
        self, settings: SettingsT, source: ExperienceSource, extra_parameters: Iterable[nn.Parameter] = ()
    ) -> None:
        super().__init__(settings, source, extra_parameters)
        planned = self.clock.total / (settings.rollout * source.count) * settings.epochs * settings.minibatches
        in_the_way = [key for key in ("target_kl", "auxiliary") if getattr(settings, key)]
        obstacle = f'an update with "agent.{in_the_way[0]}" cannot be compiled' if in_the_way else None
        self.gradient_step = GradientStep(self._step, [self.optimiser], planned=planned, obstacle=obstacle)

    def shape_rewards(self, rollout: Rollout) -> Tensor:
        """The rewards [T, B] to learn from. The rollout's own have been through the recipe's `agent.rewards`."""
        return rollout.trajectory.rewards

    def policy_loss(self, batch: PpoBatch, log_probs: Tensor, advantages: Tensor, clip_range: float) -> Tensor:
        """Each step's loss [T, B], from its action's present log-probability and its standardised advantage."""
        return clipped_surrogate_loss(log_probs, batch.old_log_probs, advantages, clip_range)

    def extra_losses(self, batch: PpoBatch, prediction: Prediction) -> Tensors:
        """Further losses, of any shape. The mean of each is added to the total, and is logged under its name."""
        return {}

    def optimise(self, rollout: Rollout) -> Tensors:
        """Several epochs of minibatch gradient steps."""
        batch = self._estimate_advantages(rollout)
        clip_range, entropy_weight = self._schedules()
        reports: list[Tensors] = []
        all_log_ratios = []
        for minibatch in self._minibatches(batch):
            may_stop = bool(self.settings.target_kl and reports)
            terms, log_ratios = self.gradient_step(minibatch, clip_range, entropy_weight, may_stop)
            all_log_ratios.append(log_ratios)
            if terms is None:
                break
            reports.append(terms)

        log_ratios = torch.cat(all_log_ratios, dim=1)
        return average(reports) | {
            "approximate_kl": approximate_kl(log_ratios),
            "clip_fraction": clip_fraction(log_ratios, clip_range),
            "explained_variance": explained_variance(rollout.outputs["value"], batch.returns),
        }

    def _estimate_advantages(self, rollout: Rollout) -> PpoBatch:
        """Generalised advantage estimation."""
        steps, gae_lambda = rollout.trajectory, self.settings.gae_lambda
        rewards = _for_each_step("shape_rewards", self.shape_rewards(rollout), steps).detach()
        returns = lambda_returns(rewards, steps.discounts, rollout.next_values, steps.truncations, gae_lambda)
        return PpoBatch(
            steps, rollout.log_probs, returns, self.addons.add_curiosity(returns - rollout.outputs["value"])
        )

    def _minibatches(self, batch: PpoBatch) -> Iterator[PpoBatch]:
        """Shuffles single steps, or sequences for a recurrent policy."""
        settings = self.settings
        batch = as_sequences(batch, (settings.sequence_length or settings.rollout) if self.policy.recurrent else 1)
        count = batch.returns.shape[1]
        parts = min(settings.minibatches, count)
        if parts == 1:
            yield from repeat(batch, settings.epochs)
            return
        for _ in range(settings.epochs):
            for rows in torch.randperm(count, device=self.policy.device).tensor_split(parts):
                yield map_tensors(partial(torch.index_select, dim=1, index=rows), batch)

    def _schedules(self) -> tuple[float, float | None]:
        return self.settings.clip_range.at(self.clock), self.settings.entropy_weight_at(self.clock)

    def _step(
        self, batch: PpoBatch, clip_range: float, entropy_weight: float | None, may_stop: bool
    ) -> tuple[Tensors | None, Tensor]:
        """One gradient step. There is none, and there are no terms, once the policy has moved past `target_kl`."""
        loss, terms, log_ratios = self._loss(batch, clip_range, entropy_weight)
        if may_stop and self._past_target_kl(log_ratios):
            return None, log_ratios
        loss, terms = self.addons.add_auxiliary_loss(loss, terms)
        self.optimiser.minimise(loss)
        return detached(terms), log_ratios

    def _loss(self, batch: PpoBatch, clip_range: float, entropy_weight: float | None) -> tuple[Tensor, Tensors, Tensor]:
        """The total, its terms, and the logarithm of each step's probability ratio."""
        settings, steps = self.settings, batch.trajectory
        prediction = self.policy.predict(steps.observations, steps.first_state, steps.starts)
        log_probs = prediction.distribution.log_prob(steps.actions)
        advantages = standardised(batch.advantages, *ranks.moments(batch.advantages.flatten()))
        policy_losses = self.policy_loss(batch, log_probs, advantages, clip_range)
        terms = {
            "policy_loss": _for_each_step("policy_loss", policy_losses, steps).mean(),
            "value_loss": value_loss(batch.returns - prediction.outputs["value"], settings.value_loss).mean(),
            "entropy": prediction.distribution.entropy().mean(),
        }
        weights = settings.policy_weight, settings.value_weight, entropy_weight
        loss = actor_critic_loss(terms["policy_loss"], terms["value_loss"], terms["entropy"], *weights)
        extras = {name: each.mean() for name, each in self.extra_losses(batch, prediction).items()}
        return sum(extras.values(), loss), terms | extras, log_probs.detach() - batch.old_log_probs

    def _past_target_kl(self, log_ratios: Tensor) -> bool:
        if self.settings.target_kl is None:
            return False
        kl = approximate_kl(log_ratios)
        ranks.average([kl])  # Every process must stop at the same step.
        return bool(kl > 1.5 * self.settings.target_kl)

    def loss(self, rollout: Rollout) -> tuple[Tensor, Tensors]:
        """The loss of the whole rollout as one batch, with its terms. MAML's outer loop differentiates this."""
        return self._loss(self._estimate_advantages(rollout), *self._schedules())[:2]


def _for_each_step(hook: str, result: Any, steps: Trajectory) -> Tensor:
    """Another shape would be broadcast, and the run would silently learn something else."""
    if not (isinstance(result, Tensor) and result.shape == steps.rewards.shape):
        found = f"has shape {list(result.shape)}" if isinstance(result, Tensor) else f"is a {type(result).__name__}"
        raise BadInput(
            f"`{hook}` must return a tensor [T, B], here {list(steps.rewards.shape)}, but its result {found}"
        )
    return result
