"""REINFORCE (Williams, 1992). With an elite filter it is the cross-entropy method."""

from typing import ClassVar, Literal, Self

import torch
from pydantic import Field, model_validator

from playcall_trainer.agents.shared.actor_critic import PolicyGradientSettings
from playcall_trainer.agents.shared.base import Algorithm, Defaults
from playcall_trainer.experience.episodes import WholeEpisodes, collect_episodes
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.objectives.policy_gradients import policy_gradient_loss
from playcall_trainer.objectives.returns import lambda_returns
from playcall_trainer.objectives.values import weighted_mean
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Size
from playcall_trainer.tensors import Tensors


class ReinforceSettings(PolicyGradientSettings):
    kind: Literal["reinforce"] = "reinforce"
    learning_rate: Schedule = constant(5e-3)
    episodes: Size = 1
    """Episodes of each game between updates."""
    centre_returns: bool = False
    elite_percentile: float | None = Field(None, ge=0, le=100)
    """Imitate the episodes whose return reaches this percentile, instead of weighting steps by their returns."""
    defaults: ClassVar[Defaults] = {"centre_returns": True}

    @model_validator(mode="after")
    def _elites_are_not_weighed(self) -> Self:
        if self.centre_returns and self.elite_percentile is not None:
            raise ValueError("elite episodes count equally, so there are no returns for centre_returns to centre")
        return self

    def build(self, source: ExperienceSource) -> "Reinforce":
        return Reinforce(self, source)


class Reinforce(Algorithm[ReinforceSettings, WholeEpisodes]):
    def collect(self) -> WholeEpisodes:
        return collect_episodes(self.source, self.explore, self.settings.episodes)

    def update(self, episodes: WholeEpisodes) -> Tensors:
        settings, steps = self.settings, episodes.trajectory
        if not episodes.count:
            return {}
        if settings.elite_percentile is None:
            kept = episodes.counted
            signal = lambda_returns(
                steps.rewards, steps.discounts, torch.zeros_like(steps.rewards), steps.truncations, 1.0
            )
            if settings.centre_returns:
                signal -= weighted_mean(signal, kept)
        else:
            kept, signal = episodes.elite(settings.elite_percentile), torch.ones_like(steps.rewards)

        distribution = self.policy.predict(steps.observations, steps.first_state, steps.starts).distribution
        loss = weighted_mean(policy_gradient_loss(distribution.log_prob(steps.actions), signal), kept)
        entropy = weighted_mean(distribution.entropy(), kept)
        self.optimiser.minimise(settings.policy_weight * loss - settings.entropy_weight.at(self.clock) * entropy)
        self.policy.update_statistics(steps.observations)
        return {"policy_loss": loss.detach(), "entropy": entropy.detach()}
