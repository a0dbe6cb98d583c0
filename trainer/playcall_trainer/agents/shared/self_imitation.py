"""Self-imitation (Oh et al., 2018): after each update, imitate past actions whose return beat their value."""

from pydantic import NonNegativeFloat, PositiveInt

from playcall_trainer.agents.shared.optimiser import Optimiser
from playcall_trainer.experience.replay.episodes import EpisodeReplay, EpisodeReplaySettings
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.objectives.policy_gradients import self_imitation_losses
from playcall_trainer.settings import Settings
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors, average, detached


class SelfImitationSettings(Settings):
    updates: PositiveInt = 4
    """Gradient steps per round."""
    policy_weight: NonNegativeFloat = 1.0
    value_weight: NonNegativeFloat = 0.05
    replay: EpisodeReplaySettings = EpisodeReplaySettings()


class SelfImitation(Stateful):
    saved = ("replay",)

    def __init__(self, settings: SelfImitationSettings, source: ExperienceSource) -> None:
        self._settings, self._policy = settings, source.policy
        self.replay = EpisodeReplay(
            settings.replay, source.policy, source.count, value=lambda prediction: prediction.outputs["value"]
        )

    def learn(self, optimiser: Optimiser) -> Tensors:
        return average([self._imitate(optimiser) for _ in range(self._settings.updates)]) if self.replay.ready else {}

    def _imitate(self, optimiser: Optimiser) -> Tensors:
        batch, settings = self.replay.sample(), self._settings
        prediction = self._policy.predict(batch.steps.observations, batch.steps.first_state)
        log_probs, values = prediction.distribution.log_prob(batch.steps.actions), prediction.outputs["value"]
        policy_loss, value_loss = (each.mean() for each in self_imitation_losses(log_probs, values, batch.returns))
        optimiser.minimise(settings.policy_weight * policy_loss + settings.value_weight * value_loss)
        self.replay.reprioritise(batch, (batch.returns - values).clamp(min=0))
        return detached({"imitation_policy_loss": policy_loss, "imitation_value_loss": value_loss})
