"""A recipe: everything that decides a training run."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, NonNegativeInt, PositiveInt, field_validator, model_validator

from playcall.formats.spec import GameSpec, Space
from playcall_trainer.agents import AnyAgent
from playcall_trainer.agents.ppo import PpoSettings
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.networks.precision import Precision
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.runs.stated_spaces import StatedSpaces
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


class EpisodeSettings(Settings):
    """Recorded play to learn from. Any game is then only evaluated on, unless `beside_game` is set."""

    path: str
    """An .npz file, or a folder of them."""
    copies: PositiveInt = 16
    """How many are played back in parallel."""
    follow: bool = False
    """Keep reading new files, newest first."""
    beside_game: bool = False

    @classmethod
    def expand(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given


class EvaluationSettings(Settings):
    """Plays separate games during training. The weights that score best are the ones exported."""

    every: PositiveInt | None = None
    """In steps. The default is a tenth of the run. The last weights are always evaluated."""
    delay: NonNegativeInt = 0
    episodes: NonNegativeInt = 16
    """Zero turns evaluation off, and the last weights are exported."""
    max_steps: PositiveInt | None = None
    """Per episode. The default is the game's own limit, or 10,000 if it has none."""
    stop_at: float | None = None
    """End the run once the mean return is this high."""
    stop_below: float | None = None
    """Abandon the run if the mean return is lower than this."""
    game_options: dict[str, JsonValue] = {}
    """These override the game's own options. The policy file names the game as it was evaluated."""


class CheckpointSettings(Settings):
    every: PositiveInt | None = None
    """In steps. The default is a tenth of the run."""
    keep: PositiveInt = 3
    """How many of the latest are kept, beside the best."""


class SweepRange(Settings):
    """A range of integers if both ends are integers, and otherwise of floats."""

    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low > self.high or (self.log and self.low <= 0):
            raise ValueError("low must not be above high, and on a log scale must be above zero")
        return self


class SweepSettings(Settings):
    """Only `trainer sweep` reads this."""

    trials: PositiveInt = 20
    space: dict[str, SweepRange | Annotated[tuple[JsonValue, ...], Field(min_length=1)]] = {}
    """From a dotted key of the recipe to a range or a list of choices."""


class Recipe(Settings):
    format_version: Annotated[Literal[1], BeforeValidator(lambda given: 1 if given == "1" else given)] = 1
    description: Annotated[str, BeforeValidator(lambda given: "" if given is None else str(given))] = ""
    game: GameSettings | None = None
    episodes: EpisodeSettings | None = None
    spaces: StatedSpaces | None = None
    steps: PositiveInt = 200_000
    """The maximum, counted over all copies of the game. A run takes at least one round."""
    seed: NonNegativeInt = 0
    sample: bool = False
    """Whether the policy is meant to be played by sampling, rather than greedily."""
    start_from: str | None = None
    """A run's folder or a checkpoint, whose policy's weights and normalisers this run begins with."""
    precision: Precision = "float32"
    """The precision of the encoders' arithmetic during training."""
    network: NetworkSettings = NetworkSettings()
    agent: AnyAgent = PpoSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    checkpoints: CheckpointSettings = CheckpointSettings()
    sweep: SweepSettings = SweepSettings()

    @property
    def evaluation_game(self) -> GameSpec | None:
        return GameSpec(self.game.id, self.game.options | self.evaluation.game_options) if self.game else None

    @property
    def evaluates(self) -> bool:
        return bool(self.game and self.evaluation.episodes)

    @field_validator("agent", mode="before")
    @classmethod
    def _ppo_unless_named(cls, given: Any) -> Any:
        given = {"kind": given} if isinstance(given, str) else given
        return {"kind": "ppo"} | given if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _parts_suit_each_other(self) -> Self:
        agent, episodes = self.agent, self.episodes
        plays = episodes is None or episodes.beside_game
        if plays and self.game is None:
            raise ValueError('"game" is missing')
        if self.game and self.spaces:
            raise ValueError('"spaces" stands in for "game"; give one of them')
        if episodes and "recordings" not in agent.learns_from:
            raise ValueError(f'{agent.kind} learns only from its own play; for "episodes" use bc, dqn, ddpg or sac')
        if plays and "games" not in agent.learns_from:
            raise ValueError(f'{agent.kind} learns only from recorded "episodes"; pass --from')
        agent.check(self.network)
        return self

    def build_policy(self, observations: tuple[Space, ...], actions: tuple[Space, ...]) -> TorchPolicy:
        preprocessor = Preprocessor(self.network, observations, actions)
        return TorchPolicy(preprocessor, self.agent.build_network(preprocessor))
