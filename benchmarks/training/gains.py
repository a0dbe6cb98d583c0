"""A bundled recipe's steps per second, beside the same recipe without some improvement."""

import time
from dataclasses import dataclass
from statistics import median
from typing import Any

import gymnasium

from benchmarks.workers import first_release, worker


class Slow(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Burns a millisecond of CPU time a step."""

    def step(self, action: Any) -> Any:
        until = time.thread_time() + 1e-3
        while time.thread_time() < until:
            pass
        return super().step(action)


@dataclass(frozen=True)
class Gain:
    title: str
    times: float
    """The target."""
    steps: int
    """In a round."""
    recipe: tuple[str, ...]
    change: tuple[str, ...] = ()
    """With none, the baseline is the first release."""


GAINS = {
    "pong": Gain("`pong-ppo`, beside the first release", 1.4, 2048, ("pong-ppo",)),
    "processes": Gain(
        "A game that takes 1 ms a step, with `game.processes` at 2 beside the default",
        1.6,
        1024,
        ("cartpole-ppo", f"game.wrappers=[{__name__}:Slow]"),
        ("game.processes=2",),
    ),
}


def measure_gain(name: str, rounds: int) -> dict[str, Any]:
    gain, module = GAINS[name], "benchmarks.training.rounds"
    with (
        worker(module, *gain.recipe, env=None if gain.change else first_release()) as baseline,
        worker(module, *gain.recipe, *gain.change) as ours,
    ):
        _warm_up, *rates = [(baseline.ask(gain.steps), ours.ask(gain.steps)) for _ in range(rounds + 1)]
    return {
        "baseline": [before for before, _ in rates],
        "playcall": [after for _, after in rates],
        "times": median(after / before for before, after in rates),
        "target": gain.times,
    }
