"""The statistics that an agent's observations were normalised with, where its graph leaves that out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.formats.spec import Space
from playcall.formats.text import decode


@dataclass(frozen=True)
class ObservationStatistics:
    """In float64, as Stable-Baselines3's VecNormalize works."""

    mean: Array
    deviation: Array
    limit: float


class _Statistics(BaseModel):
    """Nothing has a default, since a wrong one would go unnoticed."""

    mean: Any
    var: Any
    epsilon: float = Field(ge=0)
    clip_obs: float | None = Field(gt=0)


def read_normalisers(path: Path, spaces: Sequence[Space]) -> dict[str, ObservationStatistics]:
    """By member. For several members, "mean" and "var" are objects with a key for each that is normalised."""
    try:
        stated = _Statistics.model_validate_json(decode(path.read_bytes()))
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadInput(": ".join([str(path), *map(str, problem["loc"]), problem["msg"].lower()])) from None
    by_name = {space.name: space for space in spaces}
    only = spaces[0].name if len(spaces) == 1 else ""
    means, variances = (value if isinstance(value, dict) else {only: value} for value in (stated.mean, stated.var))
    if not (means and means.keys() == variances.keys() <= by_name.keys()):
        raise BadInput(f'{path}: "mean" and "var" need the same keys, out of the members {list(by_name)}')
    normalisers = {}
    for name in means:
        mean = _numbers(f'{path}: "mean"', means[name], by_name[name])
        variance = _numbers(f'{path}: "var"', variances[name], by_name[name])
        if (variance < 0).any() or (variance + stated.epsilon == 0).any():
            raise BadInput(f'{path}: "var" must not be negative, nor zero if "epsilon" is')
        normalisers[name] = ObservationStatistics(mean, np.sqrt(variance + stated.epsilon), stated.clip_obs or np.inf)
    return normalisers


def _numbers(label: str, value: Any, space: Space) -> Array:
    try:
        array = np.array(value, np.float64)
    except (TypeError, ValueError):
        array = np.array(np.nan)
    if array.ndim == 3 and array.shape != space.shape:
        # Stable-Baselines3 keeps a picture's statistics with the channels first.
        array = array.transpose(1, 2, 0)
    if array.shape not in ((), space.shape) or not np.isfinite(array).all():
        raise BadInput(f"{label} must be one finite number, or {list(space.shape)} of them as the observation is")
    return array
