"""One copy of a PettingZoo game, parallel or turn-based, behind one interface."""

import importlib
import json
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from gymnasium import spaces

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.formats.spec import ACTION_MASK, GameSpec
from playcall.games.adapters.building import explain
from playcall.games.adapters.contract import GameContract
from playcall.games.adapters.spaces import flatten_space
from playcall.games.adapters.user_code import PETTINGZOO, construct, search_working_directory

AgentId = Hashable


@dataclass(slots=True)
class MultiAgentStep:
    """Each reward is all that the agent has earned since it last acted. With nobody to act, the episode is over."""

    acting: dict[AgentId, tuple[Any, float]] = field(default_factory=dict)
    """Those who act next, with their observations and rewards."""
    finished: dict[AgentId, tuple[Any, float]] = field(default_factory=dict)
    """Those who have left. The observation is None unless a time limit made them."""


class MultiAgentGame(ABC):
    def __init__(self, env: Any, game_id: str) -> None:
        self.env = env
        if not getattr(env, "possible_agents", None):
            raise BadInput(f'game "{game_id}" must list its `possible_agents`')
        self.agents: tuple[AgentId, ...] = tuple(env.possible_agents)
        self.frames_per_second = float(getattr(env, "metadata", {}).get("render_fps") or 30)
        masks_in_info = any(ACTION_MASK in (info or ()) for info in self._first_infos())
        self._mask_sizes: dict[AgentId, int] = {}
        self.contracts: dict[AgentId, GameContract] = {}
        """Agents with the same spaces share one."""
        known: list[tuple[Any, GameContract]] = []
        for agent in self.agents:
            observations, actions = env.observation_space(agent), env.action_space(agent)
            if masks_in_info and not (isinstance(observations, spaces.Dict) and ACTION_MASK in observations.spaces):
                size = self._mask_sizes[agent] = sum(sum(space.choices) for space in flatten_space(actions))
                observations = spaces.Dict({"observation": observations, ACTION_MASK: spaces.MultiBinary(size)})
            contract = next((each for pair, each in known if pair == (observations, actions)), None)
            if contract is None:
                known.append(((observations, actions), contract := GameContract(observations, actions, game_id)))
            self.contracts[agent] = contract

    @abstractmethod
    def reset(self, seed: int) -> MultiAgentStep: ...

    @abstractmethod
    def step(self, actions: Mapping[AgentId, Any]) -> MultiAgentStep:
        """Takes the action of each agent that was to act."""

    @abstractmethod
    def _first_infos(self) -> Iterable[Any]: ...

    def frame(self) -> Array:
        return np.array(self.env.render())

    def close(self) -> None:
        self.env.close()

    def _note(self, step: MultiAgentStep, agent: AgentId, *result: Any) -> None:
        observation, reward, terminated, truncated, info = result
        if size := self._mask_sizes.get(agent):
            observation = {"observation": observation, ACTION_MASK: (info or {}).get(ACTION_MASK, np.ones(size))}
        reward = self.contracts[agent].number(reward)
        if terminated or truncated:
            step.finished[agent] = None if terminated else observation, reward
        else:
            step.acting[agent] = observation, reward


class ParallelGame(MultiAgentGame):
    def reset(self, seed: int) -> MultiAgentStep:
        observations, infos = self.env.reset(seed=seed)
        self._playing: set[AgentId] = set()
        return self._read(observations, {}, {}, {}, infos)

    def step(self, actions: Mapping[AgentId, Any]) -> MultiAgentStep:
        self._playing = set(actions)
        return self._read(*self.env.step(dict(actions)))

    def _first_infos(self) -> Iterable[Any]:
        return list(self.env.reset(seed=0)[1].values())

    def _read(self, *results: Mapping[AgentId, Any]) -> MultiAgentStep:
        observations, rewards, terminations, truncations, infos = results
        step, alive = MultiAgentStep(), set(self.env.agents)
        for agent in self.agents:
            if agent in alive or agent in self._playing:
                truncated = truncations.get(agent) and agent in observations
                terminated = terminations.get(agent) or not (truncated or agent in alive)
                result = observations.get(agent), rewards.get(agent, 0.0), terminated, truncated, infos.get(agent)
                self._note(step, agent, *result)
        return step


class TurnBasedGame(MultiAgentGame):
    def reset(self, seed: int) -> MultiAgentStep:
        self.env.reset(seed=seed)
        return self._read()

    def step(self, actions: Mapping[AgentId, Any]) -> MultiAgentStep:
        (action,) = actions.values()
        self.env.step(action)
        return self._read()

    def _first_infos(self) -> Iterable[Any]:
        self.env.reset(seed=0)
        return list(self.env.infos.values())

    def _read(self) -> MultiAgentStep:
        """An agent that has left is selected once more, and only then learns its last reward, such as a loss."""
        env, step = self.env, MultiAgentStep()
        while not step.acting and env.agents:
            self._note(step, env.agent_selection, *env.last())
            if not step.acting:
                env.step(None)
        return step


def make_multi_agent(game: GameSpec, *, render: bool = False) -> MultiAgentGame:
    """The id is pettingzoo:MODULE, for its `parallel_env` or else its `env`, or pettingzoo:MODULE:FUNCTION."""
    from pettingzoo import AECEnv, ParallelEnv  # Importing it sets SDL's variables, which other games do not need.

    module, _, function = game.id.removeprefix(PETTINGZOO).partition(":")
    search_working_directory()
    try:
        # PettingZoo discourages importing its games as modules, but that is the one way which every game has.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            imported = importlib.import_module(module)
        names = [function] if function else ["parallel_env", "env"]
        make = next((getattr(imported, name) for name in names if hasattr(imported, name)), None)
        if make is None:
            raise BadInput(f'the module "{module}" has no {" or ".join(f"{name}()" for name in names)}')
        env = make(**game.options | ({"render_mode": "rgb_array"} if render else {}))
    except Exception as error:  # A game may refuse an option with any error.
        raise BadInput(f"game {json.dumps(game.id, ensure_ascii=False)} {explain(error)}") from error
    for wrapper in game.wrappers:
        env = construct(wrapper.id, "game.wrappers", object, {"env": env}, wrapper.options)
    if not isinstance(env, AECEnv | ParallelEnv):
        raise BadInput(f'game "{game.id}" is a {type(env).__name__}, and not a PettingZoo AECEnv or ParallelEnv')
    if render and "rgb_array" not in getattr(env, "metadata", {}).get("render_modes", ()):
        raise BadInput(f'game "{game.id}" cannot be drawn: it has no "rgb_array" render mode')
    return (TurnBasedGame if isinstance(env, AECEnv) else ParallelGame)(env, game.id)


def matching(agents: Sequence[AgentId], patterns: Iterable[str], source: str) -> list[AgentId]:
    """The agents with these names, where * stands for any text. `source` is the key or flag that gave them."""
    found: set[AgentId] = set()
    for pattern in patterns:
        if not (named := [agent for agent in agents if str(agent) == pattern or fnmatchcase(str(agent), pattern)]):
            raise BadInput(f'{source} names "{pattern}", but the agents are {", ".join(map(str, agents))}')
        found.update(named)
    return [agent for agent in agents if agent in found]


def role_of(agent: AgentId) -> str:
    """Its name without its number, such as "adversary" for "adversary_0"."""
    return re.sub(r"[_ -]?\d+$", "", str(agent)) or "agent"


def two_teams(agents: Sequence[AgentId], first: Sequence[str], source: str) -> tuple[list[AgentId], list[AgentId]]:
    """`first` names one team. Without it, the teams are the two agents, or else the two roles."""
    if first:
        team = matching(agents, first, source)
    elif len(agents) == 2:
        team = [agents[0]]
    else:
        team = [agent for agent in agents if role_of(agent) == role_of(agents[0])]
    others = [agent for agent in agents if agent not in team]
    if not others or (not first and len(set(map(role_of, others))) > 1):
        raise BadInput(f"{', '.join(map(str, agents))} do not make two teams; name one of the teams with {source}")
    return team, others
