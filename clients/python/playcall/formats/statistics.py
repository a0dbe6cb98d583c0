"""The rules for an episode's statistics and an agent's key, which clients and servers both apply."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from playcall.errors import BadInput

MAX_STATISTICS = 64
MAX_NAME_BYTES = 128
MAX_KEY_CHARACTERS = 128
# Half of a surrogate pair is a `str` too, but no message can hold it.
_NAME = re.compile(r"[^\x00-\x1f\x7f\ud800-\udfff]+")

Statistics = dict[str, float]


def checked_statistics(given: Any) -> Statistics:
    if not isinstance(given, Mapping):
        raise BadInput(f'statistics map names to numbers, such as {{"won": 1}}, and cannot be a {type(given).__name__}')
    if len(given) > MAX_STATISTICS:
        raise BadInput(f"an episode has {len(given)} statistics, but the limit is {MAX_STATISTICS}")
    for name in given:
        if not (isinstance(name, str) and _NAME.fullmatch(name) and len(name.encode()) <= MAX_NAME_BYTES):
            raise BadInput(
                f"a statistic's name is 1 to {MAX_NAME_BYTES} bytes with no control characters, not {name!r:.80}"
            )
    return {name: _finite(name, value) for name, value in given.items()}


def _finite(name: str, value: Any) -> float:
    with suppress(OverflowError):
        if isinstance(value, Real | np.bool_) and math.isfinite(value):
            return float(value)
    raise BadInput(f'statistic "{name}" must be a finite number, not {value!r:.80}')
