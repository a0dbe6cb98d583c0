"""Steps copies of a multi-agent environment, with any player for each agent. Training and scoring both use it."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import count
from statistics import fmean
from typing import Any, Protocol

import numpy as np

from playcall.client.agents import AgentGroup
from playcall.client.core.groups import Key
from playcall.errors import BadInput
from playcall.formats.members import ArrayDict, pick
from playcall.formats.spec import ACTION_MASK, GameSpec, PolicySpec, Space
from playcall.games import capped
from playcall.games.adapters.contract import GameContract
from playcall.games.adapters.godot.vector import CANNOT_BE_DRAWN
from playcall.games.adapters.multi_agent import AgentId, MultiAgentGame, MultiAgentStep, make_copy, make_multi_agent
from playcall.games.adapters.user_code import is_godot
from playcall.games.episodes import Episodes, Viewer, check_fit
from playcall.results import Decision

# A greedy policy can loop forever in a game with no time limit.
MAX_STEPS = 10_000
_MOST_EMPTY_EPISODES = 1000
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
    """The return of each agent that took part."""
    length: int = 0
    newcomers: dict[AgentId, list[AgentId]] = field(default_factory=dict)
    """Maps each agent that is not in `possible_agents` to its peers, the listed agents whose player it shares."""
    cut_off: bool = False
    reset_options: Mapping[str, Any] | None = None
    infos: dict[AgentId, Any] = field(default_factory=dict)
    """The last `info` of each agent that has left."""
    finished_keys: dict[AgentId, int] = field(default_factory=dict)
    """The latest key of each agent whose player has been told that it left."""

    def mean_return(self, agents: Iterable[AgentId]) -> float:
        """The mean also includes each newcomer whose peers are all among `agents`."""
        own = dict.fromkeys(agents)
        own |= {newcomer: None for newcomer, peers in self.newcomers.items() if own.keys() >= set(peers)}
        return fmean([self.returns[agent] for agent in own if agent in self.returns] or [0.0])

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
    left: dict[AgentId, tuple[int, float, ArrayDict | None]] = field(default_factory=dict)
    """The key, last reward and final observation of each agent that has left, and whose player has not been told."""


class MultiAgentGames:
    """Episode n has the seed `seed + n` and the players `lineup(n)`. It is not played if that lineup is None."""

    def __init__(
        self,
        game: GameSpec,
        copies: int,
        lineup: Callable[[int], Lineup | None],
        seed: int,
        *,
        max_steps: int | None = None,
        viewers: Sequence[Viewer] = (),
        on_late_reward: Callable[[AgentPlayer, int, float], None] | None = None,
    ) -> None:
        """`viewers` are shown the first episode.

        Some environments reward an agent after it has left. So that those rewards count, a player is not told that an
        agent has left until the episode ends or the agent returns. The wait delays learning, so with `on_late_reward`
        it starts only once such a reward has been seen. That function gets the player, the key and the reward of any
        agent that was finished before then.
        """
        first = make_multi_agent(game, render=bool(viewers))
        self._copies = [_GameCopy(first), *(_GameCopy(make_copy(first.spec)) for _ in range(copies - 1))]
        self._contracts, self._name = first.contracts, f'game "{game.id}"'
        self.reset_options = first.reset_options
        """For the episodes that begin from now on."""
        self._on_late_reward, self._late_rewards, self._empty_episodes = on_late_reward, on_late_reward is None, 0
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
                copy.episode = MultiAgentEpisode(number, lineup, reset_options=self.reset_options)
                copy.game.reset_options = self.reset_options
                ended += self._advance(copy, copy.game.reset(self._seed + number))
            if copy.episode:
                for agent in copy.acting:
                    asked = copy.episode.lineup[agent], self._contract(copy.episode, agent)
                    requests.setdefault(asked, []).append((copy, agent))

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
        for agent in step.acting:
            if agent not in episode.lineup:
                self._admit(episode, agent, copy.game.peers(agent))
        if episode.length == self._max_steps and step.acting:
            unfinished = {agent: (observation, 0.0) for agent, (_, observation) in copy.playing.items()}
            step, episode.cut_off = replace(step, acting={}, finished=unfinished | step.acting | step.finished), True
        self._late_rewards |= any(
            reward and agent in episode.returns and agent not in copy.playing
            for agent, (_, reward) in step.finished.items()
        )
        for agent, (_, reward) in (*step.finished.items(), *step.acting.items()):
            episode.returns[agent] = episode.returns.get(agent, 0.0) + reward
        for agent, (observation, reward) in step.finished.items():
            if agent in copy.playing:
                contract = self._contract(episode, agent)
                final = None if observation is None else _row(contract.stack([observation], final=True), 0)
                copy.left[agent] = copy.playing.pop(agent)[0], reward, final
            elif agent in copy.left:
                key, earlier, final = copy.left[agent]
                copy.left[agent] = key, earlier + reward, final
            elif reward and self._on_late_reward and agent in episode.finished_keys:
                self._on_late_reward(episode.lineup[agent], episode.finished_keys[agent], reward)
        episode.infos |= step.infos
        for agent in list(copy.left):
            if agent in step.acting or not (self._late_rewards and step.acting):
                episode.finished_keys[agent] = copy.left[agent][0]
                episode.lineup[agent].finish(*copy.left.pop(agent))
        copy.acting = step.acting
        if step.acting:
            return []
        self._empty_episodes = 0 if episode.length else self._empty_episodes + 1
        if self._empty_episodes == _MOST_EMPTY_EPISODES:
            raise BadInput(
                f"no agent of {self._name} acted in {_MOST_EMPTY_EPISODES:,} episodes; "
                "`reset` must fill `agents`, and leave them neither terminated nor truncated"
            )
        copy.episode = None
        return [episode]

    def _admit(self, episode: MultiAgentEpisode, newcomer: AgentId, peers: list[AgentId]) -> None:
        player, *others = {episode.lineup[peer] for peer in peers}
        if others:
            raise BadInput(
                f"{newcomer} joined {self._name}, but is not in its `possible_agents`, and the agents like it, "
                f"{', '.join(map(str, peers))}, have different players; list it there"
            )
        episode.lineup = {**episode.lineup, newcomer: player}
        episode.newcomers[newcomer] = peers

    def _contract(self, episode: MultiAgentEpisode, agent: AgentId) -> GameContract:
        return self._contracts.get(agent) or self._contracts[episode.newcomers[agent][0]]


class RespawningGames(MultiAgentGames):
    """For a Godot game, which never ends, but restarts each agent by itself. Copy n keeps the players `lineup(n)`.

    `step` returns an episode for each agent that has ended one, with that agent alone, numbered among its own.
    """

    def __init__(self, game: GameSpec, copies: int, lineup: Callable[[int], Lineup | None], seed: int) -> None:
        super().__init__(game, copies, lineup, seed)
        self._ended, self._began = Counter[tuple[_GameCopy, AgentId]](), Counter[tuple[_GameCopy, AgentId]]()

    def _advance(self, copy: _GameCopy, step: MultiAgentStep) -> list[MultiAgentEpisode]:
        super()._advance(copy, step)
        whole, episodes = copy.episode, []
        assert whole
        for agent in step.finished:
            own = MultiAgentEpisode(self._ended[copy, agent], whole.lineup, {agent: whole.returns.pop(agent)})
            own.length = whole.length - self._began[copy, agent]
            own.infos, own.finished_keys = {agent: whole.infos.pop(agent)}, {agent: whole.finished_keys.pop(agent)}
            self._ended[copy, agent], self._began[copy, agent] = own.number + 1, whole.length
            episodes.append(own)
        return episodes


def _play_respawning(game: GameSpec, lineup: Lineup, episodes: int, seed: int) -> list[MultiAgentEpisode]:
    """Episode n joins the nth episode of every agent. An agent that is ahead plays on, as the others may need it."""
    played = [MultiAgentEpisode(number, lineup) for number in range(episodes)]
    with closing(RespawningGames(game, 1, lambda _: lineup, seed)) as games:
        while len(played[-1].returns) < len(lineup):
            for own in games.step():
                if own.number < episodes:
                    joined = played[own.number]
                    joined.returns |= own.returns
                    joined.length = max(joined.length, own.length)
    return played


def play_lineups(
    game: GameSpec,
    lineups: Sequence[Lineup],
    seed: int,
    *,
    copies: int = 64,
    max_steps: int | None = None,
    viewers: Sequence[Viewer] = (),
) -> list[MultiAgentEpisode]:
    """Plays one episode for each lineup, and returns them in the same order. A Godot game keeps the first lineup."""
    if is_godot(game.id):
        if viewers:
            raise BadInput(CANNOT_BE_DRAWN)
        return _play_respawning(capped(game, max_steps), lineups[0], len(lineups), seed)
    lineup, copies = dict(enumerate(lineups)).get, min(copies, len(lineups))
    played: list[MultiAgentEpisode] = []
    limit = max_steps or MAX_STEPS
    games = MultiAgentGames(game, copies, lineup, seed, max_steps=limit, viewers=viewers)
    with closing(games):
        while len(played) < len(lineups):
            played += games.step()
    if not max_steps and any(episode.cut_off for episode in played):
        warnings.warn(
            f'episodes of game "{game.id}" were still going after {limit:,} steps, and were scored up to there; '
            "an episode ends when every agent is terminated or truncated",
            stacklevel=1,
        )
    return sorted(played, key=lambda episode: episode.number)


def returns_of(played: Sequence[MultiAgentEpisode], agents: Sequence[AgentId]) -> Episodes:
    """Each episode's return is the mean over these agents."""
    returns, lengths = [episode.mean_return(agents) for episode in played], [episode.length for episode in played]
    return Episodes(returns, lengths)


class RandomPlayer:
    """Acts uniformly at random among the allowed choices, or within the bounds, which default to -1 and 1."""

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
    """Gets its actions from a client's group, whether the policy runs on a server or in this process."""

    def __init__(self, group: AgentGroup) -> None:
        self._group = group
        self.versions: dict[Key, int] = {}
        """The policy version that played each key."""

    def act(self, keys: Sequence[int], observations: ArrayDict, rewards: Sequence[float]) -> ArrayDict:
        group, decisions = self._group, dict[Key, Decision]()
        for row, key in enumerate(keys):
            group.submit(key, _row(observations, row), rewards[row])
        while len(decisions) < len(keys):
            decisions |= group.poll()
            for error in group.errors.values():
                raise error
        self.versions |= {key: decision.version for key, decision in decisions.items()}
        names = [space.name for space in group.policy.spec.actions]
        return {name: np.array([pick(decisions[key].action, name) for key in keys]) for name in names}

    def finish(self, key: int, reward: float, final_observation: ArrayDict | None) -> None:
        self._group.finish(key, reward, final_observation=final_observation)


def agents_of(game: MultiAgentGame, spec: PolicySpec) -> list[AgentId]:
    """Returns the agents that fit a policy's spaces. If the policy names any of them, only those are considered."""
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
