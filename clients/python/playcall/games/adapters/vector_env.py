"""A Gymnasium `VectorEnv` or an EnvPool, whose copies all step in one call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv
from gymnasium.vector.utils import iterate

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import ACTION_MASK, GameSpec
from playcall.games.adapters.building import make_vector, reset_options_of
from playcall.games.adapters.contract import GameContract
from playcall.games.adapters.masks import MASK_METHOD, READ_MASKS
from playcall.games.adapters.user_code import ENVPOOL
from playcall.games.adapters.vector import Games, TimeStep


class VectorEnvGames:
    """Gives the same time steps whichever way the vector starts a new episode.

    With `SAME_STEP`, the final observations are in the info. With `DISABLED`, this class resets the copies that
    ended, and it does so with `NEXT_STEP` too if the vector allows it. Otherwise such a copy *rests*: its next action
    is ignored, and that step only brings its first observation.
    """

    def __init__(self, game: GameSpec, count: int, *, render: bool = False) -> None:
        """A callable that takes no `num_envs` decides the number of copies itself."""
        self.spec, self._render = game, render
        self._env = env = make_vector(game, count, render=render)
        self.count = env.num_envs
        self.frames_per_second = float(env.metadata.get("render_fps") or 30)
        self.final_frame: Array | None = None
        if "autoreset_mode" not in env.metadata:
            raise BadInput(f'the vector "{game.id}" must say when it resets a copy, in metadata["autoreset_mode"]')
        self._mode = AutoresetMode(env.metadata["autoreset_mode"])
        of_single_envs = isinstance(env, SyncVectorEnv | AsyncVectorEnv)
        self.rests = self._mode is AutoresetMode.NEXT_STEP and not (of_single_envs or game.id.startswith(ENVPOOL))
        self._mask_method = isinstance(env.unwrapped, SyncVectorEnv | AsyncVectorEnv) and all(
            self.call("has_wrapper_attr", [MASK_METHOD], {})
        )
        if self._mask_method or ACTION_MASK in env.reset()[1]:
            game = replace(game, options={READ_MASKS: True} | game.options)
        self._contract = GameContract(env.single_observation_space, env.single_action_space, game)
        self.observations, self.actions = self._contract.observations, self._contract.actions
        self._limit = None if game.factory is None else game.options.get("max_episode_steps")
        self._reset_options: Mapping[str, Any] = {}
        if options := reset_options_of(game):
            self.set_reset_options(options)

    def reset(self, seed: int) -> ArrayDict:
        if self.spec.id.startswith(ENVPOOL):
            # A pool takes its seed only when it is made.
            self._env.close()
            self._env = make_vector(self.spec, self.count, render=self._render, seed=seed % (2**31 - self.count))
            observations, info = self._env.reset()
        else:
            options = {"options": dict(self._reset_options)} if self._reset_options else {}
            observations, info = self._env.reset(seed=seed, **options)
        self._lengths, self._resting = np.zeros(self.count, int), np.zeros(self.count, bool)
        return self._read(observations, info)

    def step(self, actions: ArrayDict) -> TimeStep:
        given, rewards, terminated, truncated, info = self._env.step(self._contract.batch(actions))
        if np.shape(rewards) != (self.count,):
            raise BadInput(f'the vector "{self.spec.id}" gave {np.size(rewards)} rewards for {self.count} copies')
        observations, terminated = self._read(given, info), np.array(terminated, bool)
        self._lengths += ~self._resting
        truncated = self._with_time_limit(np.array(truncated, bool), terminated) & ~terminated
        ended, finals = terminated | truncated, {}
        if truncated.any():
            finals = self._finals(observations, info, truncated)
        self._lengths[ended] = 0
        infos = self._last_infos(info, ended) if info and ended.any() else ()
        if self.rests:
            self._resting = ended
        elif ended.any() and self._mode is not AutoresetMode.SAME_STEP:
            self._start_episodes(observations, ended)
        return TimeStep(observations, np.array(rewards, float), terminated, truncated, finals, infos, rests=self.rests)

    def set_reset_options(self, options: Mapping[str, Any]) -> bool:
        """A vector that resets its own copies must keep the options of its last `reset`, as Gymnasium's do."""
        if self.spec.id.startswith(ENVPOOL):
            raise BadInput('EnvPool takes no options when it resets, so it cannot follow a "curriculum"')
        resets_itself = self.rests or self._mode is AutoresetMode.SAME_STEP
        if resets_itself and isinstance(self._env.unwrapped, SyncVectorEnv | AsyncVectorEnv):
            raise BadInput(
                f'the vector "{self.spec.id}" resets its copies with no options, so it cannot follow a "curriculum"; '
                "give it the autoreset mode DISABLED"
            )
        self._reset_options = options
        return not resets_itself

    def call(self, method: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
        """A vector that holds no single environments has only its own methods, and gives one result."""
        vector = self._env.unwrapped
        if isinstance(vector, SyncVectorEnv | AsyncVectorEnv):
            return list(vector.call(method, *arguments, **keywords))
        if method == "has_wrapper_attr":
            return [hasattr(vector, *arguments)]
        if not callable(found := getattr(vector, method, None)):
            raise BadInput(f'the vector "{self.spec.id}" has no method "{method}"')
        return [found(*arguments, **keywords)]

    def frame(self) -> Array:
        frames: Any = self._env.render()
        if frames is None or frames[0] is None:
            raise BadInput(f'the vector "{self.spec.id}" cannot be drawn')
        return np.asarray(frames[0])

    def save(self) -> Any:
        return None

    def restore(self, saved: Any) -> bool:
        """A vector seeds only its first episodes, so a later one cannot be played again."""
        return False

    def close(self) -> None:
        self._env.close()

    def _read(self, observations: Any, info: Mapping[str, Any]) -> ArrayDict:
        if self._mask_method:
            masks = self.call(MASK_METHOD, [], {})
        elif ACTION_MASK in info or any(space.name == ACTION_MASK for space in self.observations):
            masks = _masks_by_copy(info, self.count)
        else:
            return self._contract.unbatch(observations)
        rows = zip(iterate(self._env.observation_space, observations), masks, strict=True)
        # A copy that has ended may allow nothing.
        return self._contract.stack([self._with_mask(row, mask) for row, mask in rows], final=True)

    def _with_mask(self, observation: Any, mask: Any) -> Any:
        return self._contract.masks.read(observation, {ACTION_MASK: mask})

    def _finals(self, observations: ArrayDict, info: Mapping[str, Any], truncated: Array) -> ArrayDict:
        if self._mode is not AutoresetMode.SAME_STEP:
            return {name: array[truncated] for name, array in observations.items()}
        if "final_obs" not in info:
            raise BadInput(f'the vector "{self.spec.id}" resets in the same step, so its info must have "final_obs"')
        masks, rows = _masks_by_copy(info.get("final_info", {}), self.count), np.flatnonzero(truncated)
        return self._contract.stack([self._with_mask(info["final_obs"][row], masks[row]) for row in rows], final=True)

    def _last_infos(self, info: Mapping[str, Any], ended: Array) -> list[dict[str, Any]]:
        """Only the entries that hold one value for each copy. Those of a copy that has not ended are left out."""
        last = info.get("final_info", {}) if self._mode is AutoresetMode.SAME_STEP else info
        infos: list[dict[str, Any]] = [{} for _ in range(self.count)]
        for key, values in last.items():
            if isinstance(values, np.ndarray) and values.shape == (self.count,) and not str(key).startswith("_"):
                for row in np.flatnonzero(ended & last.get(f"_{key}", True)):
                    infos[row][key] = values[row]
        return infos

    def _start_episodes(self, observations: ArrayDict, ended: Array) -> None:
        first = self._read(*self._env.reset(options={**self._reset_options, "reset_mask": ended.copy()}))
        for name, array in first.items():
            # EnvPool gives only the copies that it has reset.
            observations[name][ended] = array[ended] if len(array) == self.count else array

    def _with_time_limit(self, truncated: Array, terminated: Array) -> Array:
        """Applies `max_episode_steps` to a callable's vector, which is not given that option."""
        if self._limit is None or not (overrun := (self._lengths >= self._limit) & ~(truncated | terminated)).any():
            return truncated
        if self.rests or self._mode is AutoresetMode.SAME_STEP:
            raise BadInput(
                f"an episode went past {self._limit:,} steps, and this vector cannot end one copy's episode early; "
                "give its environments a time limit of their own that is no longer"
            )
        limited: Array = truncated | overrun
        return limited


def rests(games: Games) -> bool:
    """Whether a copy spends a step between its episodes, which its player must leave out."""
    return isinstance(games, VectorEnvGames) and games.rests


def _masks_by_copy(info: Mapping[str, Any], count: int) -> list[Any]:
    """A vector's info holds each key for all the copies, beside `_KEY`, which says which copies gave it."""
    if ACTION_MASK not in info:
        return [None] * count
    given = info.get(f"_{ACTION_MASK}", [True] * count)
    return [_row_of(info[ACTION_MASK], row) if given[row] else None for row in range(count)]


def _row_of(values: Any, row: int) -> Any:
    if isinstance(values, Mapping):
        return {key: _row_of(each, row) for key, each in values.items() if not key.startswith("_")}
    return values[row]
