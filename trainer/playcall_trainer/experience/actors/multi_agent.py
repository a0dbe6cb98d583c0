"""Experience from multi-agent games that the trainer runs itself."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games import is_godot
from playcall.games.adapters.multi_agent import AgentId
from playcall.games.multi_agent import (
    AgentPlayer,
    Lineup,
    MultiAgentEpisode,
    MultiAgentGames,
    RespawningGames,
    play_lineups,
)
from playcall_trainer.experience.actors.actor import Actor
from playcall_trainer.experience.actors.players import ActorPlayer
from playcall_trainer.experience.actors.sequence_source import SequenceSettings, SequenceSource
from playcall_trainer.experience.outcomes import Parameters
from playcall_trainer.experience.source import CollectionInterrupted, draw_seed
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock


class SharedGames:
    """The copies of a game, in which each source's policy plays its own agents."""

    def __init__(self, game: GameSpec, copies: int, evaluation_game: GameSpec, max_steps: int | None) -> None:
        """`max_steps` limits an episode of an evaluation."""
        self.game, self.evaluation_game, self.max_steps = game, evaluation_game, max_steps
        self.sources: list[MultiAgentSource] = []
        self.should_pause: Callable[[], bool] = lambda: False
        """Asked before each step. If so, the round that is waiting for steps is abandoned."""
        self._copies = copies
        self._parameters: Parameters = {}
        self._games: MultiAgentGames | None = None

    @property
    def envs(self) -> list[Any]:
        return self._opened().envs

    @property
    def steps_played(self) -> int:
        """By the agents of all policies, since the run began or resumed."""
        return sum(source.queue.added_steps for source in self.sources)

    def step(self) -> None:
        for episode in self._opened().step():
            for source in self.sources:
                own = [agent for agent, player in episode.lineup.items() if player is source.player]
                for agent in filter(episode.returns.__contains__, own):
                    source.end_episode(episode.returns[agent], episode.infos.get(agent), episode.reset_options or {})
                source.player.forget(episode.finished_keys.values())

    def set_parameters(self, parameters: Parameters) -> None:
        self._parameters = parameters
        if self._games:
            self._games.reset_options = dict(parameters)

    def close(self) -> None:
        if self._games:
            self._games.close()
            self._games = None

    def _opened(self) -> MultiAgentGames:
        """Not before they are needed, so that a resumed run has restored its seeds."""
        if self._games is None:
            seed = draw_seed(self.sources[0].random)
            make = (
                RespawningGames if is_godot(self.game.id) else partial(MultiAgentGames, on_late_reward=_add_late_reward)
            )
            self._games = make(self.game, self._copies, self._lineup, seed)
            if self._parameters:
                self.set_parameters(self._parameters)
        return self._games

    def _lineup(self, episode: int) -> Lineup:
        return {agent: player for source in self.sources for agent, player in source.lineup().items()}


def _add_late_reward(player: AgentPlayer, key: int, reward: float) -> None:
    if isinstance(player, ActorPlayer):
        player.add_late_reward(key, reward)


class MultiAgentSource(SequenceSource):
    saved = (*SequenceSource.saved, "random")

    def __init__(
        self,
        games: SharedGames,
        agents: Sequence[AgentId],
        policy: TorchPolicy,
        clock: Clock,
        seed: int,
        settings: SequenceSettings,
    ) -> None:
        super().__init__(policy, clock, settings)
        self.name, self.random = games.game.id, np.random.default_rng(seed)
        self.player = ActorPlayer(self.actor, self.queue)
        self._games, self._agents = games, agents
        games.sources.append(self)

    def lineup(self) -> dict[AgentId, AgentPlayer]:
        """Who plays this policy's agents in an episode that is about to begin."""
        return dict.fromkeys(self._agents, self.player)

    def evaluate(self, episodes: int, seed: int, sample: bool, play: Callable[[], list[float]]) -> float | None:
        """The mean return of an agent, with this policy playing all of them."""
        lineups = [dict.fromkeys(self._agents, self._current_player(sample))] * episodes
        returns = [episode.mean_return(self._agents) for episode in self._play(lineups, seed)]
        return self.reward_shaper.limiter.score(returns)

    def set_parameters(self, parameters: Parameters) -> bool:
        self._games.set_parameters(parameters)
        return super().set_parameters(parameters)

    def call(self, method: str, *arguments: Any, **keywords: Any) -> list[Any]:
        methods = [getattr(env, method, None) or getattr(env.unwrapped, method, None) for env in self._games.envs]
        if not all(map(callable, methods)):
            raise BadInput(f'game "{self.name}" has no method "{method}"')
        return [each(*arguments, **keywords) for each in methods if each]

    def close(self) -> None:
        self._games.close()

    def _wait(self) -> None:
        if self.interrupted() or self._games.should_pause():
            raise CollectionInterrupted
        self._games.step()

    def _current_player(self, sample: bool) -> ActorPlayer:
        """With no noise in its layers, as it would be exported."""
        actor = Actor(self.policy)
        actor.load(self.policy, self.policy.sample if sample else lambda prediction, _: prediction.distribution.mode())
        return ActorPlayer(actor)

    def _play(self, lineups: Sequence[Lineup], seed: int) -> list[MultiAgentEpisode]:
        """For an evaluation, which leaves the training's random stream as it was."""
        with torch.random.fork_rng(devices=()):
            torch.default_generator.manual_seed(seed)
            return play_lineups(self._games.evaluation_game, lineups, seed, max_steps=self._games.max_steps)
