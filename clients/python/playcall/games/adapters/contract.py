"""Checks that an environment gives only what a server would accept, and converts actions to the environment's types."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, join, nest, pick
from playcall.formats.spec import ACTION_MASK, GameSpec, Space, without_counts
from playcall.games.adapters.building import Env
from playcall.games.adapters.lists import LISTS_UP_TO, most_rows, row_space, rows_of
from playcall.games.adapters.masks import MASK_METHOD, MaskReader
from playcall.games.adapters.spaces import flatten_space


class GameContract:
    def __init__(
        self,
        observations: spaces.Space[Any],
        actions: spaces.Space[Any],
        game: GameSpec,
        *,
        nested: bool = False,
        mask_method: bool = False,
    ) -> None:
        """`nested` is passed to MaskReader. With `mask_method`, masks come from the environment's `action_masks()`."""
        self.masks = MaskReader(observations, actions, game, nested=nested)
        seen = self.masks.space
        self.observations, self.actions = flatten_space(seen, up_to=most_rows(game, seen)), flatten_space(actions)
        self._arrays = [space for space in without_counts(self.observations) if not space.count]
        sequences: list[tuple[Space, Any]] = [
            (space, pick(seen, space.name)) for space in self.observations if space.count
        ]
        self._lists = [(s, own, *flatten_space(row_space(own, s.name), s.name)) for s, own in sequences]
        self._game, self._mask_method = f'game "{game.id}"', mask_method
        self._own_actions = {space.name: pick(actions, space.name) for space in self.actions}
        self._first_choices = np.cumsum([0, *(count for space in self.actions for count in space.choices)])[:-1]

    def reset(self, env: Env, seed: int, options: Mapping[str, Any] | None = None) -> Any:
        try:
            result = env.reset(seed=seed, options=dict(options)) if options else env.reset(seed=seed)
        except TypeError as error:
            if "reset() got an unexpected keyword argument" in str(error):
                raise self._old_api("`reset` must take `seed` and `options`") from error
            raise
        if not (isinstance(result, tuple | list) and len(result) == 2 and isinstance(result[1], Mapping | None)):
            raise self._old_api("`reset` must return (observation, info)")
        observation, names = self._observe(env, *result), [space.name for space in without_counts(self.observations)]
        if names != [""] and (found := sorted(_member_names(observation, "", names))) != sorted(names):
            raise BadInput(f"{self._game} gave an observation with the members {found}, but its space has {names}")
        return observation

    def step(self, env: Env, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        try:
            observation, reward, terminated, truncated, info = env.step(action)
        except ValueError as error:
            # Any wrapper on the way may be the first to unpack the result.
            if "(expected 5, got 4)" in str(error):
                raise self._old_api("`step` must return (observation, reward, terminated, truncated, info)") from error
            raise
        return (
            observation if terminated else self._observe(env, observation, info),
            reward if isinstance(reward, float | int) else self.number(reward),
            terminated,
            truncated,
            info,
        )

    def stack(self, observations: Sequence[Any], *, final: bool = False) -> ArrayDict:
        """Copies the observations into one row each. A `final` one gets no action, so its mask may allow nothing."""
        stacked = {space.name: self._rows(space, self._members(space, observations)) for space in self._arrays}
        for space, sequence, row in self._lists:
            stacked |= self._padded(space, sequence, row, self._members(space, observations))
        if ACTION_MASK in stacked and not final and len(self._first_choices):
            allowed = stacked[ACTION_MASK].reshape(len(observations), -1) != 0
            if (
                allowed.shape[1] > self._first_choices[-1]
                and not np.logical_or.reduceat(allowed, self._first_choices, 1).all()
            ):
                raise BadInput(f'{self._game} gave an "{ACTION_MASK}" that allows nothing; each action needs a choice')
        return stacked

    def split(self, actions: ArrayDict) -> list[Any]:
        """Each copy's action, as `env.step` takes it."""
        columns = [_in_own_type(self._own_actions[name], rows) for name, rows in actions.items()]
        if "" in actions:
            return columns[0]
        return [nest(dict(zip(actions, row, strict=True))) for row in zip(*columns, strict=True)]

    def unbatch(self, observations: Any) -> ArrayDict:
        """Copies the observations of a vector, whose members already have a row for each copy."""
        arrays = {space.name: self._rows(space, *self._members(space, [observations])) for space in self._arrays}
        for space, sequence, row in self._lists:
            arrays |= self._padded(space, sequence, row, *self._members(space, [observations]))
        return arrays

    def batch(self, actions: ArrayDict) -> Any:
        """Every copy's action, as a vector's `step` takes them."""
        return nest({name: _in_own_dtype(self._own_actions[name], rows) for name, rows in actions.items()})

    def _observe(self, env: Env, observation: Any, info: Any) -> Any:
        if self._mask_method and not self.masks.ignores:
            info = {ACTION_MASK: env.get_wrapper_attr(MASK_METHOD)()}
        return self.masks.read(observation, info)

    def _members(self, space: Space, observations: Sequence[Any]) -> list[Any]:
        try:
            return [pick(observation, space.name) for observation in observations]
        except (LookupError, TypeError):
            raise self._bad_observation(space, "is missing") from None

    def _padded(self, space: Space, sequence: Any, row: Space, lists: Sequence[Any]) -> ArrayDict:
        """Each copy's list, padded with zeros, and its count."""
        try:
            entities = [rows_of(sequence, each) for each in lists]
        except (LookupError, TypeError, ValueError):
            raise self._bad_observation(space, f"is not a sequence of {sequence.feature_space}") from None
        counts, padded = np.array(list(map(len, entities)), np.int32), space.zeros(len(entities))
        if (most := counts.max()) > space.shape[0]:
            raise self._bad_observation(
                space, f'has {most} rows, but has room for {space.shape[0]}; raise the game option "{LISTS_UP_TO}"'
            )
        if most:
            present = np.arange(space.shape[0]) < counts[:, None]
            padded[present] = self._rows(row, [entity for each in entities for entity in each])
        return {space.name: padded, space.count: counts}

    def _rows(self, space: Space, members: Sequence[Any]) -> Array:
        try:
            rows = np.array(members)
        except ValueError:
            shapes = {np.asarray(member, object).shape for member in members} - {space.shape}
            raise self._wrong_shape(space, min(shapes, default=())) from None
        if rows.dtype.kind not in "biuf":
            raise self._bad_observation(space, f"is not an array of numbers: it is a {type(members[0]).__name__}")
        if rows.shape[1:] != space.shape:
            raise self._wrong_shape(space, rows.shape[1:])
        if rows.dtype != space.dtype:
            with np.errstate(over="ignore", invalid="ignore"):
                given, rows = rows, rows.astype(space.dtype)
            if space.dtype.kind != "f" and (changed := rows != given).any():
                raise self._bad_observation(space, f"holds {given[changed][0]:g}, which does not fit {space.dtype}")
        if space.discrete and (outside := (rows < space.bounds[0]) | (rows > space.bounds[1])).any():
            low, high = (np.broadcast_to(bound, rows.shape)[outside][0] for bound in space.bounds)
            raise self._bad_observation(
                space, f"holds {rows[outside][0]}, outside its choices, {low:.0f} to {high:.0f}"
            )
        return rows

    def number(self, reward: Any) -> float:
        array = np.asarray(reward)
        if array.size != 1 or array.dtype.kind not in "biuf":
            raise BadInput(f"{self._game} gave the reward {' '.join(repr(reward).split())}, which is not one number")
        return float(array.item())

    def _wrong_shape(self, space: Space, shape: tuple[int, ...]) -> BadInput:
        return self._bad_observation(space, f"has shape {list(shape)}, but its space has shape {list(space.shape)}")

    def _bad_observation(self, space: Space, fault: str) -> BadInput:
        member = f'observation "{space.name}"' if space.name else "the observation"
        return BadInput(f"{member} of {self._game} {fault}")

    def _old_api(self, rule: str) -> BadInput:
        return BadInput(f"{self._game} follows the old Gym API; in Gymnasium, {rule}")


def _in_own_type(space: spaces.Space[Any], rows: Array) -> list[Any]:
    if isinstance(space, spaces.Discrete):
        return list(rows.tolist())
    rows = _in_own_dtype(space, rows)
    return [rows[row, ...] for row in range(len(rows))]


def _in_own_dtype(space: spaces.Space[Any], rows: Array) -> Array:
    if isinstance(space, spaces.Box) and rows.dtype != space.dtype:
        # The spec's float32 cannot hold every bound, such as a float64 that is pinned at 0.1.
        rows = rows.clip(space.low, space.high)
    return rows.astype(space.dtype)


def _member_names(value: Any, path: str, known: list[str]) -> Iterator[str]:
    if path in known or not isinstance(value, Mapping | tuple | list):
        yield path
    else:
        for key in value if isinstance(value, Mapping) else range(len(value)):
            yield from _member_names(value[key], join(path, str(key)), known)
