"""Ways to teach MiniGrid's DoorKey: a clumsy scripted player to imitate, and smaller grids to begin with."""

from collections import deque
from pathlib import Path
from statistics import fmean
from typing import Any

import gymnasium
import numpy as np

from playcall.formats.spec import GameSpec
from playcall.games import make_one

_LEFT, _RIGHT, _FORWARD, _PICK_UP, _TOGGLE = 0, 1, 2, 3, 5
_DIRECTIONS = (1, 0), (0, 1), (-1, 0), (0, -1)
# Far from the seeds that are scored, and below those of training.
_FIRST_SEED = 1_000_000


def record(game: GameSpec, path: Path, episodes: int, clumsiness: float, seed: int) -> float:
    """Saves the episodes, and returns their mean return. A share `clumsiness` of the actions are random."""
    random, returns = np.random.default_rng(seed), []
    steps: list[tuple[Any, int, bool]] = []
    with make_one(game) as env:
        for episode in range(episodes):
            (observation, _), over = env.reset(seed=_FIRST_SEED + seed * episodes + episode), False
            while not over:
                action = int(random.integers(7)) if random.random() < clumsiness else _best_action(env.unwrapped)
                following, reward, terminated, truncated, _ = env.step(action)
                steps.append((observation, action, over := terminated or truncated))
                observation = following
            returns.append(float(reward))
    observations, actions, dones = map(np.array, zip(*steps, strict=True))
    np.savez(path, observations=observations, actions=actions, dones=dones)
    return fmean(returns)


def _best_action(world: Any) -> int:
    """The first step of a shortest way to the key, then the door, then the goal. It sees the whole grid."""
    door = next(cell for cell in world.grid.grid if cell and cell.type == "door")
    aims = [("goal", _FORWARD)]
    if not door.is_open and (world.carrying or not door.is_locked):
        aims.append(("door", _TOGGLE))
    # The key comes last, since it is also wanted when it has been dropped in the way.
    for wanted, use in [*aims, ("key", _PICK_UP)]:
        if (moves := _way_to(world, wanted)) is not None:
            return next(iter(moves), use)
    return _LEFT


def _way_to(world: Any, wanted: str) -> list[int] | None:
    """The shortest list of moves that ends facing a cell of that type, if there is one."""
    start = (*map(int, world.agent_pos), int(world.agent_dir))
    queue: deque[tuple[tuple[int, ...], list[int]]] = deque([(start, [])])
    seen = {start}
    while queue:
        (x, y, facing), moves = queue.popleft()
        ahead = x + _DIRECTIONS[facing][0], y + _DIRECTIONS[facing][1]
        cell = world.grid.get(*ahead)
        if cell and cell.type == wanted:
            return moves
        options = {_LEFT: (x, y, (facing - 1) % 4), _RIGHT: (x, y, (facing + 1) % 4)}
        if cell is None or cell.can_overlap():
            options[_FORWARD] = (*ahead, facing)
        for move, place in options.items():
            if place not in seen:
                seen.add(place)
                queue.append((place, [*moves, move]))
    return None


class Resizable(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Takes the grid's `size` as an option of `reset`. The agent's view has the same shape at every size."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        world: Any = self.unwrapped
        world.width = world.height = (options or {}).get("size", world.width)
        world.max_steps = 10 * world.width**2  # As MiniGrid's own sizes have it.
        return super().reset(seed=seed)
