"""A listening trainer whose games also play its past selves, which rate it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from playcall_trainer.console import warn
from playcall_trainer.experience.actors.opponent import MatchObserver, OpponentModel, opponent_of
from playcall_trainer.experience.actors.pool import Pool, SelfPlaySettings
from playcall_trainer.experience.actors.remote import RemoteSource
from playcall_trainer.experience.actors.remote_games import Served
from playcall_trainer.experience.source import Explorer
from playcall_trainer.objectives.ratings import performance_rating


class RemoteSelfPlaySource(RemoteSource):
    def __init__(self, *arguments: Any, self_play: SelfPlaySettings, rated: bool) -> None:
        """The `arguments` are those of a RemoteSource.

        One of several policies is not `rated`, since nothing says which of them its past selves were playing.
        """
        self._self_play, self._rated = self_play, rated
        self._matches_rated = 0
        super().__init__(*arguments)

    def evaluate(self, episodes: int, seed: int, sample: bool, play: Callable[[], list[float]]) -> float | None:
        """The Elo rating that the matches since the last evaluation give, or the latest `episodes` if that is more.

        The run's first weights have the rating 0. The present ones then join the pool.
        """
        self._returns_to_score.clear()
        with self._lock:
            matches = self._matches.matches
            counted = matches[min(self._matches_rated, max(len(matches) - episodes, 0)) :]
            self._matches.matches = matches[-episodes:]
            self._matches_rated = len(self._matches.matches)
        if counted and self._rated:
            rating = performance_rating(*np.array(counted).T)
        else:
            rating = self._pool.members[-1].rating if self._pool.members else 0.0
        self._pool.add(self._pool.frozen(self.policy), rating)
        return rating if self._rated and len(counted) >= episodes else None

    def export_acting(self, explore: Explorer) -> str | None:
        reason = super().export_acting(explore)
        self._pool.share_export()
        return reason

    def finish(self) -> None:
        super().finish()
        if self.steps_played and not self._matches.matches:
            warn(
                f'no past self finished an episode, so "self_play" had no effect; let one side of the game ask for '
                f'"{opponent_of(self._played_as)}", and finish its agents with their own rewards'
            )

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"pool": self._pool.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._pool.load_state_dict(state["pool"])

    def _served(self) -> Served:
        name, gate, settings = opponent_of(self._played_as), self._games.gate, self._self_play
        self._pool = Pool(self.actor, settings.pool)
        self._matches = MatchObserver(self._pool, gate)
        self._opponent = OpponentModel(
            name, self._model.spec, self.actor, gate, self._pool, settings.latest_share, self._seed
        )
        return {**super()._served(), name: (self._opponent, self._matches)}

    def _begin_round(self, explore: Explorer, steps: int) -> None:
        if not self._pool.members:
            self._pool.add(self._pool.frozen(self.policy), 0.0)
        self._opponent.choose_past_self()
        super()._begin_round(explore, steps)
