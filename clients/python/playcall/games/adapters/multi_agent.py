"""Gives parallel and turn-based PettingZoo environments, and Godot games with several policies, the same interface."""

import json
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import GameSpec, has_mask
from playcall.games.adapters.building import constructor_options, explain, reset_options_of
from playcall.games.adapters.contract import GameContract
from playcall.games.adapters.godot.vector import CANNOT_BE_DRAWN
from playcall.games.adapters.godot.world import World
from playcall.games.adapters.makers import require_maker
from playcall.games.adapters.masks import any_action, may_be_undeclared, with_masks_found
from playcall.games.adapters.statistics import refuse_running_statistics
from playcall.games.adapters.user_code import PETTINGZOO, construct, import_named, is_godot

AgentId = Hashable

_ALL = "__all__"
"""RLlib's key for the end of every agent's episode, which environments that were ported from RLlib still use."""


@dataclass(slots=True)
class MultiAgentStep:
    """A reward is all that the agent has earned since it last acted. The episode is over when `acting` is empty."""

    acting: dict[AgentId, tuple[Any, float]] = field(default_factory=dict)
    """The agents that act next, with their observations and rewards."""
    finished: dict[AgentId, tuple[Any, float]] = field(default_factory=dict)
    """The agents that have left, in this step or earlier. Only one that was just truncated has an observation."""
    infos: dict[AgentId, Any] = field(default_factory=dict)
    """The last `info` of each agent that left in this step."""


class MultiAgentGame(ABC):
    def __init__(self, env: Any, game: GameSpec) -> None:
        self.env, self.spec, self._name = env, game, f'game "{game.id}"'
        if not getattr(env, "possible_agents", None):
            raise BadInput(f"{self._name} must list its `possible_agents`")
        self.agents: tuple[AgentId, ...] = tuple(env.possible_agents)
        self.frames_per_second = float(getattr(env, "metadata", {}).get("render_fps") or 30)
        self.reset_options = reset_options_of(game)
        """For the episodes that begin from now on."""
        self._spaces = {agent: self._spaces_of(agent) for agent in self.agents}
        self._present: dict[AgentId, GameContract] = {}
        """Every agent that has taken part in this episode, including those that have left."""
        self.contracts = self._make_contracts(game)
        """Agents with the same spaces share one contract."""

    def reset(self, seed: int) -> MultiAgentStep:
        self._present = {}
        try:
            options = {"options": dict(self.reset_options)} if self.reset_options else {}
            result = self.env.reset(seed=seed, **options)
        except TypeError as error:
            if "reset() got an unexpected keyword argument" in str(error):
                raise self._old_api("`reset` must take `seed` and `options`") from error
            raise
        return self._begin(result)

    @abstractmethod
    def step(self, actions: Mapping[AgentId, Any]) -> MultiAgentStep:
        """Takes the action of each agent that was to act."""

    @abstractmethod
    def _begin(self, result: Any) -> MultiAgentStep:
        """Turns the result of the environment's `reset` into the first step."""

    def peers(self, newcomer: AgentId) -> list[AgentId]:
        """Returns the `possible_agents` that have an unlisted agent's spaces, preferring those that have its role."""
        try:
            own = self._spaces_of(newcomer)
        except LookupError:
            own = None
        if not (alike := [agent for agent in self.agents if self._spaces[agent] == own]):
            raise BadInput(
                f"{newcomer} joined {self._name}, but is not in its `possible_agents`, "
                "and has the spaces of none that is; list it there"
            )
        return [agent for agent in alike if role_of(agent) == role_of(newcomer)] or alike

    def frame(self) -> Array:
        return np.array(self.env.render())

    def close(self) -> None:
        self.env.close()

    def _spaces_of(self, agent: AgentId) -> tuple[Any, Any]:
        return self.env.observation_space(agent), self.env.action_space(agent)

    def _make_contracts(self, game: GameSpec) -> dict[AgentId, GameContract]:
        contracts: dict[AgentId, GameContract] = {}
        known: list[tuple[Any, GameContract]] = []
        for agent, own in self._spaces.items():
            contract = next((each for pair, each in known if pair == own), None)
            if contract is None:
                known.append((own, contract := GameContract(*own, game, nested=True)))
            contracts[agent] = contract
        return contracts

    def play_one_round(self) -> None:
        """Lets each agent act once, which raises UndeclaredMask if the environment gives such a mask."""
        if not any(may_be_undeclared(*own) for own in self._spaces.values()):
            return
        step, acted = self.reset(0), 0
        while step.acting and acted < len(self.agents):
            if any(has_mask(self._present[agent].observations) for agent in step.acting):
                return  # A declared mask may forbid the action that would be taken next.
            acted += len(step.acting)
            step = self.step({agent: any_action(self.env.action_space(agent)) for agent in step.acting})

    def _add_result(
        self,
        step: MultiAgentStep,
        agent: AgentId,
        observation: Any,
        reward: Any,
        terminated: Any,
        truncated: Any,
        info: Any,
    ) -> None:
        if agent not in self._present:
            self._present[agent] = self.contracts.get(agent) or self.contracts[self.peers(agent)[0]]
        contract = self._present[agent]
        if info and (terminated or truncated):
            step.infos[agent] = info
        if terminated or (truncated and observation is None):
            step.finished[agent] = None, contract.number(reward)
        else:
            agents = step.finished if truncated else step.acting
            agents[agent] = contract.masks.read(observation, info), contract.number(reward)

    def _add_late_rewards(self, step: MultiAgentStep, rewards: Mapping[AgentId, Any]) -> None:
        """Adds the rewards of agents that had already left before this step."""
        for agent, given in rewards.items():
            if agent in self._present and (reward := self._present[agent].number(given)):
                step.finished[agent] = None, reward

    def _old_api(self, rule: str) -> BadInput:
        return BadInput(f"{self._name} follows PettingZoo's old API; in today's, {rule}")


class ParallelGame(MultiAgentGame):
    def step(self, actions: Mapping[AgentId, Any]) -> MultiAgentStep:
        rule = "`step` must return (observations, rewards, terminations, truncations, infos)"
        try:
            results = self.env.step(dict(actions))
        except ValueError as error:
            # Any wrapper on the way may be the first to unpack the result.
            if "(expected 5, got 4)" in str(error):
                raise self._old_api(rule) from error
            raise
        if not _are_mappings(results, 5):
            raise self._old_api(rule)
        return self._read(actions, *results)

    def _begin(self, result: Any) -> MultiAgentStep:
        if not _are_mappings(result, 2):
            raise self._old_api("`reset` must return (observations, infos)")
        return self._read((), result[0], {}, {}, {}, result[1])

    def _read(self, acted: Iterable[AgentId], *results: Mapping[AgentId, Any] | None) -> MultiAgentStep:
        observations, rewards, terminations, truncations, infos = (each or {} for each in results)
        step, alive = MultiAgentStep(), dict.fromkeys(self.env.agents)
        involved = dict.fromkeys(acted) | alive
        listed = [agent for agent in self.agents if agent in involved]
        for agent in (*listed, *(agent for agent in involved if agent not in self.contracts)):
            truncated = truncations.get(agent) or truncations.get(_ALL)
            over = terminations.get(_ALL) or agent not in alive
            terminated = terminations.get(agent) or (over and not truncated)
            reward = rewards.get(agent, 0.0)
            self._add_result(step, agent, observations.get(agent), reward, terminated, truncated, infos.get(agent))
        self._add_late_rewards(step, {agent: each for agent, each in rewards.items() if agent not in involved})
        return step


class TurnBasedGame(MultiAgentGame):
    def step(self, actions: Mapping[AgentId, Any]) -> MultiAgentStep:
        ((agent, action),) = actions.items()
        self.env.step(action)
        self._earned[agent] = 0.0
        rewards = self.env.rewards
        for each in self._earned:
            self._earned[each] += self._present[each].number(rewards.get(each, 0.0))
        step, involved = MultiAgentStep(), {*self._earned, *self.env.agents}
        self._add_late_rewards(step, {each: rewards[each] for each in rewards if each not in involved})
        return self._read(step)

    def _begin(self, result: Any) -> MultiAgentStep:
        if not (hasattr(self.env, "terminations") and hasattr(self.env, "truncations")):
            raise self._old_api("`reset` must set `terminations` and `truncations`, in place of `dones`")
        self._earned: dict[AgentId, float] = {}
        """What each agent has earned since its last action. `env.last` gives this only for the selected agent."""
        return self._read(MultiAgentStep())

    def _read(self, step: MultiAgentStep) -> MultiAgentStep:
        """An agent that has left is selected once more, and only then learns its last reward, such as a loss."""
        env, truncated = self.env, self.env.truncations.get(_ALL)
        over = truncated or env.terminations.get(_ALL)
        while not (step.acting or over) and env.agents:
            self._add_result(step, agent := env.agent_selection, *env.last())
            if not step.acting:
                self._earned.pop(agent, None)
                env.step(None)
        # These agents will not be selected again, because they were dropped or the episode ended for all at once.
        for agent in [agent for agent in self._earned if over or agent not in env.agents]:
            timed_out = truncated and agent in env.agents and not env.terminations.get(agent)
            observation = env.observe(agent) if timed_out else None
            self._add_result(step, agent, observation, self._earned.pop(agent), not timed_out, timed_out, None)
        return step


class GodotGame(MultiAgentGame):
    """Its episode never ends. An agent whose own episode ends is in both `finished` and `acting`."""

    env: World

    def reset(self, seed: int) -> MultiAgentStep:
        self.env.start(seed)
        return self._begin(self.env.reset())

    def step(self, actions: Mapping[AgentId, Any]) -> MultiAgentStep:
        self.env.act([{key: np.asarray(value).tolist() for key, value in actions[a].items()} for a in self.agents])
        result, step = self.env.observe(), MultiAgentStep()
        for row, observation in self._by_row(result.observations):
            agent, reward = self.agents[row], float(result.rewards[row])
            if result.terminated[row] or result.truncated[row]:
                step.finished[agent] = observation if result.truncated[row] else None, reward
                step.infos[agent], reward = result.infos[row], 0.0
            step.acting[agent] = observation, reward
        return step

    def _begin(self, result: Any) -> MultiAgentStep:
        return MultiAgentStep({self.agents[row]: (observation, 0.0) for row, observation in self._by_row(result)})

    def _by_row(self, observations: Mapping[str, ArrayDict]) -> Iterator[tuple[int, ArrayDict]]:
        for policy, arrays in observations.items():
            for index, row in enumerate(self.env.rows[policy]):
                yield row, {key: array[index] for key, array in arrays.items()}


def _are_mappings(results: Any, count: int) -> bool:
    return (
        isinstance(results, tuple | list)
        and len(results) == count
        and all(isinstance(each, Mapping | None) for each in results)
    )


def make_multi_agent(game: GameSpec, *, render: bool = False) -> MultiAgentGame:
    """The id is pettingzoo:MODULE:FUNCTION. Without a function, it uses the module's `parallel_env` or `env`."""
    if is_godot(game.id):
        return make_copy(game, render=render)

    def play_a_spare_copy() -> None:
        # A spare copy is used because, in some environments, `reset` does not undo everything that a step did.
        with closing(make_copy(game)) as spare:
            spare.play_one_round()

    return make_copy(with_masks_found(game, play_a_spare_copy), render=render)


def make_copy(game: GameSpec, *, render: bool = False) -> MultiAgentGame:
    """Skips the search for masks, so pass it the `spec` of a copy that `make_multi_agent` returned."""
    if is_godot(game.id):
        if render:
            raise BadInput(CANNOT_BE_DRAWN)
        return GodotGame(World(game), game)
    from pettingzoo import AECEnv, ParallelEnv  # Importing it sets SDL's variables, which other games do not need.

    module, _, function = game.id.removeprefix(PETTINGZOO).partition(":")
    try:
        # PettingZoo discourages importing its games as modules, but no other way works for all of them.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            imported = import_named(module)
        names = [function] if function else ["parallel_env", "env"]
        if (name := next((name for name in names if hasattr(imported, name)), None)) is None:
            raise BadInput(f'the module "{module}" has no {" or ".join(f"{name}()" for name in names)}')
        require_maker(make := getattr(imported, name), name, (AECEnv, ParallelEnv))
        env = make(**constructor_options(game) | ({"render_mode": "rgb_array"} if render else {}))
    except Exception as error:  # A game may refuse an option with any error.
        raise BadInput(f"game {json.dumps(game.id, ensure_ascii=False)} {explain(error)}") from error
    for wrapper in game.wrappers:
        env = construct(wrapper.id, "game.wrappers", (AECEnv, ParallelEnv), {"env": env}, wrapper.options)
    if not isinstance(env, AECEnv | ParallelEnv):
        raise BadInput(f'game "{game.id}" is a {type(env).__name__}, and not a PettingZoo AECEnv or ParallelEnv')
    refuse_running_statistics(env, game.id)
    if render and "rgb_array" not in getattr(env, "metadata", {}).get("render_modes", ()):
        raise BadInput(f'game "{game.id}" cannot be drawn: it has no "rgb_array" render mode')
    return (TurnBasedGame if isinstance(env, AECEnv) else ParallelGame)(env, game)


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
