"""Any Gymnasium game, stepped one copy after another."""

import zlib
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, nest, pick
from playcall.formats.spec import GameSpec
from playcall.games.adapters.spaces import flatten_space
from playcall.games.adapters.vector import TimeStep
from playcall.games.adapters.wrappers import HideElements


class GymGames:
    """Episode k of copy r has the seed `seed + r + k * count`, so any number of copies plays the same episodes."""

    def __init__(self, game: GameSpec, count: int, *, render: bool = False) -> None:
        self.spec, self.count = game, count
        self._copies = [make_one(game, render=render and row == 0) for row in range(count)]
        first = self._copies[0]
        self.observations = flatten_space(first.observation_space)
        self.actions = flatten_space(first.action_space)
        self.frames_per_second = float(first.metadata.get("render_fps") or 30)
        self._next_seeds = list(range(count))
        self._episode_actions: list[list[Any]] = [[] for _ in range(count)]
        self._observations: ArrayDict = {}

    def reset(self, seed: int) -> ArrayDict:
        self._next_seeds = list(range(seed, seed + self.count))
        self._observations = self._stack([self._start_episode(row) for row in range(self.count)])
        return self._observations

    def step(self, actions: ArrayDict) -> TimeStep:
        observations, finals, infos = [], [], []
        rewards = np.zeros(self.count)
        terminated, truncated = np.zeros((2, self.count), bool)
        for row, (copy, action) in enumerate(zip(self._copies, _split(actions), strict=True)):
            self._episode_actions[row].append(action)
            observation, rewards[row], over, timed_out, info = copy.step(action)
            infos.append(info)
            if over:
                terminated[row] = True
            elif timed_out:
                truncated[row] = True
                # Copied now, since a game may write its next observation into the same array.
                finals.append(nest({name: rows[0] for name, rows in self._stack([observation]).items()}))
            observations.append(self._start_episode(row) if over or timed_out else observation)
        self._observations = self._stack(observations)
        return TimeStep(
            self._observations, rewards, terminated, truncated, self._stack(finals) if finals else {}, infos
        )

    def frame(self) -> Array:
        return np.asarray(self._copies[0].render())

    def save(self) -> Any:
        """Each episode's seed and the actions since, which restores any deterministic game."""
        taken = [
            [
                {space.name: np.asarray(pick(action, space.name)).tolist() for space in self.actions}
                for action in episode
            ]
            for episode in self._episode_actions
        ]
        return {
            "seeds": [seed - self.count for seed in self._next_seeds],
            "taken": taken,
            "seen": _checksum(self._observations),
        }

    def restore(self, saved: Any) -> bool:
        self._next_seeds = list(saved["seeds"])
        observations = []
        for row, episode in enumerate(saved["taken"]):
            observation = self._start_episode(row)
            for members in episode:
                (action,) = _split({space.name: np.array([members[space.name]], space.dtype) for space in self.actions})
                self._episode_actions[row].append(action)
                observation, _, over, timed_out, _ = self._copies[row].step(action)
                if over or timed_out:
                    return False
            observations.append(observation)
        self._observations = self._stack(observations)
        return bool(_checksum(self._observations) == saved["seen"])

    def close(self) -> None:
        for copy in self._copies:
            copy.close()

    def _start_episode(self, row: int) -> Any:
        observation, _ = self._copies[row].reset(seed=self._next_seeds[row])
        self._next_seeds[row] += self.count
        self._episode_actions[row] = []
        return observation

    def _stack(self, observations: Sequence[Any]) -> ArrayDict:
        return {
            space.name: np.array([pick(observation, space.name) for observation in observations], space.dtype)
            for space in self.observations
        }


def _split(actions: ArrayDict) -> list[Any]:
    """Each copy's action, as `env.step` takes it."""
    columns = [rows.tolist() if rows.ndim == 1 else list(rows.copy()) for rows in actions.values()]
    return (
        columns[0]
        if "" in actions
        else [nest(dict(zip(actions, row, strict=True))) for row in zip(*columns, strict=True)]
    )


def _checksum(observations: ArrayDict) -> int:
    return zlib.crc32(b"".join(array.tobytes() for array in observations.values()))


def make_one(game: GameSpec, *, render: bool = False) -> gymnasium.Env[Any, Any]:
    """One copy of a game. The option `hide` is Playcall's; the rest go to `gymnasium.make`."""
    options = dict(game.options)
    hidden = options.pop("hide", None)
    if render:
        options["render_mode"] = "rgb_array"
    try:
        env = gymnasium.make(game.id, disable_env_checker=True, **options)
    except Exception as error:  # A game may refuse an option with any error.
        raise BadInput(f'game "{game.id}" cannot be built: {" ".join(str(error).split())}') from error
    if render and "rgb_array" not in env.metadata.get("render_modes", ()):
        raise BadInput(f'game "{game.id}" cannot be drawn: it has no "rgb_array" render mode')
    return env if hidden is None else HideElements(env, hidden)
