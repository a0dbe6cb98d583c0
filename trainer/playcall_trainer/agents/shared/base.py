"""What the training loop asks of every algorithm."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

import torch
from pydantic import BaseModel, model_validator
from torch import Tensor, nn

from playcall_trainer.agents.shared.compiled.step import GradientStep
from playcall_trainer.agents.shared.optimiser import Optimiser, OptimiserSettings
from playcall_trainer.experience.rewards import RewardSettings
from playcall_trainer.experience.source import ExperienceSource, Explorer
from playcall_trainer.networks.layers import Activation
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Fraction, Settings
from playcall_trainer.stateful import Stateful

SourceKind = Literal["games", "remote games", "multi-agent games", "recordings"]
ANY_GAMES: set[SourceKind] = {"games", "remote games", "multi-agent games"}
Defaults = dict[str, Any]
"""Keys of a recipe's `agent` section, with their values as a recipe would state them."""


class AgentSettings(Settings, ABC):
    """An algorithm's recipe keys, its defaults and its abilities. A run makes these calls, in order:

    settings.check_source(kind)            # refuse experience that it cannot learn from
    settings.check(network)                # refuse a network that it cannot train
    settings.build_network(preprocessor)   # the network that acts and is exported
    settings.build(source)                 # the Algorithm that trains it
    """

    kind: str
    discount: Fraction = 0.99
    learning_rate: Schedule = constant(3e-4)
    optimiser: OptimiserSettings = OptimiserSettings()
    rewards: RewardSettings = RewardSettings()

    defaults: ClassVar[Defaults] = {}
    """A recipe's keys are merged into these, and both take precedence over the defaults of the fields."""
    image_defaults: ClassVar[Defaults] = {}
    """These replace `defaults`, key by key, when the observation holds an image."""
    default_activation: ClassVar[Activation] = "tanh"
    """For observations that hold no image."""
    learns_from: ClassVar[set[SourceKind]] = {"games"}
    """In remote and multi-agent games, a column of a rollout may belong to another agent in the next round."""
    can_imitate: ClassVar[bool] = True
    """Whether its policy learns through `optimiser.minimise`, which is where the imitation loss is added."""
    only_imitates: ClassVar[bool] = False
    """Whether it can play any game with no loss but the imitation loss, and so needs a teacher there."""
    can_be_curious: ClassVar[bool] = False
    """Whether it builds an `OnPolicyAlgorithm` that adds curiosity to its advantages."""
    takes_critic_only: ClassVar[bool] = False
    """Whether its game may have observations for the critic alone."""
    needs_cpu: ClassVar[bool] = False
    makes_its_own_games: ClassVar[bool] = False
    starts_processes: ClassVar[bool] = False

    @classmethod
    def defaults_for(cls, *, images: bool) -> Defaults:
        """A subclass that declares a field again keeps its own default for it, over those that it inherits."""
        chosen: Defaults = {}
        for table in ("defaults", "image_defaults") if images else ("defaults",):
            heirs = takewhile(lambda each: table not in vars(each), cls.__mro__)  # noqa: B023
            declared = {key for each in heirs for key in inspect.get_annotations(each)}
            chosen |= {key: value for key, value in getattr(cls, table).items() if key not in declared}
        return chosen

    @model_validator(mode="after")
    def _numbers_fit_float32(self) -> Self:
        for key, value in _numbers(self):
            if abs(value) > torch.finfo(torch.float32).max:
                raise ValueError(f'"{key}" is {value:g}, which is too large for float32')
        return self

    @classmethod
    def built_in_kind(cls) -> str:
        """The `kind` of the built-in algorithm that this class is or extends, or "" if there is none."""
        kind = cls.model_fields["kind"]
        return "" if kind.is_required() else str(kind.default)

    @property
    def data_parallel(self) -> bool:
        """Whether it can run under torchrun, where every process must take the same gradient steps."""
        return False

    def check_source(self, kind: SourceKind) -> None:
        """Raises ValueError if these settings rule out a source that is in `learns_from`."""

    def check(self, network: NetworkSettings) -> None:
        """Raises ValueError for a network that this algorithm cannot train."""

    @abstractmethod
    def build_network(self, preprocessor: Preprocessor) -> Network:
        """The part that acts and is exported. Raises BadInput for a game that the algorithm cannot play."""

    @abstractmethod
    def build(self, source: ExperienceSource) -> "Algorithm[Any, Any]": ...


def _numbers(settings: BaseModel, prefix: str = "") -> Iterator[tuple[str, float]]:
    for name, value in settings:
        if isinstance(value, BaseModel):
            yield from _numbers(value, f"{prefix}{name}.")
        elif isinstance(value, float):
            yield prefix + name, value


SettingsT = TypeVar("SettingsT", bound=AgentSettings)
ExperienceT = TypeVar("ExperienceT")


class Algorithm(Stateful, ABC, Generic[SettingsT, ExperienceT]):
    """Trains a policy on a source's experience. Until the run is out of steps, each round is:

    experience = algorithm.collect()         # play, or read recordings
    scalars = algorithm.update(experience)   # learn, and return what to log
    """

    gradient_step: GradientStep[..., Any] | None = None
    """The part of `update` that a run may compile. An algorithm that has none always runs eagerly."""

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
    def update(self, experience: ExperienceT) -> Mapping[str, Tensor | float]:
        """Learns from it, and returns the scalars to log. Tensors spare a GPU a wait for each one."""

    @property
    def takes_single_steps(self) -> bool:
        """Whether it collects through the source's `step`, whose whole predictions only torch can give."""
        return False

    def make_optimiser(self, parameters: Iterable[nn.Parameter], learning_rate: Schedule | None = None) -> Optimiser:
        return Optimiser(parameters, self.settings.optimiser, learning_rate or self.settings.learning_rate, self.clock)

    def restart(self) -> None:
        """Abandons the episodes in progress."""
        self.source.restart()

    def close(self) -> None:
        """Stops anything that the algorithm started."""

    def saved_names(self) -> Iterable[str]:
        """Every attribute that has a `state_dict`, so that a subclass cannot leave one out of its checkpoints."""
        own = vars(self).keys() - {"source", "policy"}
        return sorted(name for name in own if hasattr(getattr(self, name), "state_dict"))
