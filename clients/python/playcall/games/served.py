"""Plays an environment with served policies, for `playcall play`. The server sees only the episodes that are scored."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from playcall.client.agents import AgentGroup, Agents
from playcall.client.client import Client
from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, pick
from playcall.formats.spec import GameSpec
from playcall.games import is_godot, make_games
from playcall.games.adapters.multi_agent import make_multi_agent, matching
from playcall.games.adapters.vector import TimeStep, concatenated
from playcall.games.adapters.vector_env import rests
from playcall.games.episodes import Episodes, check_fit, play_episodes
from playcall.games.multi_agent import (
    RANDOM,
    GroupPlayer,
    RandomPlayer,
    agents_of,
    play_lineups,
    random_lineup,
    returns_of,
)
from playcall.games.periods import select_period
from playcall.games.viewers import open_viewers


@dataclass(frozen=True)
class Served:
    episodes: Episodes
    credits: list[tuple[int, float]]
    """The policy version and the return of each episode, in order. With several agents, each one's episode counts."""
    by_agent: dict[str, float] = field(default_factory=dict)
    """Every agent's mean return, in a multi-agent game."""

    @property
    def returns_by_version(self) -> dict[int, list[float]]:
        returns: dict[int, list[float]] = {}
        for version, total in self.credits:
            returns.setdefault(version, []).append(total)
        return dict(sorted(returns.items()))


class VectorPlayer:
    """A player for `play_episodes`, which gives copy r the episodes r, r + count, and so on.

    All copies must step together, so a copy with no episodes left takes random actions, without asking the server.
    With `shared_world` it goes on asking, because its actions may change the returns of the others.
    """

    def __init__(self, agents: Agents, episodes: int, *, shared_world: bool = False) -> None:
        self.versions = [0] * episodes
        """The policy version that played each episode."""
        self._agents, self._shared_world = agents, shared_world
        self._ended = np.ones(len(agents), bool)
        self._idle_player = RandomPlayer(agents.policy.spec.actions, np.random.default_rng(0))
        self._playing = np.arange(len(agents))
        self._rewards = np.zeros(len(agents))
        self._finals: dict[int, ArrayDict] = {}
        """The final observation of each copy that was truncated, until it has been sent to the server."""

    def __call__(self, observations: ArrayDict, rewards: Array, starts: Array) -> ArrayDict:
        rows, count = self._active_rows(), len(self._agents)
        decision = self._agents.step(
            {name: array[rows] for name, array in observations.items()},
            rewards[rows],
            starts[rows],
            rows=rows if len(rows) < count else None,
            **self._take_truncations(rows),
        )
        for episode, version in zip(self._playing[rows], decision.version.tolist(), strict=True):
            if episode < len(self.versions):
                self.versions[episode] = version
        decided = {space.name: pick(decision.action, space.name) for space in self._agents.policy.spec.actions}
        if len(rows) == count:
            return decided
        actions = self._idle_player.act(range(count), observations, rewards.tolist())
        for name, array in actions.items():
            array[rows] = decided[name]
        return actions

    def on_step(self, time_step: TimeStep) -> None:
        rows = self._active_rows()
        self._rewards[rows], self._ended[rows] = time_step.rewards[rows], time_step.ended[rows]
        # A server that records must be able to tell a time limit from a terminal state.
        for index, row in enumerate(np.flatnonzero(time_step.truncated).tolist()):
            if row in rows:
                self._finals[row] = {name: array[[index]] for name, array in time_step.final_observations.items()}
        self._playing[time_step.ended] += len(self._agents)

    def close(self) -> None:
        """Ends the last episode of every copy."""
        rows = list(range(len(self._agents)))
        self._agents.close(self._rewards, self._ended, **self._take_truncations(rows))

    def _active_rows(self) -> list[int]:
        rows: list[int] = np.flatnonzero((self._playing < len(self.versions)) | self._shared_world).tolist()
        return rows

    def _take_truncations(self, rows: list[int]) -> dict[str, Any]:
        truncated = [row in self._finals for row in rows]
        finals = [self._finals.pop(row) for row in rows if row in self._finals]
        return {"truncated": truncated, "final_observations": concatenated(finals)} if finals else {}


class CreditedPlayer(GroupPlayer):
    """Keeps the version and the return of each agent that finishes."""

    def __init__(self, group: AgentGroup) -> None:
        super().__init__(group)
        self.credits: list[tuple[int, float]] = []
        self._returns: dict[int, float] = {}

    def act(self, keys: Sequence[int], observations: ArrayDict, rewards: Sequence[float]) -> ArrayDict:
        for key, reward in zip(keys, rewards, strict=True):
            self._returns[key] = self._returns.get(key, 0.0) + reward
        return super().act(keys, observations, rewards)

    def finish(self, key: int, reward: float, final_observation: ArrayDict | None) -> None:
        self.credits.append((self.versions[key], self._returns.pop(key) + reward))
        super().finish(key, reward, final_observation)


def play_single_agent(
    agents: Agents,
    game: GameSpec,
    options: Mapping[str, Any],
    episodes: int,
    seed: int,
    *,
    video: Path | None = None,
    window: bool = False,
) -> Served:
    """Plays the episodes, and closes `agents`. `options` holds only the environment options that the user gave."""
    player = VectorPlayer(agents, episodes, shared_world=is_godot(game.id))
    with closing(make_games(game, len(agents), render=window or video is not None)) as games:
        check_fit(games, agents.policy.spec)
        if rests(games):
            raise BadInput("this vector resets a copy on the step after its episode; score it with `trainer eval`")
        select_period(games, "test", options)
        with open_viewers(games.frames_per_second, video=video, window=window) as viewers:
            played = play_episodes(games, player, episodes, seed, viewers, player.on_step)
    player.close()
    return Served(played, list(zip(player.versions, played.returns, strict=True)))


def play_multi_agent(
    client: Client,
    policy: str,
    others: Iterable[str],
    game: GameSpec,
    episodes: int,
    copies: int,
    seed: int,
    sample: bool | None,
    *,
    video: Path | None = None,
    window: bool = False,
) -> Served:
    """Scores the agents that `policy` plays. Each of `others` is AGENTS=POLICY, and assigns another player."""
    with closing(make_multi_agent(game)) as copy:
        names = dict.fromkeys(agents_of(copy, client.describe(policy).spec), policy)
    for other in others:
        pattern, equals, name = other.partition("=")
        if not (pattern and equals and name):
            raise BadInput(f'--player takes AGENTS=POLICY, such as "{copy.agents[-1]}=random", not "{other}"')
        names |= dict.fromkeys(matching(copy.agents, [pattern], "--player"), name)
    if missing := [str(agent) for agent in copy.agents if agent not in names]:
        raise BadInput(
            f'"{policy}" does not play {", ".join(missing)}; pass --player "{missing[0]}=POLICY", or =random'
        )
    if not (own := [agent for agent in names if names[agent] == policy]):
        raise BadInput(f'--player leaves "{policy}" no agent to play')

    lineup = random_lineup(copy, seed)
    groups, players = [], {}
    with ExitStack() as stack:
        for number, name in enumerate(dict.fromkeys(name for name in names.values() if name != RANDOM)):
            # A group counts its agents' seeds up from its own seed, so the groups' seeds are set far apart.
            group = stack.enter_context(client.group(name, sample=sample, seed=seed + number * 2**32))
            agents = [agent for agent in names if names[agent] == name]
            for agent in agents:
                check_fit(copy.contracts[agent], group.policy.spec)
            groups.append(group)
            players[name] = CreditedPlayer(group)
            lineup |= dict.fromkeys(agents, players[name])
        viewers = stack.enter_context(open_viewers(copy.frames_per_second, video=video, window=window))
        played = play_lineups(game, [lineup] * episodes, seed, copies=copies, viewers=viewers)
    # The last episodes' ends are sent as the groups close.
    for group in groups:
        for error in group.errors.values():
            raise error
    by_agent = {str(agent): fmean(episode.mean_return([agent]) for episode in played) for agent in copy.agents}
    return Served(returns_of(played, own), players[policy].credits, by_agent)
