"""Makes a policy's int8 file from the steps that it plays, and judges it beside the float policy."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import GameSpec, PolicySpec
from playcall.games.periods import find_periods
from playcall_trainer.evaluation.episodes import LocalPlayer
from playcall_trainer.evaluation.scoring import score_policy
from playcall_trainer.experience.recorded.dataset import EpisodeFiles
from playcall_trainer.export.graphs import OnnxGraph, StepGraph
from playcall_trainer.export.quantising import layers_to_quantise, quantised

_MAX_KEPT_STEPS, _MAX_KEPT_BYTES = 8192, 2**27
_MAX_REPLAYED_STEPS = 50_000
# A continuous action counts as changed if it moves by more than this share of its range.
_ACTION_TOLERANCE = 0.02
_RETURN_TOLERANCE = 0.02
_RESAMPLES = 2000
# This applies only where there is no game in which to measure the return.
_MAX_CHANGED_SHARE = 0.05


@dataclass(frozen=True)
class Trial:
    """The episodes that both policies play."""

    game: GameSpec
    episodes: int
    seed: int
    max_steps: int | None

    def returns(self, graph: StepGraph, period: str) -> list[float]:
        """A game of recorded data plays the `period`, so that its test period stays unseen."""
        periods = find_periods(self.game)
        options = {"period": period if period in periods.named else "train"} if periods else {}
        sample = graph.spec.scored_by_sampling
        scored = score_policy(graph, self.game, options, self.episodes, self.seed, sample, self.max_steps)
        return list(scored["returns"])


@dataclass(frozen=True)
class Int8Policy:
    content: bytes
    changed_share: float
    """Of steps that it was not calibrated on. Both policies take each step from the float policy's state."""
    steps: int
    float_returns: list[float]
    returns: list[float]
    """Of the same episodes. Both are empty if there is no game to play."""

    @property
    def fault(self) -> str:
        """Why it must not be used, if it must not."""
        if not self.returns:
            too_many = self.changed_share > _MAX_CHANGED_SHARE
            return f"over {_MAX_CHANGED_SHARE:.0%} of the actions changed" if too_many else ""
        gains = np.subtract(self.returns, self.float_returns)
        resampled = np.random.default_rng(0).choice(gains, (_RESAMPLES, len(gains))).mean(1)
        matters = -gains.mean() > _RETURN_TOLERANCE * abs(np.mean(self.float_returns))
        return "the return is clearly lower" if matters and np.percentile(resampled, 95) < 0 else ""


class _SampledGraph:
    """Runs a graph, and keeps a uniform sample of its batches of inputs (reservoir sampling)."""

    def __init__(self, graph: StepGraph) -> None:
        self.spec = graph.spec
        self.feeds: list[ArrayDict] = []
        self.runs = 0
        self._graph, self._random = graph, np.random.default_rng(0)
        self._kept_steps = self._kept_bytes = 0

    def run(self, feeds: ArrayDict) -> ArrayDict:
        self.runs += 1
        if self._kept_steps < _MAX_KEPT_STEPS and self._kept_bytes < _MAX_KEPT_BYTES:
            self.feeds.append({name: array.copy() for name, array in feeds.items()})
            self._kept_steps += len(next(iter(feeds.values())))
            self._kept_bytes += sum(array.nbytes for array in feeds.values())
        elif (place := self._random.integers(self.runs)) < len(self.feeds):
            self.feeds[place] = {name: array.copy() for name, array in feeds.items()}
        return self._graph.run(feeds)


def make_int8(content: bytes, trial: Trial | None, recordings: Path | None) -> Int8Policy:
    """Calibrates on the `recordings`, or else on other episodes of the trial's game than those that are scored."""
    layers_to_quantise(onnx.load_from_string(content).graph)
    graph = OnnxGraph(content)
    calibration, held_out = _SampledGraph(graph), _SampledGraph(graph)
    if recordings:
        _replay(calibration, recordings)
    elif trial:
        replace(trial, seed=trial.seed + trial.episodes).returns(calibration, "train")
    else:
        raise BadInput("the policy names no game; pass recordings of it with --calibrate, or a game with --game")
    float_returns = trial.returns(held_out, "validation") if trial else []
    if not trial:
        calibration.feeds, held_out.feeds = calibration.feeds[::2], calibration.feeds[1::2]
    if not held_out.feeds:
        raise BadInput(f"{recordings} holds only one step, which is too few to calibrate on")
    small = quantised(content, _int8_spec(graph.spec), calibration.feeds)
    int8 = OnnxGraph(small)
    changed = _changed_steps(graph, int8, held_out.feeds)
    returns = trial.returns(int8, "validation") if trial else []
    return Int8Policy(small, float(changed.mean()), len(changed), float_returns, returns)


def _int8_spec(spec: PolicySpec) -> PolicySpec:
    about = {key: value for key, value in spec.about.items() if key != "evaluation_return"}
    return replace(spec, about=about | {"weights": "int8"})


def _replay(graph: _SampledGraph, recordings: Path) -> None:
    """Shows each episode to the policy in order, so that its state is what it would be in play."""
    spec, files, random = graph.spec, EpisodeFiles(recordings), np.random.default_rng(0)
    files.sample()
    steps = sum(len(recording.terminated) for recording in files.everything())
    while graph.runs < (wanted := min(steps, _MAX_REPLAYED_STEPS)):
        episode = files.next_episode(random, spec.observations, spec.actions)
        length = len(episode.terminated)
        rewards = np.zeros(length) if episode.rewards is None else np.roll(episode.rewards, 1)
        player = LocalPlayer(graph, 1, graph.runs, spec.scored_by_sampling)
        for step in range(min(length, wanted - graph.runs)):
            observations = {name: array[step : step + 1] for name, array in episode.observations.items()}
            player(observations, rewards[step : step + 1], np.array([step == 0]))


def _changed_steps(first: StepGraph, second: StepGraph, feeds: list[ArrayDict]) -> Array:
    """Whether each step has any action on which the graphs differ."""
    names = [join("action", space.name) for space in first.spec.actions]

    def actions(graph: StepGraph) -> list[Array]:
        batches = [[outputs[name] for name in names] for outputs in map(graph.run, feeds)]
        return [np.concatenate(parts).astype(np.float64) for parts in zip(*batches, strict=True)]

    changed = []
    for space, before, after in zip(first.spec.actions, actions(first), actions(second), strict=True):
        stated = np.subtract(space.bounds[1], space.bounds[0], dtype=np.float64)
        # An action without real bounds is measured against the range that it was seen to take.
        extent = np.where(stated < np.finfo(np.float32).max, stated, np.ptp(before, axis=0))
        close = np.abs(after - before) <= (0 if space.discrete else _ACTION_TOLERANCE * extent)
        changed.append(~close.reshape(len(close), -1).all(1))
    return np.asarray(np.any(changed, axis=0))
