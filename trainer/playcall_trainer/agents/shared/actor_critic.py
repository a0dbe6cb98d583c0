"""The settings and networks that policy-gradient and actor-critic algorithms share."""

from typing import ClassVar, Literal

from pydantic import NonNegativeFloat, PositiveFloat
from torch import nn

from playcall.errors import BadInput
from playcall_trainer.agents.shared.base import AgentSettings, Defaults, SourceKind
from playcall_trainer.agents.shared.self_imitation import SelfImitationSettings
from playcall_trainer.agents.shared.unreal import AuxiliarySettings
from playcall_trainer.networks.dirichlet import DirichletHead
from playcall_trainer.networks.heads import ActionHead, GaussianHead, SquashedHead, ValueHead, policy_head
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.objectives.values import ValueLoss
from playcall_trainer.schedules import Clock, Schedule, constant
from playcall_trainer.settings import Size

ON_POLICY_DEFAULTS: Defaults = {"learning_rate": {"start": 1e-3}, "rewards": {"normalise": True}}
IMAGE_DEFAULTS: Defaults = {"learning_rate": {"start": 5e-4}, "shared_trunk": True, "entropy_weight": 0.01}


class PolicyGradientSettings(AgentSettings):
    """The base of an algorithm with a stochastic policy and no critic. A subclass adds its keys and `build`."""

    continuous_head: Literal["gaussian", "squashed", "dirichlet"] = "gaussian"
    """A Gaussian clipped to the bounds, one squashed into them by tanh, or a Dirichlet over shares that sum to 1."""
    initial_std: PositiveFloat = 0.5
    """A Gaussian's standard deviation, in units where the action's bounds are -1 and 1."""
    alpha: PositiveFloat = 200.0
    """A Dirichlet's total concentration."""
    policy_weight: NonNegativeFloat = 1.0
    entropy_weight: Schedule = constant(0.0)

    def entropy_weight_at(self, clock: Clock) -> float | None:
        """None if the run never has an entropy bonus."""
        return self.entropy_weight.at(clock) if self.entropy_weight.start or self.entropy_weight.floor else None

    def build_network(self, preprocessor: Preprocessor) -> Network:
        trunk = Trunk(preprocessor)
        return Network(trunk, self.build_head(trunk.size, preprocessor))

    def build_head(self, size: int, preprocessor: Preprocessor) -> ActionHead:
        common = size, preprocessor.actions, preprocessor.settings.layers
        if self.continuous_head == "dirichlet":
            return policy_head(*common, lambda: DirichletHead(*common, self.alpha))
        kind = GaussianHead if self.continuous_head == "gaussian" else SquashedHead
        return policy_head(*common, lambda: kind(*common, self.initial_std))


class ActorCriticSettings(PolicyGradientSettings):
    """The base of an algorithm with a stochastic policy and a value head. A subclass adds its keys and `build`."""

    rollout: Size = 128
    """Steps of each copy of the environment between updates."""
    shared_trunk: bool = False
    value_loss: ValueLoss = "squared"
    value_weight: NonNegativeFloat = 1.0
    self_imitation: SelfImitationSettings | None = None
    auxiliary: AuxiliarySettings | None = None
    takes_critic_only: ClassVar[bool] = True

    @property
    def replays(self) -> bool:
        return bool(self.self_imitation or self.auxiliary)

    @property
    def data_parallel(self) -> bool:
        return not self.replays

    def check_source(self, kind: SourceKind) -> None:
        if self.replays and kind in ("remote games", "multi-agent games"):
            raise ValueError(f'"agent.self_imitation" and "agent.auxiliary" cannot learn from {kind}')

    def build_network(self, preprocessor: Preprocessor) -> Network:
        if self.shared_trunk and preprocessor.critic_only:
            raise BadInput('"agent.shared_trunk" would show the critic-only members to the policy; set it to false')
        trunk = Trunk(preprocessor)
        return Network(
            trunk,
            self.build_head(trunk.size, preprocessor),
            self.build_critics(trunk.size, preprocessor),
            critic_trunk=None if self.shared_trunk else Trunk(preprocessor, state_prefix="critic_", critic=True),
        )

    def build_critics(self, size: int, preprocessor: Preprocessor) -> dict[str, nn.Module]:
        return {"value": ValueHead(size, preprocessor.settings.layers)}
