"""A Godot game with one policy, whose agents are the copies of a vector."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import GameSpec
from playcall.games.adapters.contract import GameContract
from playcall.games.adapters.godot.world import World
from playcall.games.adapters.vector import TimeStep, concatenated

CANNOT_BE_DRAWN = "a Godot game draws itself, so it takes neither --render nor --video; pass --game-option window=true"


class GodotGames:
    """The scene decides how many copies each process holds."""

    frames_per_second = 30.0
    final_frame: Array | None = None

    def __init__(self, game: GameSpec, processes: int = 1, *, render: bool = False) -> None:
        if render:
            raise BadInput(CANNOT_BE_DRAWN)
        self.spec, self._worlds = game, [World(game) for _ in range(processes)]
        first = self._worlds[0]
        if len(first.rows) > 1:
            raise BadInput(f'game "{game.id}" has the policies {" and ".join(first.rows)}, and this needs only one')
        self._role, self._agents = first.roles[0], len(first.roles)
        self._contract = GameContract(self._role.observations, self._role.actions, game)
        self.observations, self.actions = self._contract.observations, self._contract.actions
        self.count = self._agents * processes

    def reset(self, seed: int) -> ArrayDict:
        for number, world in enumerate(self._worlds):
            world.start(seed + number)
        return self._joined([world.reset() for world in self._worlds])

    def step(self, actions: ArrayDict) -> TimeStep:
        columns = [column.tolist() for column in actions.values()]
        rows = [dict(zip(actions, row, strict=True)) for row in zip(*columns, strict=True)]
        for number, world in enumerate(self._worlds):
            world.act(rows[number * self._agents : (number + 1) * self._agents])
        steps = [world.observe() for world in self._worlds]
        observations = self._joined([step.observations for step in steps])
        truncated = np.concatenate([step.truncated for step in steps])
        return TimeStep(
            observations,
            np.concatenate([step.rewards for step in steps]),
            np.concatenate([step.terminated for step in steps]),
            truncated,
            {name: array[truncated] for name, array in observations.items()} if truncated.any() else {},
            [info for step in steps for info in step.infos],
        )

    def set_reset_options(self, options: Mapping[str, Any]) -> bool:
        raise BadInput('a Godot RL Agents game takes no options when it resets, so it cannot follow a "curriculum"')

    def call(self, method: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
        if method != "has_wrapper_attr":
            raise BadInput(f'game "{self.spec.id}" has no method "{method}"')
        return [False]

    def frame(self) -> Array:
        raise BadInput(CANNOT_BE_DRAWN)

    def save(self) -> Any:
        return None

    def restore(self, saved: Any) -> bool:
        return False

    def close(self) -> None:
        for world in self._worlds:
            world.close()

    def _joined(self, observations: list[dict[str, ArrayDict]]) -> ArrayDict:
        return self._contract.unbatch(concatenated([each[self._role.policy] for each in observations]))
