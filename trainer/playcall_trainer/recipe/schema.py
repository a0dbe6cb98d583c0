"""A recipe: everything that decides a training run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from playcall.formats.spec import CALLABLE_GAME, GameSpec, Space, WrapperSpec
from playcall.games import is_atari, is_godot, is_multi_agent
from playcall.games.adapters.building import RESET_OPTIONS
from playcall.games.adapters.user_code import ENVPOOL
from playcall_trainer.agents import BUILT_IN, AnyAgent
from playcall_trainer.agents.ppo import PpoSettings
from playcall_trainer.agents.shared.base import SourceKind
from playcall_trainer.agents.shared.curiosity import CuriositySettings
from playcall_trainer.agents.shared.imitation.settings import ImitationSettings
from playcall_trainer.experience.actors.remote import RemoteSettings
from playcall_trainer.experience.actors.self_play import SelfPlaySettings
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.networks.precision import Precision
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.networks.weight_limit import WeightLimit
from playcall_trainer.recipe.stated_spaces import StatedSpaces
from playcall_trainer.settings import MAX_PROCESSES, Copies, Settings

FORMAT_VERSION = 3
Document = dict[str, Any]
"""A recipe as plain data, which may leave keys out."""

_factory: ContextVar[Callable[..., Any] | None] = ContextVar("factory", default=None)


@contextmanager
def game_factory(factory: Callable[..., Any] | None) -> Iterator[None]:
    """Within this, `factory` makes the game of a recipe whose id is CALLABLE_GAME. A recipe itself is only data."""
    token = _factory.set(factory)
    try:
        yield
    finally:
        _factory.reset(token)


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


PolicyName = Annotated[str, Field(pattern=r"^\w[\w-]*$")]


class WrapperSettings(Settings):
    id: str
    """A Gymnasium wrapper, as `module:Class`."""
    options: dict[str, JsonValue] = {}
    training_only: bool = False
    """Leave it out of evaluation and of the policy file's game, as for a wrapper that shapes rewards."""

    @classmethod
    def expand(cls, given: Any) -> Any:
        return {"id": given} if isinstance(given, str) else given


class GameSettings(Settings):
    id: str
    """A Gymnasium id, or `module:id` to import the module that registers it, `pettingzoo:MODULE` or `godot:PATH`."""
    options: dict[str, JsonValue] = {}
    wrappers: tuple[WrapperSettings, ...] = Field(default=(), max_length=64)
    """Innermost first."""
    copies: Copies = 8
    """How many are played in parallel."""
    processes: int = Field(default=1, gt=0, le=MAX_PROCESSES)
    """With more than one, the copies are shared among that many worker processes."""
    timeout: float = Field(default=120.0, gt=0, le=1e6)
    """Seconds that a worker or a Godot game may take over one step, reset or start before it counts as hung."""
    policies: dict[PolicyName, Annotated[tuple[str, ...], BeforeValidator(_as_list), Field(min_length=1)]] = {}
    """For a multi-agent game: the agents of each policy. By default, agents with the same spaces share one."""
    critic_only: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    """The members of the observation that only the critic reads."""
    policy: str | None = None
    """Which of several policies this run trains. The trainer sets it."""

    @classmethod
    def expand(cls, given: Any) -> Any:
        return {"id": given} if isinstance(given, str) else given

    @property
    def spec(self) -> GameSpec:
        """A run on price files stores "validation_split". One that lacks it was begun with no validation period."""
        given = self.spec_as_given
        return replace(given, options=_without_unstated_validation(self.id, given.options))

    @property
    def spec_as_given(self) -> GameSpec:
        wrappers = tuple(WrapperSpec(wrapper.id, wrapper.options) for wrapper in self.wrappers)
        options = {"timeout": self.timeout} | self.options if is_godot(self.id) else self.options
        return GameSpec(self.id, options, wrappers, _factory.get() if self.id == CALLABLE_GAME else None)


class RemotePolicy(Settings):
    """One of a remote game's several roles."""

    spaces: StatedSpaces

    @classmethod
    def expand(cls, given: Any) -> Any:
        return {"spaces": given} if isinstance(given, dict) and "observations" in given else given


class EpisodeSettings(Settings):
    """Recorded play to learn from. Any game is then only evaluated on, unless `beside_game` is set."""

    path: str
    """An .npz file, a folder of them, or minari:ID."""
    copies: Copies = 16
    """How many are played back in parallel."""
    follow: bool = False
    """Keep reading new files, newest first."""
    beside_game: bool = False
    _policy: str | None = None

    @property
    def policy(self) -> str | None:
        """Whose recordings to take from a server's folder. It comes from --publish, so it is not a key."""
        return self._policy

    def take_only(self, policy: str) -> None:
        self._policy = policy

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


class CurriculumLevel(Settings):
    parameters: dict[str, float | int]
    """What the game is told."""
    until: dict[str, float] = {}
    """The means that end the level once all are reached: of "return", or of any of the game's statistics."""
    episodes: int = Field(default=100, gt=0, le=100_000)
    """How many of the level's latest episodes those means are taken over."""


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
    format_version: int = FORMAT_VERSION
    """`migrations.py` brings an earlier version up to this one before the recipe is validated."""
    description: Annotated[str, BeforeValidator(lambda given: "" if given is None else str(given))] = ""
    game: GameSettings | None = None
    episodes: EpisodeSettings | None = None
    spaces: StatedSpaces | None = None
    policies: dict[PolicyName, RemotePolicy] = Field(default={}, max_length=64)
    """In place of `spaces`, for a remote game with several roles. Games ask for each policy by its name."""
    remote: RemoteSettings = RemoteSettings()
    steps: PositiveInt = 200_000
    """The maximum, counted over all copies of the game. A run takes at least one round."""
    seed: NonNegativeInt = 0
    sample: bool = False
    """Whether the policy is meant to be played by sampling, rather than greedily."""
    start_from: str | None = None
    """A run's folder or a checkpoint, whose policy's weights and normalisers this run begins with."""
    precision: Precision = "float32"
    """The precision of the encoders' arithmetic during training."""
    compile: Literal["auto", True, False] = "auto"
    """Whether to replace torch's eager calls with compiled ones. `auto` does so where that is faster overall."""
    network: NetworkSettings = NetworkSettings()
    agent: AnyAgent = PpoSettings()
    self_play: Annotated[
        SelfPlaySettings | None,
        BeforeValidator(lambda given: {} if given is True else None if given is False else given),
    ] = None
    imitate: ImitationSettings | None = None
    curiosity: Annotated[CuriositySettings | None, BeforeValidator(lambda given: None if given is False else given)] = (
        None
    )
    curriculum: tuple[CurriculumLevel, ...] = Field(default=(), max_length=1000)
    evaluation: EvaluationSettings = EvaluationSettings()
    checkpoints: CheckpointSettings = CheckpointSettings()
    sweep: SweepSettings = SweepSettings()

    @property
    def evaluation_game(self) -> GameSpec | None:
        """Scores are comparable only on one level of a curriculum, so this is always its last."""
        if not self.game:
            return None
        spec = self.game.spec
        wrappers = tuple(
            each for each, own in zip(spec.wrappers, self.game.wrappers, strict=True) if not own.training_only
        )
        last = {RESET_OPTIONS: dict(self.curriculum[-1].parameters)} if self.curriculum else {}
        return replace(spec, options=spec.options | last | self.evaluation.game_options, wrappers=wrappers)

    @property
    def custom_classes(self) -> dict[str, str]:
        """Each `module:Class` of the network and the agent, with its key."""
        network = self.network
        parts = {
            "network.encoder": [network.encoder] if network.encoder else [],
            "network.encoders": network.encoders.values(),
            "network.memory": chain(*network.memory),
            "agent": [self.agent],
        }
        return {part.kind: key for key, each in parts.items() for part in each if ":" in part.kind}

    @property
    def imports(self) -> list[str]:
        """The custom classes, and the environment's wrappers."""
        return [*self.custom_classes, *(wrapper.id for wrapper in (self.game.wrappers if self.game else ()))]

    @property
    def listens(self) -> bool:
        """Whether its games are remote ones, which connect to the trainer."""
        return bool(self.stated_spaces and not self.episodes)

    @property
    def stated_spaces(self) -> StatedSpaces | None:
        """Of several policies, the first stands for all where defaults are chosen."""
        return next((policy.spaces for policy in self.policies.values()), self.spaces)

    @property
    def multi_agent(self) -> bool:
        game = self.game
        return bool(game and (is_multi_agent(game.id) or (is_godot(game.id) and game.policies)))

    @property
    def evaluates(self) -> bool:
        """A listening run scores its games' own episodes, but a clone of their demonstrations plays none of those."""
        plays = not self.agent.only_imitates or bool(self.imitate and self.imitate.names_a_policy)
        return bool((self.game or (self.listens and plays)) and self.evaluation.episodes)

    @field_validator("agent", mode="before")
    @classmethod
    def _ppo_unless_named(cls, given: Any) -> Any:
        given = {"kind": given} if isinstance(given, str) else given
        return {"kind": "ppo"} | given if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _parts_suit_each_other(self) -> Self:
        agent, episodes = self.agent, self.episodes
        plays = episodes is None or episodes.beside_game
        if self.policies and (self.game or self.spaces or episodes):
            raise ValueError(
                '"policies" gives each role of a remote game its own spaces, so it takes no "game", "spaces" or '
                '"episodes"; a PettingZoo game has "game.policies"'
            )
        if plays and not (self.game or self.listens):
            raise ValueError('"game" is missing')
        if self.game and self.spaces:
            raise ValueError('"spaces" stands in for "game"; give one of them')
        if episodes:
            self._require_source("recordings")
        if plays and agent.learns_from == {"recordings"} and not agent.only_imitates:
            raise ValueError(f'{agent.kind} learns only from recorded "episodes"; pass --from')
        if self.game and self.game.processes > 1 and agent.makes_its_own_games:
            raise ValueError(f'{agent.kind} makes its own games, so it takes no "game.processes"')
        if plays and not agent.only_imitates:
            self._require_source(
                "remote games" if self.listens else "multi-agent games" if self.multi_agent else "games"
            )
        agent.check(self.network)
        return self

    @model_validator(mode="after")
    def _suits_its_number_of_agents(self) -> Self:
        if self.game and self.multi_agent:
            if self.episodes or (self.game.processes > 1 and not is_godot(self.game.id)):
                raise ValueError('a multi-agent game takes neither "episodes" nor "game.processes"')
        elif (self.self_play and not self.listens) or (self.game and self.game.policies):
            raise ValueError('"self_play" and "game.policies" need a multi-agent game, pettingzoo:MODULE')
        if self.self_play and self.self_play.team and self.listens:
            raise ValueError('a remote game chooses its own teams, so it takes no "self_play.team"')
        if self.self_play and not self.evaluation.episodes:
            raise ValueError('"self_play" rates each policy that joins its pool, so it needs "evaluation.episodes"')
        return self

    @model_validator(mode="after")
    def _can_imitate_and_be_curious(self) -> Self:
        agent, imitate = self.agent, self.imitate
        if imitate and not agent.can_imitate:
            raise ValueError(f'{agent.kind} takes no "imitate"; use ppo, a2c, dqn or sac')
        if imitate and not (imitate.path or self.listens):
            raise ValueError('"imitate.from" is missing; it names recordings or a policy file')
        taught = not self.episodes.beside_game if self.episodes else bool(imitate and imitate.names_a_policy)
        if agent.only_imitates and self.game and not taught:
            raise ValueError(
                f'{agent.kind} learns only from recorded "episodes" or from a policy file; pass --from, '
                'or name a policy file in "imitate.from"'
            )
        if self.curiosity and not agent.can_be_curious:
            raise ValueError(f'{agent.kind} takes no "curiosity"; use ppo or a2c')
        return self

    @model_validator(mode="after")
    def _can_follow_its_curriculum(self) -> Self:
        if not self.curriculum:
            return self
        for number, level in enumerate(self.curriculum[:-1]):
            if not level.until:
                raise ValueError(f'"curriculum.{number}.until" is missing, so the next level would never begin')
        if self.curriculum[-1].until:
            last = len(self.curriculum) - 1
            raise ValueError(f'"curriculum.{last}.until" has no level to lead to; "evaluation.stop_at" ends a run')
        if self.episodes and not self.episodes.beside_game:
            raise ValueError('recorded "episodes" cannot follow a "curriculum"')
        if self.agent.makes_its_own_games:
            raise ValueError(f'{self.agent.kind} makes its own games, so it takes no "curriculum"')
        if self.game and (is_atari(self.game.id) or is_godot(self.game.id) or self.game.id.startswith(ENVPOOL)):
            raise ValueError(f'{self.game.id} takes no options when it resets, so it cannot follow a "curriculum"')
        if self.game and RESET_OPTIONS in self.game.options:
            raise ValueError(f'a "curriculum" replaces "game.options.{RESET_OPTIONS}"; put those in its "parameters"')
        return self

    def _require_source(self, source: SourceKind) -> None:
        if source not in self.agent.learns_from:
            *others, last = (each.built_in_kind() for each in BUILT_IN if source in each.learns_from)
            own = f', or add "{source}" to its learns_from' if ":" in self.agent.kind else ""
            raise ValueError(f"{self.agent.kind} cannot learn from {source}; use {', '.join(others)} or {last}{own}")
        self.agent.check_source(source)

    def follow_recordings_of(self, policy: str) -> None:
        """A run that knows its spaces publishes first, and can wait for recordings. Any other needs some already."""
        episodes = self.episodes
        if episodes and episodes.follow and (self.game or self.spaces or Path(episodes.path, policy).is_dir()):
            episodes.take_only(policy)

    def build_policy(self, observations: tuple[Space, ...], actions: tuple[Space, ...]) -> TorchPolicy:
        preprocessor = Preprocessor(self.network, observations, actions)
        with WeightLimit():
            return TorchPolicy(preprocessor, self.agent.build_network(preprocessor))


def _without_unstated_validation(game: str, options: Document) -> Document:
    if "playcall/Trading" in game and options.get("prices", "periodic") != "periodic":
        return {"validation_split": False} | options
    return with_member_options(game, options, lambda _, member, own: _without_unstated_validation(member, own))


def with_member_options(game: str, options: Document, change: Callable[[str, str, Document], Document]) -> Document:
    """A composite's options, with `change(name, id, options)` as those of each member that has any.

    The options of any other game are returned as they are.
    """
    if "playcall/Composite" not in game or not isinstance(options.get("games"), dict):
        return options
    members = dict(options["games"])
    for name, member in members.items():
        match member:
            case {"id": str(member_id), "options": dict(own)}:
                members[name] = member | {"options": change(name, member_id, own)}
    return options | {"games": members}
