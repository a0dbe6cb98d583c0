"""Samples of observations, which the trainer, the server and `trainer explain` all take in the same way."""

import numpy as np

from playcall.formats.distributions import CHANGE_PERCENTILE, PERCENTILES, Distribution
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space

STRIDE = 7
"""One step in this many is sampled."""
_MOST_ELEMENTS = 256
_POOLED_ELEMENTS = 61
_LIST_ROWS = 16
_MOST_MEMBERS = 64


def sampled_spaces(spec: PolicySpec) -> list[Space]:
    """The members that are described, with the counts of their lists."""
    spaces = [space for space in spec.observations if space.name != ACTION_MASK and not space.critic_only]
    described = [space for space in spaces if not (space.count and is_pooled(space))][:_MOST_MEMBERS]
    names = {name for space in described for name in (space.name, space.count or space.name)}
    return [space for space in spaces if space.name in names]


def is_pooled(space: Space) -> bool:
    """The elements of a picture or other large member are described together."""
    return space.row_size > _MOST_ELEMENTS


def is_followed(space: Space) -> bool:
    """Whether its changes from step to step are sampled too. A list's rows may come in any order."""
    return space.dtype.kind == "f" and not (space.count or is_pooled(space))


def thinned(space: Space, observations: Array) -> Array:
    """The part of a member [N, ...] that a sample keeps. It works on torch's tensors too."""
    if space.count:
        return observations[:, :_LIST_ROWS]
    if is_pooled(space):
        # An odd step meets every column of a picture whose width is even.
        return observations.reshape(len(observations), -1)[:, :: space.size // _POOLED_ELEMENTS | 1]
    return observations


def columns(space: Space, sample: ArrayDict) -> tuple[Array, Array]:
    """A member's values with a column for each input, and the step of the thinned sample that each row is from.

    A list's padding is left out.
    """
    steps = len(sample[space.name])
    values = sample[space.name].astype(np.float64).reshape(-1, 1 if is_pooled(space) else space.row_size)
    origins, positions = np.divmod(np.arange(len(values)), max(len(values) // max(steps, 1), 1))
    real = positions < sample[space.count][origins] if space.count else slice(None)
    return values[real], origins[real]


def describe(name: str, values: Array, minimum: Array, maximum: Array, changes: Array | None = None) -> Distribution:
    """`values` and `changes` are of the trained policy's play, and the extremes are those of all training."""
    values = np.nan_to_num(values)
    sizes = np.nan_to_num(np.abs(changes.reshape(-1, values.shape[1]))) if changes is not None else values[:0]
    counted = [np.unique(column, return_counts=True) for column in values.T]
    return Distribution(
        name,
        np.minimum(minimum, values.min(0)),
        np.maximum(maximum, values.max(0)),
        np.percentile(values, PERCENTILES, 0),
        mode=np.array([distinct[counts.argmax()] for distinct, counts in counted]),
        mode_share=np.array([counts.max() / len(values) for _, counts in counted]),
        distinct_share=np.array([len(distinct) / len(values) for distinct, _ in counted]),
        change=np.percentile(sizes, CHANGE_PERCENTILE, 0) if len(sizes) else np.zeros(0),
    )
