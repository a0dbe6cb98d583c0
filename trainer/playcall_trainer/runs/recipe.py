"""A recipe: everything that decides a training run."""

from typing import Any, Literal, Self

from pydantic import JsonValue, NonNegativeInt, PositiveInt, model_validator

from playcall.formats.spec import GameSpec, Space
from playcall_trainer.agents import AnyAgent
from playcall_trainer.agents.ppo import PpoSettings
from playcall_trainer.networks.policy import Policy
from playcall_trainer.networks.senses import Senses
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.settings import Settings


class GameSettings(Settings):
    id: str
    """A Gymnasium id, or `module:id` to import the module that registers it."""
    options: dict[str, JsonValue] = {}
    copies: PositiveInt = 8
    """How many are played in parallel."""

    @classmethod
    def expand(cls, given: Any) -> Any:
        return {"id": given} if isinstance(given, str) else given

    @property
    def spec(self) -> GameSpec:
        return GameSpec(self.id, self.options)


class EvaluationSettings(Settings):
    """Plays separate games during training. The weights that score best are the ones exported."""

    every: PositiveInt | None = None
    """In steps. The default is a tenth of the run. The last weights are always evaluated."""
    delay: NonNegativeInt = 0
    episodes: NonNegativeInt = 16
    """Zero turns evaluation off, and the last weights are exported."""
    stop_at: float | None = None
    """End the run once the mean return is this high."""


class Recipe(Settings):
    format_version: Literal[1] = 1
    description: str = ""
    game: GameSettings
    steps: PositiveInt = 200_000
    """The most to take, counted over all copies of the game. A run takes at least one round."""
    seed: NonNegativeInt = 0
    sample: bool = False
    """Whether the policy is meant to be played by sampling, rather than by its best action."""
    network: NetworkSettings = NetworkSettings()
    agent: AnyAgent = PpoSettings()
    evaluation: EvaluationSettings = EvaluationSettings()

    @model_validator(mode="after")
    def _agent_suits_network(self) -> Self:
        self.agent.check(self.network)
        return self

    def build_policy(self, observations: tuple[Space, ...], actions: tuple[Space, ...]) -> Policy:
        senses = Senses(self.network, observations, actions)
        return Policy(senses, self.agent.build_network(senses))
