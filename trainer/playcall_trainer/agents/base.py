"""What the training loop asks of every algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, Generic, Literal, TypeVar

from torch import nn

from playcall_trainer.agents.optimiser import Optimiser, OptimiserSettings
from playcall_trainer.experience.actor import Actor
from playcall_trainer.experience.rewards import RewardSettings
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.senses import Senses
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Fraction, Settings
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors

Source = Literal["games", "recordings"]


class AgentSettings(Settings, ABC):
    kind: str
    discount: Fraction = 0.99
    learning_rate: Schedule = constant(3e-4)
    optimiser: OptimiserSettings = OptimiserSettings()
    rewards: RewardSettings = RewardSettings()
    learns_from: ClassVar[set[Source]] = {"games"}
    needs_cpu: ClassVar[bool] = False

    @property
    def data_parallel(self) -> bool:
        """Whether processes under torchrun can share the work: each must take the same steps in every round."""
        return False

    def check(self, network: NetworkSettings) -> None:
        """Raises ValueError for a network that makes no sense with this algorithm."""

    @abstractmethod
    def build_network(self, senses: Senses) -> Network:
        """The part that acts and is exported. Raises BadInput for a game that the algorithm cannot play."""

    @abstractmethod
    def build(self, actor: Actor) -> "Agent[Any, Any]": ...


Own = TypeVar("Own", bound=AgentSettings)
Experience = TypeVar("Experience")


class Agent(Stateful, ABC, Generic[Own, Experience]):
    """The loop calls `update(collect())` until the clock runs out."""

    def __init__(self, settings: Own, actor: Actor) -> None:
        self.settings = settings
        self.actor = actor
        self.policy = actor.policy
        self.clock = actor.clock
        self.optimiser = self.optimiser_of(self.policy.parameters())

    @abstractmethod
    def collect(self) -> Experience:
        """Plays for one round."""

    @abstractmethod
    def update(self, experience: Experience) -> Tensors:
        """Learns, and returns the scalars worth plotting."""

    def optimiser_of(self, parameters: Iterable[nn.Parameter], learning_rate: Schedule | None = None) -> Optimiser:
        return Optimiser(parameters, self.settings.optimiser, learning_rate or self.settings.learning_rate, self.clock)

    def restart(self) -> None:
        """Abandons the episodes under way."""
        self.actor.restart()

    def close(self) -> None:
        """Ends anything that the agent started."""

    def saved_names(self) -> Iterable[str]:
        """Every attribute of its own that has a `state_dict`, so that no agent can forget one."""
        own = vars(self).keys() - {"actor", "policy"}
        return sorted(name for name in own if hasattr(getattr(self, name), "state_dict"))
