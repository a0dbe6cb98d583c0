"""What a comparison is made of, and the usual way to run one seed of one of its arms."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import playcall_trainer

Curve = list[tuple[int, float]]
"""The steps and the score of each evaluation during a run."""


@dataclass(frozen=True)
class Measurement:
    """Of one seed of one arm."""

    score: float
    steps: int
    curve: Curve = field(default_factory=list)
    also: dict[str, float] = field(default_factory=dict)
    """Anything else that the table should show, such as a teacher's score."""


@dataclass(frozen=True)
class Trial:
    """One seed of one arm, which is about to run. `folder` is empty, and is the trial's own."""

    recipe: Mapping[str, Any]
    seed: int
    steps: int
    folder: Path
    changes: Mapping[str, Any]
    """Dotted keys from the command line, for tuning."""

    def train(self, changes: Mapping[str, Any] | None = None, **arguments: Any) -> playcall_trainer.TrainingResult:
        """Trains the arm's recipe. `changes` are dotted keys, and `arguments` go to `playcall_trainer.train`."""
        usual: dict[str, Any] = {
            "recipe": self.recipe,
            "out": self.folder / "run",
            "seed": self.seed,
            "steps": self.steps,
        }
        return playcall_trainer.train(**usual | arguments, set={**(changes or {}), **self.changes}, device="cpu")


def measured(run: playcall_trainer.TrainingResult, score: float | None = None, **also: float) -> Measurement:
    """The default score is the exported policy's mean return in 100 episodes, whose seeds training never saw."""
    curve = [(int(row["steps"]), row["evaluation_return"]) for row in run.metrics if "evaluation_return" in row]
    return Measurement(run.evaluate(100)["mean_return"] if score is None else score, run.steps, curve, also)


@dataclass(frozen=True)
class Arm:
    recipe: Mapping[str, Any]
    """Results are kept until this or the comparison's steps change."""
    run: Callable[[Trial], Measurement] = lambda trial: measured(trial.train())


@dataclass(frozen=True)
class Seeds:
    """The measurements of one arm. Every figure is the median over its seeds."""

    each: list[Measurement]

    @property
    def score(self) -> float:
        return median(seed.score for seed in self.each)

    @property
    def best_evaluation(self) -> float:
        return median(max(score for _, score in seed.curve) for seed in self.each)

    def also(self, name: str) -> float:
        return median(seed.also[name] for seed in self.each)

    def steps_to(self, score: float) -> float:
        """The steps before an evaluation first reached this score. Infinite if most seeds never did."""
        never = float("inf")
        return median(next((steps for steps, found in seed.curve if found >= score), never) for seed in self.each)


class Verdict(NamedTuple):
    found: str
    """The figures that decide it, in a few words."""
    met: bool


@dataclass(frozen=True)
class Comparison:
    name: str
    game: str
    """As the table names it."""
    steps: int
    """Every arm gets the same."""
    arms: Mapping[str, Arm]
    goal: str
    judge: Callable[[Mapping[str, Seeds]], Verdict]

    def digest(self, arm: str) -> str:
        stated = json.dumps([self.steps, self.arms[arm].recipe], sort_keys=True)
        return hashlib.sha256(stated.encode()).hexdigest()[:12]
