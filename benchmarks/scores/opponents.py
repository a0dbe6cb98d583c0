"""Scripted players of the multi-agent games. Each sees only what a policy sees."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import permutations, product

import numpy as np

from playcall.formats.members import Array, ArrayDict

Script = Callable[[ArrayDict], list[int]]
"""From one agent's observation to the moves that it thinks best."""


class ScriptedPlayer:
    """It picks at random among its best moves."""

    def __init__(self, script: Script, seed: int = 0) -> None:
        self._script, self._random = script, np.random.default_rng(seed)

    def act(self, keys: Sequence[int], observations: ArrayDict, rewards: Sequence[float]) -> ArrayDict:
        rows = ({name: array[row] for name, array in observations.items()} for row in range(len(keys)))
        return {"": np.array([self._random.choice(self._script(row)) for row in rows])}

    def finish(self, key: int, reward: float, final_observation: ArrayDict | None) -> None:
        pass


def _has_line(cells: frozenset[tuple[int, int]], length: int) -> bool:
    return any(
        all((row + step * down, column + step * across) in cells for step in range(1, length))
        for row, column in cells
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
    )


def _pieces(board: Array) -> list[frozenset[tuple[int, int]]]:
    """The mover's, and then the other player's."""
    return [frozenset((row, column) for row, column in np.argwhere(board[..., plane]).tolist()) for plane in (0, 1)]


def perfect_tictactoe(observation: ArrayDict) -> list[int]:
    values = _move_values(*_pieces(observation["observation"]))
    return [3 * row + column for (row, column), value in values.items() if value == max(values.values())]


@cache
def _move_values(mine: frozenset[tuple[int, int]], theirs: frozenset[tuple[int, int]]) -> dict[tuple[int, int], int]:
    """By minimax: 1 for a move that wins, 0 for one that draws, and -1 for one that loses."""
    free = [(row, column) for row in range(3) for column in range(3) if (row, column) not in mine | theirs]
    return {
        cell: 1 if _has_line(mine | {cell}, 3) else -max(_move_values(theirs, mine | {cell}).values(), default=0)
        for cell in free
    }


def tactical_connect_four(observation: ArrayDict) -> list[int]:
    """Takes a win, or else blocks a loss, or else plays anywhere."""
    board, columns = observation["observation"], np.flatnonzero(observation["action_mask"]).tolist()
    landing = len(board) - 1 - board.sum((0, 2))
    for pieces in _pieces(board):
        if decisive := [column for column in columns if _has_line(pieces | {(int(landing[column]), column)}, 4)]:
            return decisive
    return list(columns)


_PUSHES = 0.5 * np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)])
_PLANS = np.array([(*moves, *[moves[-1]] * 2, 0, 0, 0) for moves in product(range(5), repeat=4)])
_ASSIGNMENTS = np.array(list(permutations(range(3))))
_SECONDS, _KEPT_SPEED, _TOUCHING = 0.1, 0.75, 0.3
_COLLISION_COST, _CLEARANCE, _CAUTIOUS_STEPS = 0.3, 0.05, 3


def covering_spread(observation: ArrayDict) -> list[int]:
    """Every agent works out the same shortest assignment to the landmarks, and then searches its next moves.

    It knows the game's physics. It cannot see the others' velocities, so it avoids only where they are now.
    """
    velocity, _, *points = observation[""][:14].reshape(7, 2)
    landmarks, agents = np.array(points[:3]), np.array([(0, 0), *points[3:]])
    distances = np.linalg.norm(agents[:, None] - landmarks, axis=-1)
    target = landmarks[_ASSIGNMENTS[distances[range(3), _ASSIGNMENTS].sum(1).argmin()][0]]
    position, costs = _SECONDS * velocity, np.zeros(len(_PLANS))
    for step, moves in enumerate(_PLANS.T):
        velocity = _KEPT_SPEED * velocity + _PUSHES[moves]
        position = position + _SECONDS * velocity
        costs += np.linalg.norm(position - target, axis=-1)
        if step < _CAUTIOUS_STEPS:
            gaps = np.linalg.norm(position[:, None] - agents[1:], axis=-1)
            costs += _COLLISION_COST * (gaps < _TOUCHING + _CLEARANCE).sum(1)
    return [_PLANS[costs.argmin(), 0]]
