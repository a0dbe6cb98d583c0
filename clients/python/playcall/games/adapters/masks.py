"""Turns a game's action mask, in any of its usual places and forms, into the one flat member that a policy takes."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.formats.spec import ACTION_MASK, GameSpec

READ_MASKS = "read_masks"
"""The environment option that says whether to read masks. If it is unset, a brief trial of the environment decides."""
MASK_METHOD = "action_masks"
"""The method through which environments give masks to Stable-Baselines3's MaskablePPO."""

_OBSERVATION = "observation"


class MaskReader:
    """Reads the masks of one agent. `space` is what its policy sees, and `read` gives observations of that space."""

    def __init__(
        self, observations: spaces.Space[Any], actions: spaces.Space[Any], game: GameSpec, *, nested: bool = False
    ) -> None:
        """With `nested`, even a dictionary becomes the member "observation" when a mask is put beside it."""
        self._actions, self._choices, self._game = actions, _count_choices(actions), f'game "{game.id}"'
        self._members = dict(observations.spaces) if isinstance(observations, spaces.Dict) else {}
        declared, option = self._members.get(ACTION_MASK), _option(game)
        self.ignores = option is False or not self._choices
        self._masked = not self.ignores and (declared is not None or option is True)
        self._wraps = self._masked and declared is None and (nested or not self._members)
        self.space = observations
        if self._masked and (declared is None or isinstance(declared, spaces.Tuple | spaces.Dict)):
            members = {_OBSERVATION: observations} if self._wraps else self._members
            self.space = spaces.Dict(members | {ACTION_MASK: spaces.MultiBinary(self._choices)})

    def read(self, observation: Any, info: Any) -> Any:
        """A step that gives no mask allows everything."""
        if self.ignores:
            return observation
        mask = _find_mask(observation, info)
        if not self._masked:
            if mask is not None:
                raise UndeclaredMask(
                    f'{self._game} gave an "{ACTION_MASK}" only after its first steps, so the policy takes none; '
                    f'give one from `reset` on, or set the game option "{READ_MASKS}" to true, or to false to ignore it'
                )
            return observation
        if isinstance(observation, Mapping):
            observation = {key: member for key, member in observation.items() if key != ACTION_MASK}
            if observation.keys() == {_OBSERVATION} and _OBSERVATION not in self._members:
                observation = observation[_OBSERVATION]
        if self._wraps:
            observation = {_OBSERVATION: observation}
        # An observation of the wrong kind is left for the contract to refuse.
        return observation | {ACTION_MASK: self._flat(mask)} if isinstance(observation, dict) else observation

    def _flat(self, mask: Any) -> Any:
        assert isinstance(self.space, spaces.Dict)
        member = self.space[ACTION_MASK]
        assert member.shape is not None
        if isinstance(mask, np.ndarray) and (mask.shape, mask.dtype) == (member.shape, member.dtype):
            return mask
        try:
            return _flatten(mask, self._actions).reshape(member.shape)
        except ValueError:
            raise BadInput(
                f'the "{ACTION_MASK}" of {self._game} does not fit its actions, {self._actions}; give one array of '
                f"{self._choices} zeros and ones, or what `action_space.sample(mask=...)` takes, "
                f'or set the game option "{READ_MASKS}" to false'
            ) from None


class UndeclaredMask(BadInput):
    """A game gave a mask for which the policy has no input."""


def with_masks_found(game: GameSpec, play_briefly: Callable[[], None]) -> GameSpec:
    """Returns the environment, with `read_masks` turned on if `play_briefly` meets an undeclared mask."""
    if _option(game) is None:
        try:
            play_briefly()
        except UndeclaredMask:
            return replace(game, options=game.options | {READ_MASKS: True})
    return game


def may_be_undeclared(observations: spaces.Space[Any], actions: spaces.Space[Any]) -> bool:
    """Whether these spaces could have a mask but declare none, so that only playing can show if there is one."""
    declared = isinstance(observations, spaces.Dict) and ACTION_MASK in observations.spaces
    return not declared and _count_choices(actions) > 0


def any_action(actions: spaces.Space[Any]) -> Any:
    """Returns the same action every time, so that every process finds the same masks."""
    (actions := deepcopy(actions)).seed(0)
    action = actions.sample()
    return int(action) if isinstance(actions, spaces.Discrete) else action


def _option(game: GameSpec) -> bool | None:
    if not isinstance(option := game.options.get(READ_MASKS), bool | None):
        raise BadInput(f'the option "{READ_MASKS}" is true or false, not {option!r}')
    return option


def _find_mask(*places: Any) -> Any:
    for place in places:
        if isinstance(place, Mapping) and (mask := place.get(ACTION_MASK)) is not None:
            return mask
    return None


def _count_choices(actions: spaces.Space[Any]) -> int:
    match actions:
        case spaces.Discrete():
            return int(actions.n)
        case spaces.MultiDiscrete():
            return int(actions.nvec.sum())
        case spaces.MultiBinary():
            return 2 * int(np.prod(actions.shape))
        case spaces.Dict():
            return sum(map(_count_choices, actions.values()))
        case spaces.Tuple():
            return sum(map(_count_choices, actions))
    return 0


def _flatten(mask: Any, actions: spaces.Space[Any]) -> Array:
    """Whether each choice is allowed, in the order of the spec. Raises ValueError if the mask does not fit."""
    choices = _count_choices(actions)
    if mask is None or not choices:
        return np.ones(choices, bool)
    if isinstance(actions, spaces.Dict) and isinstance(mask, Mapping) and mask.keys() <= actions.keys():
        return np.concatenate([_flatten(mask.get(key), part) for key, part in actions.items()])
    if isinstance(actions, spaces.Tuple) and _has_parts(mask):
        # A space cannot hold the None that stands for a continuous part, so a mask may leave such parts out.
        parts = list(actions) if len(mask) == len(actions) else list(filter(_count_choices, actions))
        return np.concatenate([_flatten(each, part) for each, part in zip(mask, parts, strict=True)])
    if isinstance(actions, spaces.MultiDiscrete) and _has_parts(mask):
        pairs = zip(_arrays_in(mask), actions.nvec.flat, strict=True)
        return np.concatenate(
            [np.ones(count, bool) if each is None else _allowed(each, count) for each, count in pairs]
        )
    if isinstance(actions, spaces.MultiBinary) and np.shape(mask) == actions.shape:
        # In Gymnasium's form, 0 and 1 force that value, and 2 allows both.
        forced = np.ravel(mask)
        return np.stack([forced != 1, forced != 0], 1).ravel()
    return _allowed(mask, choices)


def _allowed(mask: Any, choices: int) -> Array:
    array = np.asarray(mask)
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise ValueError("a mask holds finite numbers")
    allowed: Array = array.reshape(choices) != 0
    return allowed


def _has_parts(mask: Any) -> bool:
    return isinstance(mask, tuple | list) and not all(map(np.isscalar, mask))


def _arrays_in(mask: Any) -> Iterator[Any]:
    if _has_parts(mask):
        for part in mask:
            yield from _arrays_in(part)
    elif isinstance(mask, np.ndarray) and mask.ndim > 1:
        yield from mask.reshape(-1, mask.shape[-1])
    else:
        yield mask
