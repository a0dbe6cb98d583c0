"""The round that PPO and A2C share, and what a recipe can add to it."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import TypeVar

from torch import Tensor, nn

from playcall_trainer.agents.shared.actor_critic import ActorCriticSettings
from playcall_trainer.agents.shared.base import Algorithm
from playcall_trainer.agents.shared.curiosity import Curiosity
from playcall_trainer.agents.shared.self_imitation import SelfImitation
from playcall_trainer.agents.shared.unreal import AuxiliaryTasks
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Rollout, Transition
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors

SettingsT = TypeVar("SettingsT", bound=ActorCriticSettings)


class Addons(Stateful):
    """Self-imitation, UNREAL's auxiliary tasks and curiosity. It does nothing if the recipe asks for none of them."""

    def __init__(self, settings: ActorCriticSettings, source: ExperienceSource) -> None:
        self.self_imitation = SelfImitation(settings.self_imitation, source) if settings.self_imitation else None
        self.auxiliary = AuxiliaryTasks(settings.auxiliary, source) if settings.auxiliary else None
        self.curiosity: Curiosity | None = None
        """The run sets this, since its recipe keys are not the algorithm's."""
        self._intrinsic_advantages: Tensor | None = None
        self._buffers = [part.replay for part in (self.self_imitation, self.auxiliary) if part]

    def parameters(self) -> Iterable[nn.Parameter]:
        return self.auxiliary.heads.parameters() if self.auxiliary else ()

    @property
    def on_step(self) -> Callable[[Transition], None] | None:
        return self._store if self._buffers else None

    def add_auxiliary_loss(self, loss: Tensor, terms: Tensors) -> tuple[Tensor, Tensors]:
        if not self.auxiliary:
            return loss, terms
        auxiliary_loss, auxiliary_terms = self.auxiliary.loss()
        return loss + auxiliary_loss, terms | auxiliary_terms

    def measure_novelty(self, rollout: Rollout) -> Tensors:
        """Call this before learning from a rollout. Returns the scalars to log."""
        if not self.curiosity:
            return {}
        self._intrinsic_advantages, report = self.curiosity.learn(rollout.trajectory)
        return report

    def add_curiosity(self, advantages: Tensor) -> Tensor:
        """To the advantages [T, B] of the rollout whose novelty was last measured."""
        return advantages if self._intrinsic_advantages is None else advantages + self._intrinsic_advantages

    def end_episodes(self) -> None:
        for buffer in self._buffers:
            buffer.end_episodes()

    def saved_names(self) -> Iterable[str]:
        return [name for name in ("self_imitation", "auxiliary", "curiosity") if getattr(self, name)]

    def _store(self, step: Transition) -> None:
        for buffer in self._buffers:
            buffer.add(step)


class OnPolicyAlgorithm(Algorithm[SettingsT, Rollout]):
    """Collects one fresh rollout in each round. A subclass says how to learn from it, in `optimise`."""

    def __init__(
        self, settings: SettingsT, source: ExperienceSource, extra_parameters: Iterable[nn.Parameter] = ()
    ) -> None:
        self.addons = Addons(settings, source)
        super().__init__(settings, source, [*self.addons.parameters(), *extra_parameters])

    @property
    def takes_single_steps(self) -> bool:
        return self.settings.replays

    def collect(self) -> Rollout:
        return self.source.rollout(self.explore, self.settings.rollout, self.addons.on_step)

    def update(self, rollout: Rollout) -> Tensors:
        novelty = self.addons.measure_novelty(rollout)
        report = self.optimise(rollout) | novelty
        if self.addons.self_imitation:
            report |= self.addons.self_imitation.learn(self.optimiser)
        # This comes last, so that every gradient step normalised the observations as the behaviour policy did.
        self.policy.update_statistics(rollout.trajectory.observations)
        return report

    @abstractmethod
    def optimise(self, rollout: Rollout) -> Tensors:
        """Takes the gradient steps for one rollout, and returns the scalars to log."""

    def restart(self) -> None:
        super().restart()
        self.addons.end_episodes()
