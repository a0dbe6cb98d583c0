"""The steps per second of bundled recipes."""

import time
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import gymnasium

from benchmarks.training.speed import OURS, steps_per_second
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
    "pong": TimedRecipe(2048, {"`pong-ppo`": ("pong-ppo",)}),
    "processes": TimedRecipe(
        1024,
        {
            "`cartpole-ppo`, slowed to 1 ms a step": _SLOW,
            "The same, with `game.processes` at 2": (*_SLOW, "game.processes=2"),
        },
    ),
}


def time_recipe(recipe: TimedRecipe, rounds: int) -> dict[str, list[float]]:
    """The variants take turns, after a round to warm up."""
    with ExitStack() as stack:
        sides = {title: stack.enter_context(worker(OURS, "cpu", *each)) for title, each in recipe.variants.items()}
        for side in sides.values():
            side.receive()
            side.ask(recipe.steps)
        rates = [{title: steps_per_second(side, recipe.steps) for title, side in sides.items()} for _ in range(rounds)]
    return {title: [each[title] for each in rates] for title in sides}
