"""Proximal policy optimisation (Schulman et al., 2017)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from typing import Literal, Self

import torch
from pydantic import PositiveInt, model_validator
from torch import Tensor

from playcall_trainer import ranks
from playcall_trainer.agents.actor_critic import ActorCritic, ActorCriticSettings
from playcall_trainer.experience.actor import Actor
from playcall_trainer.experience.rollouts import Rollout
from playcall_trainer.experience.trajectory import Trajectory, as_sequences
from playcall_trainer.objectives.policy_gradients import clipped_surrogate_loss, standardised
from playcall_trainer.objectives.returns import lambda_returns
from playcall_trainer.objectives.values import value_loss
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Fraction
from playcall_trainer.tensors import Tensors, average, map_tensors


class PpoSettings(ActorCriticSettings):
    kind: Literal["ppo"] = "ppo"
    gae_lambda: Fraction = 0.95
    clip_range: Schedule = constant(0.2)
    epochs: PositiveInt = 10
    minibatches: PositiveInt = 4
    """Per epoch. With a memory, a minibatch holds whole sequences."""
    sequence_length: PositiveInt | None = None
    """How far back a memory learns. The default is the whole rollout."""

    @model_validator(mode="after")
    def _sequences_fit(self) -> Self:
        if self.sequence_length and self.rollout % self.sequence_length:
            raise ValueError(f"a sequence_length of {self.sequence_length} does not divide a rollout of {self.rollout}")
        return self

    def build(self, actor: Actor) -> "Ppo":
        return Ppo(self, actor)


@dataclass(frozen=True)
class Batch:
    trajectory: Trajectory
    log_probs: Tensor
    returns: Tensor
    advantages: Tensor

    def standardised(self) -> Self:
        return replace(self, advantages=standardised(self.advantages, *ranks.moments(self.advantages.flatten())))


class Ppo(ActorCritic[PpoSettings]):
    def improve(self, rollout: Rollout) -> Tensors:
        settings = self.settings
        length = (settings.sequence_length or settings.rollout) if self.policy.recurrent else 1
        batch = as_sequences(self._batch(rollout), length)
        return average([self.descend(self._terms(minibatch)) for minibatch in self._minibatches(batch)])

    def loss_terms(self, rollout: Rollout) -> Tensors:
        return self._terms(self._batch(rollout).standardised())

    def _minibatches(self, batch: Batch) -> Iterator[Batch]:
        epochs, count = self.settings.epochs, batch.returns.shape[1]
        parts = min(self.settings.minibatches, count)
        if parts == 1:
            yield from repeat(batch.standardised(), epochs)
            return
        for _ in range(epochs):
            for rows in torch.randperm(count, device=self.policy.device).tensor_split(parts):
                yield map_tensors(partial(torch.index_select, dim=1, index=rows), batch).standardised()

    def _batch(self, rollout: Rollout) -> Batch:
        steps, decay = rollout.trajectory, self.settings.gae_lambda
        returns = lambda_returns(steps.rewards, steps.discounts, rollout.next_values, steps.cuts, decay)
        return Batch(steps, rollout.log_probs, returns, returns - rollout.outputs["value"])

    def _terms(self, batch: Batch) -> Tensors:
        settings, steps = self.settings, batch.trajectory
        prediction = self.policy.predict(steps.view, steps.first_state, steps.starts)
        log_probs = prediction.distribution.log_prob(steps.actions)
        clip_range = settings.clip_range.at(self.clock)
        return {
            "policy_loss": clipped_surrogate_loss(log_probs, batch.log_probs, batch.advantages, clip_range).mean(),
            "value_loss": value_loss(batch.returns - prediction.outputs["value"], settings.value_loss).mean(),
            "entropy": prediction.distribution.entropy().mean(),
        }
