"""What a policy file says of the values that an observation took in training."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.v1 import policy_spec_pb2 as wire

PERCENTILES = 1, 10, 25, 50, 75, 90, 99
CHANGE_PERCENTILE = 98
_FIGURES = "minimum", "maximum", "percentiles", "mode", "mode_share", "distinct_share", "change"
# Protobuf's JSON rounds the largest float32 up, and then refuses to read it back.
_LARGEST = 3e38


@dataclass(frozen=True, eq=False)
class Distribution:
    """Each array is [width], but `percentiles` is [7, width]. policy_spec.proto explains them."""

    name: str
    minimum: Array
    maximum: Array
    percentiles: Array
    mode: Array
    mode_share: Array
    distinct_share: Array
    change: Array
    """It may be empty."""

    @property
    def width(self) -> int:
        return len(self.minimum)

    def to_proto(self) -> wire.Distribution:
        figures = {key: np.clip(getattr(self, key), -_LARGEST, _LARGEST).ravel().tolist() for key in _FIGURES}
        return wire.Distribution(name=self.name, **figures)

    @classmethod
    def from_proto(cls, message: wire.Distribution) -> Self:
        figures = {key: np.array(getattr(message, key)) for key in _FIGURES}
        width = len(message.minimum)
        for key, values in figures.items():
            wanted = width * (len(PERCENTILES) if key == "percentiles" else 1)
            fits = len(values) == wanted or (key == "change" and not len(values))
            if not (width and fits and np.isfinite(values).all()):
                raise BadInput(f'the distribution of "{message.name}" needs {wanted or 1} finite numbers as its {key}')
        return cls(message.name, **figures | {"percentiles": figures["percentiles"].reshape(-1, width)})
