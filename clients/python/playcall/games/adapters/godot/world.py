"""All the agents of one Godot process. They step together, but the game ends each one's episodes separately."""

import warnings
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from gymnasium import spaces

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import GameSpec
from playcall.games.adapters.godot.connection import Connection
from playcall.games.adapters.godot.launching import EDITOR, Launch
from playcall.games.adapters.godot.messages import (
    Role,
    agent_names,
    for_each_agent,
    idle_action,
    is_picture,
    read_numbers,
    read_observations,
    read_roles,
)


@dataclass(frozen=True)
class _Description:
    roles: tuple[Role, ...]
    reset_sets_done: bool
    """Some games reset by their usual "game over", so that their next step reports an episode that nobody played."""


_descriptions: dict[tuple[str, str | None], _Description] = {}
"""By id and scene. A command asks for a game's spaces many times, and each start of a game takes seconds."""
_from_editor: list[Connection] = []
"""The editor's game connects only once, so the connection that gave its spaces is kept for playing it."""


def roles_of(game: GameSpec, *, afresh: bool = False) -> tuple[Role, ...]:
    """Each agent's role. It starts the game, unless this process has asked before."""
    return _describe(Launch.of(game), afresh=afresh).roles


def policy_names(game: GameSpec) -> list[str]:
    return list(dict.fromkeys(role.policy for role in roles_of(game)))


@dataclass(frozen=True)
class WorldStep:
    """The observation of an agent whose episode has ended counts as the first of its next one."""

    observations: dict[str, ArrayDict]
    """For each policy, with a row for each of its agents. The other arrays have a row for every agent."""
    rewards: Array
    terminated: Array
    truncated: Array
    infos: list[dict[str, Any]]


class World:
    """The game runs only from the first `start`. Each call that waits has one before it that does not:

    world.start(seed); observations = world.reset()
    world.act(actions); step = world.observe()
    """

    def __init__(self, game: GameSpec) -> None:
        self._launch = Launch.of(game)
        self._description = _describe(self._launch)
        self.roles = self._description.roles
        self.possible_agents = agent_names(self.roles)
        self.rows: dict[str, list[int]] = {}
        """The agents of each policy."""
        for row, role in enumerate(self.roles):
            self.rows.setdefault(role.policy, []).append(row)
        self._by_agent = dict(zip(self.possible_agents, self.roles, strict=True))
        self._connection: Connection | None = None

    def observation_space(self, agent: str) -> spaces.Dict:
        return self._by_agent[agent].observations

    def action_space(self, agent: str) -> spaces.Dict:
        return self._by_agent[agent].actions

    def start(self, seed: int) -> None:
        """A game takes its seed on its command line, so a new seed needs a new process."""
        if self._launch.id != EDITOR or not self._connection:
            self.close()
            pictures = any(is_picture(*member) for role in self.roles for member in role.observations.items())
            self._connection = _connect(self._launch, seed, pictures=pictures)

    def reset(self) -> dict[str, ArrayDict]:
        assert self._connection
        if (roles := _greet(self._connection)) != self.roles:
            _descriptions.pop((self._launch.id, self._launch.scene), None)
            raise self._connection.fail("has other agents or spaces than when it was last started")
        self._lengths = np.zeros(len(roles), int)
        reply = self._connection.ask({"type": "reset"})
        if self._description.reset_sets_done:
            reply = self._connection.ask(_idle_step(roles))
        try:
            return self._observations(reply)
        except ValueError as error:
            raise self._connection.fail(str(error)) from None

    def act(self, actions: list[dict[str, Any]]) -> None:
        """For each agent, each key's integer or list of floats."""
        assert self._connection
        self._connection.send({"type": "action", "action": actions})

    def observe(self) -> WorldStep:
        assert self._connection
        reply, count = self._connection.receive(), len(self.roles)
        try:
            observations = self._observations(reply)
            rewards = read_numbers(for_each_agent(reply, "reward", count), (), "a reward", float)
            terminated = read_numbers(for_each_agent(reply, "done", count), (), '"done"', bool)
            infos = for_each_agent(reply, "info", count) if reply.get("info") else [{}] * count
        except ValueError as error:
            raise self._connection.fail(str(error)) from None
        # One agent cannot be reset alone, so after a time limit its next episode goes on from where it is.
        self._lengths += 1
        truncated = (self._lengths >= (self._launch.max_episode_steps or np.inf)) & ~terminated
        self._lengths[terminated | truncated] = 0
        infos = [info if isinstance(info, dict) else {} for info in infos]
        return WorldStep(observations, rewards, terminated, truncated, infos)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _observations(self, reply: dict[str, Any]) -> dict[str, ArrayDict]:
        given = for_each_agent(reply, "obs", len(self.roles))
        return {
            policy: read_observations([given[row] for row in rows], self.roles[rows[0]].observations)
            for policy, rows in self.rows.items()
        }


def _describe(launch: Launch, *, afresh: bool = False) -> _Description:
    if afresh or (launch.id, launch.scene) not in _descriptions:
        if missing := launch.prepare():
            warnings.warn(
                f'game "{launch.id}" lacks {missing}, which Godot did not import; to import .blend files, install a '
                "Blender as new as they are, and set its path in Editor Settings > FileSystem > Import",
                stacklevel=1,
            )
        with ExitStack() as stack:
            connection = stack.enter_context(closing(_connect(replace(launch, window=False), 0, pictures=False)))
            roles = _greet(connection)
            connection.ask({"type": "reset"})
            first, second = (_count_done(connection.ask(_idle_step(roles))) for _ in range(2))
            if missing and second:  # A game can do without its scenery, but not without its floor.
                raise BadInput(f'game "{launch.id}" does not work without {missing}: its episodes end at once')
            _descriptions[launch.id, launch.scene] = _Description(roles, first > second)
            if launch.id == EDITOR:
                _from_editor.append(connection)
                stack.pop_all()
    return _descriptions[launch.id, launch.scene]


def _count_done(reply: dict[str, Any]) -> int:
    return sum(map(bool, done)) if isinstance(done := reply.get("done"), list) else 0


def _idle_step(roles: tuple[Role, ...]) -> dict[str, Any]:
    return {"type": "action", "action": list(map(idle_action, roles))}


def _connect(launch: Launch, seed: int, *, pictures: bool) -> Connection:
    return _from_editor.pop() if launch.id == EDITOR and _from_editor else Connection(launch, seed, pictures=pictures)


def _greet(connection: Connection) -> tuple[Role, ...]:
    try:
        return read_roles(connection.greet())
    except ValueError as error:
        raise connection.fail(str(error)) from None
