"""What agents with a stochastic policy share, and the round of those that also have a critic."""

from abc import abstractmethod
from itertools import chain
from typing import Literal, TypeVar

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from playcall_trainer.agents.base import Agent, AgentSettings
from playcall_trainer.agents.self_imitation import SelfImitation, SelfImitationSettings
from playcall_trainer.agents.unreal import AuxiliarySettings, AuxiliaryTasks
from playcall_trainer.experience.actor import Actor, Step
from playcall_trainer.experience.rollouts import Rollout, collect_rollout
from playcall_trainer.networks.dirichlet import DirichletHead
from playcall_trainer.networks.heads import ActionHead, GaussianHead, SquashedHead, ValueHead, policy_head
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.senses import Senses
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.objectives.values import ValueLoss
from playcall_trainer.schedules import Clock, Schedule, constant
from playcall_trainer.tensors import Tensors, detached


class PolicyGradientSettings(AgentSettings):
    continuous_head: Literal["gaussian", "squashed", "dirichlet"] = "gaussian"
    """A Gaussian clipped to the bounds, one squashed into them by tanh, or shares of a whole."""
    initial_std: PositiveFloat = 0.5
    """Of a Gaussian, with the bounds at -1 and 1."""
    alpha: PositiveFloat = 200.0
    """A Dirichlet's total concentration."""
    policy_weight: NonNegativeFloat = 1.0
    entropy_weight: Schedule = constant(0.0)

    def build_network(self, senses: Senses) -> Network:
        trunk = Trunk(senses)
        return Network(trunk, self.build_head(trunk.size, senses))

    def build_head(self, size: int, senses: Senses) -> ActionHead:
        common = size, senses.actions, senses.settings.layers
        if self.continuous_head == "dirichlet":
            return policy_head(*common, lambda: DirichletHead(*common, self.alpha))
        kind = GaussianHead if self.continuous_head == "gaussian" else SquashedHead
        return policy_head(*common, lambda: kind(*common, self.initial_std))


class ActorCriticSettings(PolicyGradientSettings):
    rollout: PositiveInt = 128
    """Steps of each game between updates."""
    shared_trunk: bool = False
    value_loss: ValueLoss = "squared"
    value_weight: NonNegativeFloat = 1.0
    self_imitation: SelfImitationSettings | None = None
    auxiliary: AuxiliarySettings | None = None

    @property
    def replays(self) -> bool:
        return bool(self.self_imitation or self.auxiliary)

    @property
    def data_parallel(self) -> bool:
        return not self.replays

    def build_network(self, senses: Senses) -> Network:
        trunk = Trunk(senses)
        return Network(
            trunk,
            self.build_head(trunk.size, senses),
            self.build_critics(trunk.size, senses),
            critic_trunk=None if self.shared_trunk else Trunk(senses, state_prefix="critic_"),
        )

    def build_critics(self, size: int, senses: Senses) -> dict[str, nn.Module]:
        return {"value": ValueHead(size, senses.settings.layers)}

    def total_loss(self, terms: Tensors, clock: Clock) -> Tensor:
        loss = (self.policy_weight * terms["policy_loss"]).add(terms["value_loss"], alpha=self.value_weight)
        bonus = self.entropy_weight.at(clock)
        return loss.sub(terms["entropy"], alpha=bonus) if bonus else loss


Own = TypeVar("Own", bound=ActorCriticSettings)


class ActorCritic(Agent[Own, Rollout]):
    def __init__(self, settings: Own, actor: Actor) -> None:
        super().__init__(settings, actor)
        self.self_imitation = SelfImitation(settings.self_imitation, actor) if settings.self_imitation else None
        self.auxiliary = AuxiliaryTasks(settings.auxiliary, actor) if settings.auxiliary else None
        if self.auxiliary:
            self.optimiser = self.optimiser_of(chain(self.policy.parameters(), self.auxiliary.heads.parameters()))

    @abstractmethod
    def improve(self, rollout: Rollout) -> Tensors:
        """The algorithm's own gradient steps, each by `descend`."""

    @abstractmethod
    def loss_terms(self, rollout: Rollout) -> Tensors:
        """Over the whole rollout at once."""

    def collect(self) -> Rollout:
        keep = self._keep if self._replayers else None
        return collect_rollout(self.actor, self.actor.sample, self.settings.rollout, keep)

    def update(self, rollout: Rollout) -> Tensors:
        report = self.improve(rollout)
        if self.self_imitation:
            report |= self.self_imitation.learn(self.optimiser)
        self.policy.learn_statistics(rollout.trajectory.view)
        return report

    def descend(self, terms: Tensors) -> Tensors:
        loss = self.settings.total_loss(terms, self.clock)
        if self.auxiliary:
            auxiliary_loss, auxiliary_terms = self.auxiliary.loss()
            loss, terms = loss + auxiliary_loss, terms | auxiliary_terms
        self.optimiser.minimise(loss)
        return detached(terms)

    def restart(self) -> None:
        super().restart()
        for part in self._replayers:
            part.replay.end_episodes()

    def _keep(self, step: Step) -> None:
        for part in self._replayers:
            part.remember(step)

    @property
    def _replayers(self) -> list[SelfImitation | AuxiliaryTasks]:
        return [part for part in (self.self_imitation, self.auxiliary) if part]
