"""What the training loop asks of every algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, Generic, Literal, TypeVar

from torch import nn

from playcall_trainer.agents.shared.optimiser import Optimiser, OptimiserSettings
from playcall_trainer.experience.rewards import RewardSettings
from playcall_trainer.experience.source import ExperienceSource, Explorer
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Fraction, Settings
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors

SourceKind = Literal["games", "recordings"]


class AgentSettings(Settings, ABC):
    kind: str
    discount: Fraction = 0.99
    learning_rate: Schedule = constant(3e-4)
    optimiser: OptimiserSettings = OptimiserSettings()
    rewards: RewardSettings = RewardSettings()
    learns_from: ClassVar[set[SourceKind]] = {"games"}
    needs_cpu: ClassVar[bool] = False
    makes_its_own_games: ClassVar[bool] = False

    @classmethod
    def built_in_kind(cls) -> str:
        """Of this class, or of the built-in agent that it extends. Empty if it extends none."""
        kind = cls.model_fields["kind"]
        return "" if kind.is_required() else str(kind.default)

    @property
    def data_parallel(self) -> bool:
        """Whether it can run under torchrun, where every process must take the same gradient steps."""
        return False

    def check(self, network: NetworkSettings) -> None:
        """Raises ValueError for a network that this algorithm cannot train."""

    @abstractmethod
    def build_network(self, preprocessor: Preprocessor) -> Network:
        """The part that acts and is exported. Raises BadInput for a game that the algorithm cannot play."""

    @abstractmethod
    def build(self, source: ExperienceSource) -> "Algorithm[Any, Any]": ...


SettingsT = TypeVar("SettingsT", bound=AgentSettings)
ExperienceT = TypeVar("ExperienceT")


class Algorithm(Stateful, ABC, Generic[SettingsT, ExperienceT]):
    """The training loop calls `update(collect())` until the run is out of steps."""

    def __init__(
        self, settings: SettingsT, source: ExperienceSource, extra_parameters: Iterable[nn.Parameter] = ()
    ) -> None:
        """`extra_parameters` are trained together with the policy's, but are not exported."""
        self.settings = settings
        self.source = source
        self.policy = source.policy
        self.clock = source.clock
        self.explore: Explorer = self.policy.sample
        self.optimiser = self.make_optimiser([*self.policy.parameters(), *extra_parameters])

    @abstractmethod
    def collect(self) -> ExperienceT:
        """Asks the source for one round's experience."""

    @abstractmethod
    def update(self, experience: ExperienceT) -> Tensors:
        """Learns from it, and returns the scalars to log."""

    def make_optimiser(self, parameters: Iterable[nn.Parameter], learning_rate: Schedule | None = None) -> Optimiser:
        return Optimiser(parameters, self.settings.optimiser, learning_rate or self.settings.learning_rate, self.clock)

    def restart(self) -> None:
        """Abandons the episodes in progress."""
        self.source.restart()

    def close(self) -> None:
        """Stops anything that the agent started."""

    def saved_names(self) -> Iterable[str]:
        """Every attribute that has a `state_dict`, so that a subclass cannot leave one out of its checkpoints."""
        own = vars(self).keys() - {"source", "policy"}
        return sorted(name for name in own if hasattr(getattr(self, name), "state_dict"))


Agent = Algorithm
"""Its name in the first release."""
