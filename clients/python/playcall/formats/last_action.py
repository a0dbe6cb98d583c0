"""How a policy's state remembers its last action, for whoever must write another action there."""

import numpy as np

from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import PolicySpec, Space

LAST_ACTION = "last_action"
# Many games write "no bound" as the largest float.
_UNBOUNDED = 1e30


def remembered(spec: PolicySpec, actions: ArrayDict) -> Array | None:
    """The rows of the state `last_action` after these actions, or None if the policy keeps no such state.

    `spec` is in the order of the policy's own file.
    """
    last = next((space for space in spec.state if space.name == LAST_ACTION and space.dtype == np.float32), None)
    if not last or (features := _features(spec, actions)).shape[1] != last.size:
        return None
    return features.reshape(-1, *last.shape)


def _features(spec: PolicySpec, actions: ArrayDict) -> Array:
    """Actions as a policy remembers them: each choice one-hot, and then each amount with its bounds at -1 and 1."""
    columns = np.arange(max(spec.branches, default=0))
    one_hots, amounts = [], []
    for space in spec.actions:
        array = actions[space.name]
        if space.discrete:
            one_hots.append((choice_numbers(space, array)[..., None] == columns).reshape(len(array), -1))
        else:
            scaled = (np.abs(space.bounds) < _UNBOUNDED).all(axis=0)
            low, high = np.where(scaled, space.bounds[0], -1), np.where(scaled, space.bounds[1], 1)
            radius = np.where(high > low, (high - low) / 2, np.inf)
            amounts.append(((array - (low + high) / 2) / radius).reshape(len(array), -1))
    return np.concatenate(one_hots + amounts, axis=1, dtype=np.float32)


def choice_numbers(space: Space, array: Array) -> Array:
    """[B, elements], each counted from 0."""
    choices: Array = (array - space.bounds[0]).astype(np.intp).reshape(len(array), -1)
    return choices
