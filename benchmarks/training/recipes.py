"""The steps per second of bundled recipes."""

import time
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import gymnasium

from benchmarks.training.speed import OURS, take_turns
from benchmarks.workers import worker


class Slow(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Burns a millisecond of CPU time a step."""

    def step(self, action: Any) -> Any:
        until = time.thread_time() + 1e-3
        while time.thread_time() < until:
            pass
        return super().step(action)


@dataclass(frozen=True)
class TimedRecipe:
    steps: int
    """The length of a round."""
    variants: dict[str, tuple[str, ...]]
    """A recipe's name and its assignments, by the title of their row in the docs."""


_SLOW = "cartpole-ppo", f"game.wrappers=[{__name__}:Slow]"
RECIPES = {
    "vector": TimedRecipe(16_384, {"`cartpole-ppo`": ("cartpole-ppo",), "`cartpole-vector`": ("cartpole-vector",)}),
    "pong": TimedRecipe(2048, {"`pong-ppo`": ("pong-ppo",)}),
    "processes": TimedRecipe(
        1024,
        {
            "`cartpole-ppo`, slowed to 1 ms a step": _SLOW,
            "The same, with `game.processes` at 2": (*_SLOW, "game.processes=2"),
        },
    ),
}


def time_recipe(recipe: TimedRecipe, device: str, rounds: int) -> dict[str, list[float]]:
    with ExitStack() as stack:
        sides = {title: stack.enter_context(worker(OURS, device, *each)) for title, each in recipe.variants.items()}
        for side in sides.values():
            side.receive()
        return take_turns(sides, recipe.steps, rounds)
