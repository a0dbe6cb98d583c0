"""Any Gymnasium game, stepped one copy after another."""

import zlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, pick
from playcall.formats.spec import GameSpec
from playcall.games.adapters.building import Env, make_one, reset_options_of
from playcall.games.adapters.contract import GameContract
from playcall.games.adapters.masks import MASK_METHOD, any_action, may_be_undeclared, with_masks_found
from playcall.games.adapters.vector import TimeStep, concatenated

_OWN_GAMES, _COMPOSITE = "playcall/", "playcall/Composite-v0"


class GymGames:
    """Episode k of copy r has the seed `seed + r + k * count`, so any number of copies plays the same episodes."""

    def __init__(self, game: GameSpec, count: int, *, render: bool = False, seed_stride: int | None = None) -> None:
        """`seed_stride` replaces `count` in that sum, for copies that are a share of a larger number."""
        self.spec, self.count = game, count
        self._render, self._seed_stride = render, seed_stride or count
        game = with_masks_found(game, partial(_play_one_step, game))
        self._copies = [make_one(game, render=render and row == 0) for row in range(count)]
        self._contract = _contract_of(self._copies[0], game)
        self.observations, self.actions = self._contract.observations, self._contract.actions
        self.frames_per_second = float(self._copies[0].metadata.get("render_fps") or 30)
        self.final_frame: Array | None = None
        self._next_seeds = list(range(count))
        self._episode_actions: list[list[Any]] = [[] for _ in range(count)]
        self._reset_options = reset_options_of(game)
        self._episode_options = [self._reset_options] * count
        self._observations: ArrayDict = {}

    def reset(self, seed: int) -> ArrayDict:
        self._next_seeds = list(range(seed, seed + self.count))
        self._observations = self._contract.stack([self._start_episode(row) for row in range(self.count)])
        return self._observations

    def step(self, actions: ArrayDict) -> TimeStep:
        contract, observations, finals, infos = self._contract, [], [], []
        rewards = np.zeros(self.count)
        terminated, truncated = np.zeros((2, self.count), bool)
        for row, (copy, action) in enumerate(zip(self._copies, contract.split(actions), strict=True)):
            self._episode_actions[row].append(action)
            observation, rewards[row], over, timed_out, info = contract.step(copy, action)
            infos.append(info)
            if over:
                terminated[row] = True
            elif timed_out:
                truncated[row] = True
                # Copied now, since a game may write its next observation into the same array.
                finals.append(contract.stack([observation], final=True))
            if over or timed_out:
                if row == 0 and self._render:
                    self.final_frame = self.frame().copy()
                observation = self._start_episode(row)
            observations.append(observation)
        self._observations = contract.stack(observations)
        return TimeStep(self._observations, rewards, terminated, truncated, concatenated(finals), infos)

    def set_reset_options(self, options: Mapping[str, Any]) -> bool:
        self._reset_options = dict(options)
        return True

    def call(self, method: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
        if not (self._copies[0].has_wrapper_attr(method) and callable(self._copies[0].get_wrapper_attr(method))):
            raise BadInput(f'neither game "{self.spec.id}" nor its wrappers have a method "{method}"')
        return [copy.get_wrapper_attr(method)(*arguments, **keywords) for copy in self._copies]

    def frame(self) -> Array:
        return np.asarray(self._copies[0].render())

    def save(self) -> Any:
        """Each episode's seed and options, and the actions since, which restores any deterministic game."""
        taken = [
            [
                {space.name: np.asarray(pick(action, space.name)).tolist() for space in self.actions}
                for action in episode
            ]
            for episode in self._episode_actions
        ]
        return {
            "seeds": [seed - self._seed_stride for seed in self._next_seeds],
            "options": list(self._episode_options),
            "taken": taken,
            "seen": _checksum(self._observations),
        }

    def restore(self, saved: Any) -> bool:
        self._next_seeds = list(saved["seeds"])
        observations = []
        for row, episode in enumerate(saved["taken"]):
            observation = self._start_episode(row, saved["options"][row] if "options" in saved else None)
            for members in episode:
                (action,) = self._contract.split({s.name: np.array([members[s.name]], s.dtype) for s in self.actions})
                self._episode_actions[row].append(action)
                observation, _, over, timed_out, _ = self._contract.step(self._copies[row], action)
                if over or timed_out:
                    return False
            observations.append(observation)
        self._observations = self._contract.stack(observations)
        return bool(_checksum(self._observations) == saved["seen"])

    def close(self) -> None:
        for copy in self._copies:
            copy.close()

    def _start_episode(self, row: int, options: Mapping[str, Any] | None = None) -> Any:
        self._episode_options[row] = self._reset_options if options is None else options
        observation = self._contract.reset(self._copies[row], self._next_seeds[row], self._episode_options[row])
        self._next_seeds[row] += self._seed_stride
        self._episode_actions[row] = []
        return observation


def _contract_of(env: Env, game: GameSpec) -> GameContract:
    mask_method = env.has_wrapper_attr(MASK_METHOD) and callable(env.get_wrapper_attr(MASK_METHOD))
    return GameContract(env.observation_space, env.action_space, game, mask_method=mask_method)


def _play_one_step(game: GameSpec) -> None:
    """Looks for an undeclared mask in a spare copy, so that the real copies are left untouched."""
    if game.id.startswith(_OWN_GAMES) and game.id != _COMPOSITE:
        return  # Playcall's own environments give no masks, and StarCraft II is slow to start.
    with make_one(game) as env:
        if may_be_undeclared(env.observation_space, env.action_space):
            contract = _contract_of(env, game)
            contract.reset(env, 0, reset_options_of(game))
            contract.step(env, any_action(env.action_space))


def _checksum(observations: ArrayDict) -> int:
    return zlib.crc32(b"".join(array.tobytes() for array in observations.values()))
