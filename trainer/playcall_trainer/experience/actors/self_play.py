"""One policy learns a game of two teams by playing itself, and a pool of its past selves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from playcall.games.adapters.multi_agent import AgentId
from playcall.games.multi_agent import AgentPlayer, RandomPlayer
from playcall_trainer.experience.actors.multi_agent import MultiAgentSource, SharedGames
from playcall_trainer.experience.actors.players import ActorPlayer
from playcall_trainer.experience.actors.pool import Pool
from playcall_trainer.experience.actors.pool import SelfPlaySettings as SelfPlaySettings
from playcall_trainer.experience.actors.sequence_source import SequenceSettings
from playcall_trainer.experience.source import Explorer
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.objectives.ratings import performance_rating
from playcall_trainer.schedules import Clock


class SelfPlaySource(MultiAgentSource):
    def __init__(
        self,
        games: SharedGames,
        teams: tuple[list[AgentId], list[AgentId]],
        policy: TorchPolicy,
        clock: Clock,
        seed: int,
        settings: SequenceSettings,
        self_play: SelfPlaySettings,
    ) -> None:
        super().__init__(games, [*teams[0], *teams[1]], policy, clock, seed, settings)
        self._teams, self._self_play = teams, self_play
        self._pool = Pool(self.actor, self_play.pool)
        self._opponent: AgentPlayer | None = None

    def lineup(self) -> dict[AgentId, AgentPlayer]:
        lineup = super().lineup()
        if self._opponent and self.random.random() >= self._self_play.latest_share:
            lineup |= dict.fromkeys(self._teams[self.random.integers(2)], self._opponent)
        return lineup

    def evaluate(self, episodes: int, seed: int, sample: bool, play: Callable[[], list[float]]) -> float:
        """The policy's Elo rating against the pool and a random player, whose rating is 0. It then joins the pool.

        Everyone samples, since two greedy players would repeat one game.
        """
        random = RandomPlayer(self.policy.preprocessor.actions.spaces, np.random.default_rng(seed))
        past = [(ActorPlayer(each.actor), each.rating) for each in reversed(self._pool.members)]
        opponents: list[tuple[AgentPlayer, float]] = [*past, (random, 0.0)]
        player = ActorPlayer(actor := self._pool.frozen(self.policy))
        games = [(*opponents[number // 2 % len(opponents)], number % 2) for number in range(episodes)]
        lineups = [
            dict.fromkeys(self._teams[seat], player) | dict.fromkeys(self._teams[1 - seat], opponent)
            for opponent, _, seat in games
        ]
        scores = [
            episode.outcome(self._teams[seat], self._teams[1 - seat])
            for episode, (_, _, seat) in zip(self._play(lineups, seed + self.clock.steps), games, strict=True)
        ]
        rating = performance_rating(np.array([rating for _, rating, _ in games]), np.array(scores))
        self._pool.add(actor, rating)
        return rating

    def export_acting(self, explore: Explorer) -> str | None:
        reason = super().export_acting(explore)
        self._pool.share_export()
        return reason

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"pool": self._pool.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._pool.load_state_dict(state["pool"])

    def _after_taking(self) -> None:
        """One past policy meets all of a round's new episodes, so that its steps make one batch."""
        if members := self._pool.members:
            self._opponent = ActorPlayer(members[self.random.integers(len(members))].actor)
