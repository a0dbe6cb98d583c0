"""What Step and Act share: calls are merged into one batch, run once, and split into answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol, TypeVar

import numpy as np

from playcall.formats.members import ArrayDict
from playcall_server.core.snapshots import Snapshot
from playcall_server.core.version import Rows, Run

T = TypeVar("T")


@dataclass(slots=True)
class Answer:
    """The rows of a batch that belong to one call. Only Act has `state`, and only Step has `snapshots`."""

    actions: ArrayDict
    outputs: ArrayDict
    versions: list[int]
    state: ArrayDict
    snapshots: list[Snapshot]


class Batch(Protocol):
    """Making one checks and gathers its inputs. Nothing changes before `finish`, so a failed batch is just dropped."""

    runs: list[Run]

    def finish(self) -> list[Answer]:
        """Commits the executed runs, and returns one answer for each call."""


def joined(lists: Iterable[list[T]]) -> list[T]:
    return list(chain.from_iterable(lists))


def stacked(parts: Sequence[ArrayDict]) -> ArrayDict:
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def rows_of(members: ArrayDict, rows: Rows) -> ArrayDict:
    return {name: array[rows] for name, array in members.items()}
