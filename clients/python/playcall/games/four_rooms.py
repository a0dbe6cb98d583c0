"""The grid of Sutton, Precup and Singh, 1999: four rooms joined by narrow doors."""

from collections import deque
from typing import Any

import gymnasium
import numpy as np

from playcall.formats.members import Array
from playcall.games.canvas import BLUE, GOLD, GREEN, GREY, SLATE, STEEL, Canvas, Point
from playcall.games.options import bad_option, number

Cell = tuple[int, int]

_PLAN = """
#############
#.....#.....#
#.....#.....#
#...........#
#.....#.....#
#.....#.....#
##.####.....#
#.....###.###
#.....#.....#
#.....#.....#
#...........#
#.....#.....#
#############
"""
_WALLS = np.array([[mark == "#" for mark in row] for row in _PLAN.split()])
_FLOOR: list[Cell] = [(row, column) for row, column in np.argwhere(~_WALLS).tolist()]
_MOVES = (-1, 0), (0, 1), (1, 0), (0, -1)
_TILE, _CAPTION = 32, 36


class FourRooms(gymnasium.Env[Array, np.int64]):
    """The reward is 1 for reaching the goal from a random start. The actions are up, right, down and left.

    An observation has three planes: the walls, the goal and the player.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 6}  # noqa: RUF012

    def __init__(self, goal: Any = (9, 9), detour_cost: float = 0, render_mode: str | None = None) -> None:
        if not isinstance(goal, list | tuple) or tuple(goal) not in _FLOOR:
            raise bad_option("goal", "the [row, column] of a cell that is not a wall", goal)
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Box(0, 255, (3, *_WALLS.shape), np.uint8)
        self.action_space = gymnasium.spaces.Discrete(len(_MOVES))
        self._goal = int(goal[0]), int(goal[1])
        self._detour_cost = number("detour_cost", detour_cost, 0)
        self._distances = _distances_to(self._goal)
        self._starts = [cell for cell in _FLOOR if cell != self._goal]
        self._background = np.zeros((3, *_WALLS.shape), np.uint8)
        self._background[0, _WALLS] = self._background[1, *self._goal] = 255

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._path = [self._starts[self.np_random.integers(len(self._starts))]]
        return self._observe(), self._info()

    def step(self, action: np.int64) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        self._path.append(_moved(self._path[-1], _MOVES[action]))
        arrived = self._path[-1] == self._goal
        detour = 1 + self._distances[self._path[-1]] - self._distances[self._path[-2]]
        return self._observe(), arrived - self._detour_cost * detour, arrived, False, self._info()

    def render(self) -> Any:
        side = len(_WALLS) * _TILE
        canvas = Canvas(side, side + _CAPTION)
        for (row, column), wall in np.ndenumerate(_WALLS):
            x, y = _centre((row, column))
            half = _TILE / 2 - 1
            canvas.box((x - half, y - half), (x + half, y + half), STEEL if wall else SLATE, rounding=4)
        canvas.ring(_centre(self._goal), 12, GREEN)
        canvas.disc(_centre(self._goal), 6, GREEN)
        canvas.line(map(_centre, self._path), BLUE, 3)
        canvas.disc(_centre(self._path[0]), 5, BLUE)
        canvas.disc(_centre(self._path[-1]), 10, GOLD)
        canvas.text((10, _CAPTION / 2), f"Step {len(self._path) - 1}")
        caption = "shortest path {shortest_path}, over by {steps_over_shortest}".format_map(self._info())
        canvas.text((side - 10, _CAPTION / 2), caption, GREY, anchor="rm")
        return canvas.pixels()

    def _observe(self) -> Array:
        planes = self._background.copy()
        planes[2, *self._path[-1]] = 255
        return planes

    def _info(self) -> dict[str, Any]:
        shortest, left = self._distances[self._path[0]], self._distances[self._path[-1]]
        return {"shortest_path": shortest, "steps_over_shortest": len(self._path) - 1 + left - shortest}


def _moved(cell: Cell, move: Cell) -> Cell:
    ahead = cell[0] + move[0], cell[1] + move[1]
    return cell if _WALLS[ahead] else ahead


def _distances_to(goal: Cell) -> dict[Cell, int]:
    distances, waiting = {goal: 0}, deque([goal])
    while waiting:
        cell = waiting.popleft()
        for neighbour in (_moved(cell, move) for move in _MOVES):
            if neighbour not in distances:
                distances[neighbour] = distances[cell] + 1
                waiting.append(neighbour)
    return distances


def _centre(cell: Cell) -> Point:
    return (cell[1] + 0.5) * _TILE, (cell[0] + 0.5) * _TILE + _CAPTION
