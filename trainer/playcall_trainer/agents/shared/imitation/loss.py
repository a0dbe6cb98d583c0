"""The imitation loss, which an algorithm's optimiser adds to the algorithm's own."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from playcall.errors import BadInput
from playcall.formats.stores import local_path
from playcall_trainer import ranks
from playcall_trainer.agents.shared.imitation.demonstrations import Demonstrations
from playcall_trainer.agents.shared.imitation.examples import Examples, ExampleSource
from playcall_trainer.agents.shared.imitation.settings import ImitationSettings
from playcall_trainer.agents.shared.imitation.teacher import Teacher
from playcall_trainer.console import say
from playcall_trainer.experience.recorded.dataset import EpisodeFiles
from playcall_trainer.experience.recorded.minari import MINARI_PREFIX, MinariEpisodes
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.networks.actions import MASKED
from playcall_trainer.networks.distributions import EpsilonGreedy
from playcall_trainer.objectives.imitation import large_margin_loss, smoothed_cross_entropy
from playcall_trainer.objectives.values import weighted_mean
from playcall_trainer.tensors import map_tensors

_SMOOTHING, _MARGIN = 0.05, 0.8
# An amount's squared error is scaled as the log-likelihood of a Gaussian with this deviation. The policy's own
# deviation is left alone, because fitting it to a deterministic teacher would end all exploration.
_DEVIATION = 0.5


class Imitation:
    """Draws a batch of the teacher's actions for each gradient step. Its calls in each round, in order:

    imitation.begin_round()            # before any experience is collected
    imitation.draw()                   # by the optimiser, before each gradient step while it is `active`
    imitation.loss()                   # within that step
    scalars = imitation.end_round()

    The batch and the weight change only in place, so a compiled step reads them as it does the policy's weights.
    """

    def __init__(self, settings: ImitationSettings, source: ExperienceSource, seed: int, rollout: int | None) -> None:
        """`rollout` is the most steps of one column that the source gives at once, if that is known."""
        self.settings, self._source = settings, source
        self._policy = policy = source.policy
        self._random = np.random.default_rng(seed)
        length = min(settings.sequence_length, settings.batch) if policy.recurrent else 1
        if settings.names_a_policy and rollout:
            length = min(length, rollout)
        width = settings.batch // length
        self.demonstrations = Demonstrations(policy, length, width, self._random)
        self.teacher: Teacher | None = None
        self._new_rows = np.zeros(0, int)
        """The demonstrations that the normalisers have not seen yet."""
        try:
            if settings.path and settings.names_a_policy:
                self.teacher = Teacher(local_path("imitate.from", settings.path), policy, length, width, self._random)
                source.on_played = self.teacher.label
            elif settings.path:
                self._read(settings.path)
        except (BadInput, OSError) as error:
            raise BadInput(f'"imitate.from" cannot be imitated: {error}') from None
        self._examples = self._blank_examples(length, width)
        self._weight = torch.zeros((), device=policy.device)
        self._drawn = False

    @property
    def active(self) -> bool:
        return bool(self._ready_sources()) and self.settings.weight.at(self._source.clock) > 0

    def begin_round(self) -> None:
        """The normalisers may change only here, between an update and the next collection.

        They must see the demonstrations, because they blank an input that has never varied, and a teacher reaches
        places that the pupil has not.
        """
        self._update_statistics()
        self.take_demonstrations()

    def take_demonstrations(self, *, wait: bool = False) -> None:
        """Adds those that the source's games have sent since the last call."""
        if recordings := self._source.take_demonstrations(wait=wait):
            self._new_rows = self.demonstrations.add(recordings)
            self._update_statistics()

    @torch.no_grad()
    def draw(self) -> None:
        sources = self._ready_sources()
        map_tensors(Tensor.copy_, self._examples, sources[self._random.integers(len(sources))].draw())
        self._weight.fill_(self.settings.weight.at(self._source.clock))
        self._drawn = True

    def loss(self) -> Tensor:
        return self._weight * self._unweighted_loss()

    @torch.no_grad()
    def end_round(self) -> dict[str, float]:
        if self.teacher:
            self.teacher.end_round()
        drawn, self._drawn = self._drawn, False
        if not drawn:
            return {}
        scalars = {"imitation_loss": float(self._unweighted_loss()), "imitation_weight": float(self._weight)}
        return scalars | ({"demonstrated_steps": self.demonstrations.added} if self.demonstrations.added else {})

    def state_dict(self) -> dict[str, Any]:
        return {
            "random": self._random.bit_generator.state,
            "demonstrations": self.demonstrations.state_dict(),
            "teacher": self.teacher.state_dict() if self.teacher else None,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._random.bit_generator.state = state["random"]
        self.demonstrations.load_state_dict(state["demonstrations"])
        if self.teacher and state["teacher"]:
            self.teacher.load_state_dict(state["teacher"])
        self._new_rows = self._new_rows[:0]

    def _update_statistics(self) -> None:
        for stacked in self.demonstrations.observations(self._new_rows):
            self._policy.update_statistics(stacked)
        self._new_rows = self._new_rows[:0]

    def _ready_sources(self) -> list[ExampleSource]:
        return [each for each in (self.demonstrations, self.teacher) if each and each.ready]

    def _read(self, path: str) -> None:
        preprocessor = self._policy.preprocessor
        dataset = MinariEpisodes(path) if path.startswith(MINARI_PREFIX) else EpisodeFiles(local_path("it", path))
        observations = tuple(space for space in preprocessor.observations if not space.critic_only)
        self._new_rows = self.demonstrations.add(dataset.to_imitate(observations, preprocessor.actions.spaces))
        if not self.demonstrations.ready:
            raise BadInput(f"{path} holds no step to imitate")
        if ranks.rank() == 0:
            say(f"Imitating {self.demonstrations.added:,} steps from {path}")

    def _blank_examples(self, length: int, width: int) -> Examples:
        policy, codec, count = self._policy, self._policy.preprocessor.actions, length * width
        observations = policy.zeros(tuple(s for s in policy.preprocessor.observations if not s.critic_only), count)
        weights = torch.zeros(length, width, device=policy.device)
        stacked, _ = policy.preprocess(observations, weights.flatten(), policy.initial_state(count))
        state = policy.initial_state(width)
        return Examples(
            map_tensors(lambda flat: flat[0].unflatten(0, (length, width)).clone(), stacked),
            {name: state[name] for name in policy.network.state_shapes},
            starts=weights.bool(),
            actions=weights.new_zeros(length, width, len(codec.branches) + codec.continuous),
            weights=weights,
        )

    def _unweighted_loss(self) -> Tensor:
        examples, codec = self._examples, self._policy.preprocessor.actions
        prediction = self._policy.predict(examples.observations, examples.first_state, examples.starts, critics=False)
        distribution, branches = prediction.distribution, len(codec.branches)
        losses = torch.zeros_like(examples.weights)
        if (scores := distribution.choice_scores()) is not None:
            choices = examples.actions[..., :branches]
            if isinstance(distribution, EpsilonGreedy):
                losses = large_margin_loss(scores, choices, _MARGIN)
            else:
                losses = smoothed_cross_entropy(scores, scores > MASKED, choices, _SMOOTHING)
        if codec.continuous:
            errors = (distribution.mode() - examples.actions)[..., branches:] / _DEVIATION
            losses = losses + 0.5 * (errors * errors).sum(-1)
        return weighted_mean(losses, examples.weights)
