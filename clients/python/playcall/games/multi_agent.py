"""Plays copies of a multi-agent game, whoever plays each agent: for training, for scores and through a server."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from statistics import fmean
from typing import Any, Protocol

import numpy as np

from playcall.client.agents import AgentGroup
from playcall.client.groups import Key
from playcall.errors import BadInput
from playcall.formats.members import ArrayDict, nest, pick
from playcall.formats.spec import ACTION_MASK, GameSpec, PolicySpec, Space
from playcall.games.adapters.contract import GameContract
from playcall.games.adapters.multi_agent import AgentId, MultiAgentGame, MultiAgentStep, make_multi_agent
from playcall.games.episodes import Episodes, Viewer, check_fit
from playcall.results import Decision

# A greedy policy can loop forever in a game with no time limit.
MAX_STEPS = 10_000
RANDOM = "random"
AGENTS = "agents"
"""The entry of a spec's `about` that lists a policy's agents, one on each line, if other policies played the rest."""


class AgentPlayer(Protocol):
    """Plays any number of agents with the same spaces. A key stands for one agent in one episode."""

    def act(self, keys: Sequence[int], observations: ArrayDict, rewards: Sequence[float]) -> ArrayDict:
        """Each reward is what the agent has earned since its last action, and zero for a new key."""

    def finish(self, key: int, reward: float, final_observation: ArrayDict | None) -> None:
        """There is a final observation, with no batch axis, if a time limit ended the agent's episode."""


Lineup = Mapping[AgentId, AgentPlayer]


@dataclass
class MultiAgentEpisode:
    number: int
    lineup: Lineup
    returns: dict[AgentId, float] = field(default_factory=dict)
    """Of the agents that took part."""
    length: int = 0

    def mean_return(self, agents: Iterable[AgentId]) -> float:
        return fmean([self.returns[agent] for agent in agents if agent in self.returns] or [0.0])

    def outcome(self, team: Iterable[AgentId], others: Iterable[AgentId]) -> float:
        """For `team`: 1 for the higher mean return, 0.5 for a draw, and 0 for a loss."""
        return float(np.sign(self.mean_return(team) - self.mean_return(others)) + 1) / 2


@dataclass(eq=False)
class _GameCopy:
    game: MultiAgentGame
    episode: MultiAgentEpisode | None = None
    acting: dict[AgentId, tuple[Any, float]] = field(default_factory=dict)
    playing: dict[AgentId, tuple[int, Any]] = field(default_factory=dict)
    """The key and the latest observation of each agent that has acted and not yet left."""


class MultiAgentGames:
    """Episode n has the seed `seed + n` and the players `lineup(n)`. None ends the play."""

    def __init__(
        self,
        game: GameSpec,
        copies: int,
        lineup: Callable[[int], Lineup | None],
        seed: int,
        *,
        max_steps: int | None = None,
        viewers: Sequence[Viewer] = (),
    ) -> None:
        """`viewers` are shown the first episode."""
        self._copies = [_GameCopy(make_multi_agent(game, render=bool(viewers) and not row)) for row in range(copies)]
        self._contracts = self._copies[0].game.contracts
        self._lineup, self._seed, self._max_steps, self._viewers = lineup, seed, max_steps, viewers
        self._numbers, self._keys = count(), count()

    @property
    def envs(self) -> list[Any]:
        return [copy.game.env for copy in self._copies]

    def step(self) -> list[MultiAgentEpisode]:
        """Takes a step in every copy, with one call to each player. Returns the episodes that ended."""
        requests: dict[tuple[AgentPlayer, GameContract], list[tuple[_GameCopy, AgentId]]] = {}
        ended = []
        for copy in self._copies:
            if copy.episode is None and (lineup := self._lineup(number := next(self._numbers))) is not None:
                copy.episode = MultiAgentEpisode(number, lineup)
                ended += self._advance(copy, copy.game.reset(self._seed + number))
            if copy.episode:
                for agent in copy.acting:
                    requests.setdefault((copy.episode.lineup[agent], self._contracts[agent]), []).append((copy, agent))

        actions: dict[_GameCopy, dict[AgentId, Any]] = {}
        for (player, contract), asking in requests.items():
            keys, observations, rewards = zip(*(self._request(*each) for each in asking), strict=True)
            chosen = contract.split(player.act(keys, contract.stack(observations), rewards))
            for (copy, agent), action in zip(asking, chosen, strict=True):
                actions.setdefault(copy, {})[agent] = action
        for copy, joint in actions.items():
            assert copy.episode
            copy.episode.length += 1
            ended += self._advance(copy, copy.game.step(joint))
        return ended

    def close(self) -> None:
        for copy in self._copies:
            copy.game.close()

    def _request(self, copy: _GameCopy, agent: AgentId) -> tuple[int, Any, float]:
        observation, reward = copy.acting[agent]
        key, reward = (copy.playing[agent][0], reward) if agent in copy.playing else (next(self._keys), 0.0)
        copy.playing[agent] = key, observation
        return key, observation, reward

    def _advance(self, copy: _GameCopy, step: MultiAgentStep) -> list[MultiAgentEpisode]:
        episode = copy.episode
        assert episode
        if self._viewers and episode.number == 0:
            frame = copy.game.frame()
            for viewer in self._viewers:
                viewer(frame)
        if episode.length == self._max_steps:
            unfinished = {agent: (observation, 0.0) for agent, (_, observation) in copy.playing.items()}
            step = MultiAgentStep({}, unfinished | step.acting | step.finished)
        for agent, (_, reward) in (*step.finished.items(), *step.acting.items()):
            episode.returns[agent] = episode.returns.get(agent, 0.0) + reward
        if not step.acting:
            # A game may drop an agent without a word.
            step.finished = dict.fromkeys(copy.playing, (None, 0.0)) | step.finished
        for agent, (observation, reward) in step.finished.items():
            if agent in copy.playing:
                final = (
                    None if observation is None else _row(self._contracts[agent].stack([observation], final=True), 0)
                )
                episode.lineup[agent].finish(copy.playing.pop(agent)[0], reward, final)
        copy.acting = step.acting
        if step.acting:
            return []
        copy.episode = None
        return [episode]


def play_lineups(
    game: GameSpec,
    lineups: Sequence[Lineup],
    seed: int,
    *,
    copies: int = 64,
    max_steps: int | None = None,
    viewers: Sequence[Viewer] = (),
) -> list[MultiAgentEpisode]:
    """One episode for each lineup, in their order."""
    lineup, copies = dict(enumerate(lineups)).get, min(copies, len(lineups))
    played: list[MultiAgentEpisode] = []
    with closing(
        MultiAgentGames(game, copies, lineup, seed, max_steps=max_steps or MAX_STEPS, viewers=viewers)
    ) as games:
        while len(played) < len(lineups):
            played += games.step()
    return sorted(played, key=lambda episode: episode.number)


def returns_of(played: Sequence[MultiAgentEpisode], agents: Sequence[AgentId]) -> Episodes:
    """Each episode's return is the mean over these agents."""
    returns, lengths = [episode.mean_return(agents) for episode in played], [episode.length for episode in played]
    return Episodes(returns, lengths, last_rewards=np.zeros(0), last_ended=np.zeros(0, bool))


class RandomPlayer:
    """Uniform among the allowed choices, and within the bounds, or within -1 and 1 where there are none."""

    def __init__(self, actions: tuple[Space, ...], random: np.random.Generator) -> None:
        self._actions, self._random = actions, random

    def act(self, keys: Sequence[int], observations: ArrayDict, rewards: Sequence[float]) -> ArrayDict:
        rows, actions = len(keys), {}
        counts = [choices for space in self._actions for choices in space.choices]
        scores = 1 + self._random.random((rows, sum(counts)))
        if ACTION_MASK in observations:
            scores *= observations[ACTION_MASK].reshape(rows, -1) != 0
        branches = iter(np.split(scores, np.cumsum(counts)[:-1].astype(int), axis=1))
        for space in self._actions:
            low, high = space.bounds
            if space.discrete:
                values = low + np.stack([next(branches).argmax(1) for _ in space.choices], 1).reshape(rows, *low.shape)
            else:
                low = np.where(low > -1e30, low, np.minimum(high - 2, -1))
                values = self._random.uniform(
                    low, np.where(high < 1e30, high, np.maximum(low + 2, 1)), (rows, *low.shape)
                )
            actions[space.name] = values.astype(space.dtype)
        return actions

    def finish(self, key: int, reward: float, final_observation: ArrayDict | None) -> None:
        pass


class GroupPlayer:
    """A policy behind a client, whether served or in-process."""

    def __init__(self, group: AgentGroup) -> None:
        self._group = group

    def act(self, keys: Sequence[int], observations: ArrayDict, rewards: Sequence[float]) -> ArrayDict:
        group, decisions = self._group, dict[Key, Decision]()
        for row, key in enumerate(keys):
            group.submit(key, nest(_row(observations, row)), rewards[row])
        while len(decisions) < len(keys):
            decisions |= group.poll()
            for error in group.errors.values():
                raise error
        names = [space.name for space in group.policy.spec.actions]
        return {name: np.array([pick(decisions[key].action, name) for key in keys]) for name in names}

    def finish(self, key: int, reward: float, final_observation: ArrayDict | None) -> None:
        self._group.finish(key, reward, final_observation=final_observation and nest(final_observation))


def agents_of(game: MultiAgentGame, spec: PolicySpec) -> list[AgentId]:
    """Those that a policy was trained to play, if it names some of this game's, or else all with its spaces."""
    named = spec.about.get(AGENTS, "").split("\n")
    agents, errors = [], []
    for agent in [agent for agent in game.agents if str(agent) in named] or game.agents:
        try:
            check_fit(game.contracts[agent], spec)
            agents.append(agent)
        except BadInput as error:
            errors.append(error)
    if not agents:
        raise errors[0]
    return agents


def random_lineup(game: MultiAgentGame, seed: int) -> dict[AgentId, AgentPlayer]:
    random = np.random.default_rng(seed)
    players = {contract: RandomPlayer(contract.actions, random) for contract in game.contracts.values()}
    return {agent: players[contract] for agent, contract in game.contracts.items()}


def _row(arrays: ArrayDict, row: int) -> ArrayDict:
    return {name: array[row, ...] for name, array in arrays.items()}
