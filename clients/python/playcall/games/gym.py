"""Any Gymnasium game, stepped one copy after another."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, Members, nest, pick
from playcall.formats.spec import GameSpec
from playcall.games.hidden import HideElements
from playcall.games.spaces import members_of
from playcall.games.vector import Outcome


class GymGames:
    """Episode k of copy r has the seed `seed + r + k * count`, so any number of copies plays the same episodes."""

    def __init__(self, game: GameSpec, count: int, *, render: bool = False) -> None:
        self.count = count
        self._copies = [make_one(game, render=render and row == 0) for row in range(count)]
        first = self._copies[0]
        self.observations = members_of(first.observation_space)
        self.actions = members_of(first.action_space)
        self.frames_per_second = float(first.metadata.get("render_fps") or 30)
        self._next_seeds = list(range(count))

    def reset(self, seed: int) -> Members:
        self._next_seeds = list(range(seed, seed + self.count))
        return self._stack([self._start_episode(row) for row in range(self.count)])

    def step(self, actions: Members) -> Outcome:
        observations, finals = [], []
        rewards = np.zeros(self.count)
        terminated, truncated = np.zeros((2, self.count), bool)
        for row, (copy, action) in enumerate(zip(self._copies, self._split(actions), strict=True)):
            observation, rewards[row], over, out_of_time, _ = copy.step(action)
            if over:
                terminated[row] = True
            elif out_of_time:
                truncated[row] = True
                # Copied now, since a game may write its next observation into the same array.
                finals.append(nest({name: rows[0] for name, rows in self._stack([observation]).items()}))
            observations.append(self._start_episode(row) if over or out_of_time else observation)
        return Outcome(self._stack(observations), rewards, terminated, truncated, self._stack(finals) if finals else {})

    def frame(self) -> Array:
        return np.asarray(self._copies[0].render())

    def close(self) -> None:
        for copy in self._copies:
            copy.close()

    def _start_episode(self, row: int) -> Any:
        observation, _ = self._copies[row].reset(seed=self._next_seeds[row])
        self._next_seeds[row] += self.count
        return observation

    def _stack(self, observations: Sequence[Any]) -> Members:
        return {
            space.name: np.array([pick(observation, space.name) for observation in observations], space.dtype)
            for space in self.observations
        }

    def _split(self, actions: Members) -> list[Any]:
        columns = {name: rows.tolist() if rows.ndim == 1 else list(rows.copy()) for name, rows in actions.items()}
        return columns.get("") or [nest({name: columns[name][row] for name in columns}) for row in range(self.count)]


def make_one(game: GameSpec, *, render: bool = False) -> gymnasium.Env[Any, Any]:
    """One copy of a game. The option `hide` is Playcall's; the rest go to `gymnasium.make`."""
    options = dict(game.options)
    hidden = options.pop("hide", None)
    if render:
        options["render_mode"] = "rgb_array"
    try:
        env = gymnasium.make(game.id, disable_env_checker=True, **options)
    except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
        raise BadInput(f'game "{game.id}" cannot be built: {" ".join(str(error).split())}') from error
    if render and "rgb_array" not in env.metadata.get("render_modes", ()):
        raise BadInput(f'game "{game.id}" cannot be drawn: it has no "rgb_array" render mode')
    return env if hidden is None else HideElements(env, hidden)
