"""How a game's observations reach a foreign graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from playcall.formats.spec import ACTION_MASK, Space
from playcall.formats.tensors import WIRE_TYPES
from playcall_trainer.importing.hints import ImportHints
from playcall_trainer.importing.members import match_members, name_members, squeezed
from playcall_trainer.importing.model import ForeignModel, Port
from playcall_trainer.importing.statistics import ObservationStatistics, read_normalisers
from playcall_trainer.importing.unity import is_unity

_BYTES_TO_FRACTIONS = ObservationStatistics(np.array(0.0), np.array(255.0), np.inf)


@dataclass(frozen=True)
class ObservationBinding:
    port: Port
    space: Space
    normaliser: ObservationStatistics | None

    @property
    def moves_channels(self) -> bool:
        """The game's image has its channels last, and the graph wants them first."""
        return not _fits_as_it_is(self.port, self.space)


def map_observations(
    original: ForeignModel,
    ports: Sequence[Port],
    hints: ImportHints,
    of_game: Sequence[Space],
    statistics: Path | None,
    *,
    masked: bool,
) -> list[ObservationBinding]:
    if of_game:
        seen = [space for space in of_game if space.name != ACTION_MASK]
        spaces = match_members(ports, hints.observations, "--observation", seen, _fits)
    else:
        keys = name_members(ports, hints.observations, "--observation", alone=len(ports) == 1 and not masked)
        spaces = {port: _own_space(port, key) for port, key in keys.items()}
    normalisers = read_normalisers(statistics, list(spaces.values())) if statistics else {}
    if is_unity(original.graph):
        # Unity divides a picture's bytes by 255 before the graph sees them.
        pictures = [space.name for space in spaces.values() if _is_a_picture(space)]
        normalisers = dict.fromkeys(pictures, _BYTES_TO_FRACTIONS) | normalisers
    return [ObservationBinding(port, space, normalisers.get(space.name)) for port, space in spaces.items()]


def _is_a_picture(space: Space) -> bool:
    return space.dtype == np.uint8 and len(space.shape) == 3 and bool((space.bounds[1] == 255).all())


def _own_space(port: Port, key: str) -> Space:
    dtype = port.dtype if port.dtype in WIRE_TYPES else np.dtype(np.float32 if port.dtype.kind == "f" else np.int64)
    return Space(key, dtype, port.without(port.batch_axes[0]))


def _fits(port: Port, space: Space) -> bool:
    channels_first = len(space.shape) == 3 and squeezed(port.shape) == squeezed((space.shape[2], *space.shape[:2]))
    return channels_first or _fits_as_it_is(port, space)


def _fits_as_it_is(port: Port, space: Space) -> bool:
    return squeezed(port.shape) in (squeezed(space.shape), (space.size,))
