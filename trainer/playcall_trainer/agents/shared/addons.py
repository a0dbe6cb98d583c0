"""Self-imitation and UNREAL's auxiliary tasks, which PPO and A2C can add to their own losses."""

from collections.abc import Callable, Iterable

from torch import Tensor, nn

from playcall_trainer.agents.shared.actor_critic import ActorCriticSettings
from playcall_trainer.agents.shared.optimiser import Optimiser
from playcall_trainer.agents.shared.self_imitation import SelfImitation
from playcall_trainer.agents.shared.unreal import AuxiliaryTasks
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Transition
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors


class Addons(Stateful):
    """Does nothing if the recipe asks for neither."""

    def __init__(self, settings: ActorCriticSettings, source: ExperienceSource) -> None:
        self.self_imitation = SelfImitation(settings.self_imitation, source) if settings.self_imitation else None
        self.auxiliary = AuxiliaryTasks(settings.auxiliary, source) if settings.auxiliary else None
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

    def imitate(self, optimiser: Optimiser) -> Tensors:
        return self.self_imitation.learn(optimiser) if self.self_imitation else {}

    def end_episodes(self) -> None:
        for buffer in self._buffers:
            buffer.end_episodes()

    def saved_names(self) -> Iterable[str]:
        return [name for name in ("self_imitation", "auxiliary") if getattr(self, name)]

    def _store(self, step: Transition) -> None:
        for buffer in self._buffers:
            buffer.add(step)
