"""The interface between collecting experience and learning from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.formats.recordings import Recording
from playcall.formats.spec import GameSpec
from playcall_trainer.experience.acting import Explorer as Explorer
from playcall_trainer.experience.outcomes import Outcome, Parameters, numbers_in
from playcall_trainer.experience.rewards import RewardShaper
from playcall_trainer.experience.trajectory import Rollout, Segment, Trajectory, Transition
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock
from playcall_trainer.stateful import Stateful


def draw_seed(random: np.random.Generator) -> int:
    """A game seed for training or for choosing a checkpoint. Seeds below 2 ** 24 are held out for scoring."""
    return int(random.integers(2**24, 2**30))


class CollectionInterrupted(Exception):
    """A signal came while a source was waiting for games, so the round was abandoned."""


class ExperienceSource(Stateful, ABC):
    """Runs a policy and yields experience, `count` games wide. An algorithm never asks which kind it has."""

    name: str
    """For messages."""
    game: GameSpec | None = None
    """For an algorithm that starts copies of its own. None unless all experience comes from that game."""

    def __init__(self, count: int, policy: TorchPolicy, clock: Clock, reward_shaper: RewardShaper) -> None:
        self.count, self.policy, self.clock = count, policy, clock
        self.reward_shaper = reward_shaper.to(policy.device)
        self.episode_returns: list[float] = []
        """The raw return of each episode that has ended. Whoever logs them empties the list."""
        self.recorded_returns: list[float] = []
        """Likewise, of episodes that the policy did not play."""
        self.outcomes: list[Outcome] = []
        """Of the episodes that have ended in this round. The training loop empties the list."""
        self.parameters: Parameters = {}
        """The curriculum's, for the episodes that begin from now on."""
        self.on_played: Callable[[Trajectory, Sequence[int], Array], None] | None = None
        """Is given all new steps [T, B], a number for each column, and the rewards [T, B] before any shaping.

        A column continues the last one that had its number, which may be an earlier column of the same steps.
        """
        self.about: dict[str, str] = {}
        """Entries for the policy file's `about`."""
        self.steps_played = 0
        """By this source. The clock also counts the steps of any asynchronous workers."""
        self.interrupted: Callable[[], int] = lambda: 0
        """A source that may wait for ever asks this whether to give up."""

    @abstractmethod
    def step(self, explore: Explorer) -> Transition:
        """The next step of every game."""

    @abstractmethod
    def segments(self, explore: Explorer, length: int) -> Iterable[Segment]:
        """The next `length` steps of every game, in order. It is much faster than `step`, but gives no predictions."""

    @abstractmethod
    def rollout(self, explore: Explorer, length: int, on_step: Callable[[Transition], None] | None = None) -> Rollout:
        """The next `length` steps of every game. `on_step` also receives each one, for a replay buffer."""

    @abstractmethod
    def export_acting(self, explore: Explorer) -> str | None:
        """Makes onnxruntime choose this explorer's actions from now on. Returns None, or the reason why it cannot."""

    @abstractmethod
    def restart(self) -> None:
        """Abandons the episodes in progress."""

    @abstractmethod
    def close(self) -> None: ...

    @property
    def ready(self) -> bool:
        """Whether a round could begin with no more play."""
        return False

    @property
    def episodes_in_progress(self) -> int:
        return self.count

    def evaluate(self, episodes: int, seed: int, sample: bool, play: Callable[[], list[float]]) -> float | None:
        """The score by which the best checkpoint is chosen, or None if there is none yet.

        `play` gives the returns of fresh episodes of the recipe's environment. A source whose agents cannot be
        played in that way scores them itself.
        """
        return self.reward_shaper.limiter.score(play())

    def end_episode(self, episode_return: float, stats: Mapping[Any, Any] | None, parameters: Parameters) -> None:
        """A subclass reports each episode, on the learner's thread, with the `parameters` that it began under."""
        self.episode_returns.append(episode_return)
        self.outcomes.append(Outcome(episode_return, numbers_in(stats), parameters))

    def set_parameters(self, parameters: Parameters) -> bool:
        """A subclass passes them on to its games. Returns False if they take effect only after a `restart`."""
        self.parameters = parameters
        return True

    def take_demonstrations(self, *, wait: bool = False) -> list[Recording]:
        """The episodes with demonstrated steps that have come since the last call. Only remote games send any.

        With `wait`, the games play the policy's present weights until there is one, and their other steps are dropped.
        """
        return []

    def finish(self) -> None:
        """The run has ended, and will ask for no more experience."""

    def diagnostics(self) -> dict[str, float]:
        """Scalars to log beside the algorithm's."""
        return {}

    @property
    def data_received(self) -> int:
        """A counter that rises whenever there is experience that has not been yielded before."""
        return self.steps_played

    def resume(self, state: dict[str, Any]) -> bool:
        """Loads a `state_dict`. Returns False if its episodes cannot continue, and so need a `restart`."""
        self.load_state_dict(state)
        return False

    def call(self, method: str, *arguments: Any, **keywords: Any) -> list[Any]:
        """The result of a method of each game."""
        raise BadInput(f'{self.name} has no games to call "{method}" on')

    def playing(self, game: GameSpec) -> AbstractContextManager[None]:
        """Within this, experience comes from another game with the same spaces."""
        raise BadInput(f"{self.name} cannot be switched to {game.id}")
