"""Keeps what the observations were like in training, for the policy file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from playcall.drift.samples import STRIDE, columns, describe, is_followed, sampled_spaces, thinned
from playcall.formats.distributions import Distribution
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import PolicySpec
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.export.graphs import StepGraph
from playcall_trainer.transfers import download

_ROWS_KEPT = 2048
# Short rounds are taken in together, since that costs about as much as one long round.
_STEPS_AT_ONCE = 1024
_EPISODES_TO_STAND_ALONE = 8
_SAVED = "_recent", "_extremes", "_changes"


class ObservedInTraining:
    """The extremes of every step, and a sample of the latest ones. Neither depends on when it is read."""

    def __init__(self, source: ExperienceSource, spec: PolicySpec) -> None:
        self._spaces = sampled_spaces(spec)
        self._pass_on, source.on_played = source.on_played, self._add
        self._queued: list[dict[str, Tensor]] = []
        self._queued_steps = self._steps = 0
        self._recent: ArrayDict = {space.name: thinned(space, space.zeros(1))[:0] for space in self._spaces}
        self._extremes: ArrayDict = {}
        self._changes: ArrayDict = {space.name: space.zeros(0) for space in self._spaces if is_followed(space)}

    def distributions(self, evaluated: "ObservingGraph | None" = None, episodes: int = 0) -> tuple[Distribution, ...]:
        """An exploring policy visits other states than a trained one, so evaluation describes it best."""
        self._take_in()
        parts = evaluated.kept if evaluated else []
        if not parts or episodes < _EPISODES_TO_STAND_ALONE:
            parts = [*parts, (self._recent, self._changes)]
        (sample, changes), found = map(_joined, zip(*parts, strict=True)), []
        for space in self._spaces:
            if len(values := columns(space, sample)[0]):
                minimum, maximum = self._extremes.get(space.name, values[[0, 0]])
                found.append(describe(space.name, values, minimum, maximum, changes.get(space.name)))
        return tuple(found)

    def state_dict(self) -> dict[str, Any]:
        self._take_in()
        arrays = {key: {name: torch.tensor(each) for name, each in getattr(self, key).items()} for key in _SAVED}
        return arrays | {"steps": self._steps}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._steps = state["steps"]
        for key in _SAVED:
            setattr(self, key, {name: tensor.numpy() for name, tensor in state[key].items()})

    def _add(self, steps: Trajectory, numbers: Sequence[int], rewards: Array) -> None:
        if self._pass_on:
            self._pass_on(steps, numbers, rewards)
        self._queued.append(steps.observations)
        self._queued_steps += rewards.size
        if self._queued_steps >= _STEPS_AT_ONCE:
            self._take_in()

    def _take_in(self) -> None:
        if not self._queued:
            return
        new = {}
        for space in self._spaces:
            frames: list[Any] = [each[join("observation", space.name)][:, :, 0].flatten(0, 1) for each in self._queued]
            kept: list[Any] = [thinned(space, each) for each in frames]
            new[space.name] = download(torch.cat(kept)).astype(space.dtype)
        for space in self._spaces:
            if len(values := columns(space, new)[0]):
                values = np.concatenate([values, self._extremes.get(space.name, values[:1])])
                self._extremes[space.name] = np.stack([values.min(0), values.max(0)])
        sampled = {name: array[-self._steps % STRIDE :: STRIDE] for name, array in new.items()}
        self._recent = {name: array[-_ROWS_KEPT:] for name, array in _joined([self._recent, sampled]).items()}
        for name, earlier in self._changes.items():
            # Only within a round, since the next round's columns may be other agents.
            rounds = (each[join("observation", name)][:, :, 0] for each in self._queued)
            changes = [download(each.diff(dim=0).flatten(0, 1)[::STRIDE]) for each in rounds if len(each) > 1]
            self._changes[name] = np.concatenate([earlier, *changes])[-_ROWS_KEPT:]
        self._steps += self._queued_steps
        self._queued, self._queued_steps = [], 0


class ObservingGraph:
    """Runs a graph, and keeps an evenly spaced sample of the observations that it is given."""

    def __init__(self, graph: StepGraph) -> None:
        self.spec, self._graph = graph.spec, graph
        self._spaces = sampled_spaces(graph.spec)
        self.kept: list[tuple[ArrayDict, ArrayDict]] = []
        """For some steps, the observations and their changes since the step before."""
        self._last: ArrayDict = {}
        self._steps, self._stride = 0, 1

    def run(self, feeds: ArrayDict) -> ArrayDict:
        now = {space.name: thinned(space, feeds[join("observation", space.name)]).copy() for space in self._spaces}
        if self._steps % self._stride == 0:
            followed = (space.name for space in self._spaces if is_followed(space))
            self.kept.append((now, {name: now[name] - (self._last or now)[name] for name in followed}))
            if len(self.kept) * len(now[self._spaces[0].name]) > 2 * _ROWS_KEPT and len(self.kept) > STRIDE**2:
                self.kept, self._stride = self.kept[::3], 3 * self._stride
        self._last, self._steps = now, self._steps + 1
        return self._graph.run(feeds)


def _joined(parts: Sequence[ArrayDict]) -> ArrayDict:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
