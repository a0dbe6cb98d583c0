"""Plays recorded observations through a policy again, many episodes at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from playcall.formats.last_action import LAST_ACTION, remembered
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.noise import noise
from playcall.formats.recordings import Recording
from playcall.formats.spec import PolicySpec
from playcall_trainer.export.graphs import StepGraph


@dataclass(frozen=True)
class ReplayedStep:
    """One step of all the episodes that are long enough to have it."""

    rows: Array
    """Where they are among the episodes' steps, laid end to end."""
    feeds: ArrayDict
    results: ArrayDict


class Replay:
    """The policy remembers the recorded actions, whatever it would have chosen, and draws the recorded noise."""

    def __init__(self, episodes: Sequence[Recording]) -> None:
        self.lengths = np.array([len(each.terminated) for each in episodes])
        self.firsts = np.cumsum(self.lengths) - self.lengths
        self.observations, self.actions = (
            {
                name: np.concatenate([getattr(each, role)[name] for each in episodes])
                for name in getattr(episodes[0], role)
            }
            for role in ("observations", "actions")
        )
        self.rewards = _per_step(episodes, "rewards", np.float32)
        self.demonstrated = _per_step(episodes, "demonstrated", bool)
        self._sampled = _per_episode(episodes, "sampled", bool)
        self._seeds, self._numbers = (_per_episode(episodes, key, np.uint64) for key in ("seeds", "first_step_numbers"))

    def steps(self, graph: StepGraph) -> Iterator[ReplayedStep]:
        spec, order = graph.spec, np.argsort(-self.lengths, kind="stable")
        state = {space.name: space.zeros(len(order)) for space in spec.state}
        for time in range(self.lengths.max()):
            order = order[self.lengths[order] > time]
            rows, count = self.firsts[order] + time, len(order)
            feeds = {join("state", name): array[:count] for name, array in state.items()}
            feeds |= {join("observation", s.name): self.observations[s.name][rows] for s in spec.observations}
            if spec.uses_reward:
                feeds["reward"] = self.rewards[rows - 1] if time else np.zeros(count, np.float32)
            if spec.noise_size:
                drawn = noise(self._seeds[order], self._numbers[order] + np.uint64(time), spec.noise_size)
                feeds |= {"sample": self._sampled[order], "noise": drawn}
            results = graph.run(feeds)
            yield ReplayedStep(rows, feeds, results)
            state = {name: results[join("next_state", name)] for name in state}
            if (last := remembered(spec, {name: each[rows] for name, each in self.actions.items()})) is not None:
                state[LAST_ACTION] = last

    def results(self, graph: StepGraph, *prefixes: str) -> ArrayDict:
        """For every step, the outputs whose names in the graph begin with one of the prefixes."""
        found: ArrayDict = {}
        for step in self.steps(graph):
            for name, array in step.results.items():
                if name.startswith(prefixes):
                    if name not in found:
                        found[name] = np.empty((len(self.rewards), *array.shape[1:]), array.dtype)
                    found[name][step.rows] = array
        return found

    def differs(self, spec: PolicySpec, results: ArrayDict, tolerance: float) -> Array:
        """The steps whose recorded action is another. `tolerance` is a part of a continuous action's range."""
        found = np.zeros(len(self.rewards), bool)
        for space in spec.actions:
            width = np.diff(space.bounds, axis=0)[0]
            allowed = 0 if space.discrete else tolerance * np.where(width < 1e30, width, 2)
            gaps = np.abs(results[join("action", space.name)].astype(float) - self.actions[space.name])
            found |= ~(gaps <= allowed).reshape(len(found), -1).all(1)
        return found


def _per_step(episodes: Sequence[Recording], key: str, dtype: type) -> Array:
    columns = [
        np.zeros(len(each.terminated)) if getattr(each, key) is None else getattr(each, key) for each in episodes
    ]
    return np.concatenate(columns).astype(dtype)


def _per_episode(episodes: Sequence[Recording], key: str, dtype: type) -> Array:
    return np.array([0 if getattr(each, key) is None else getattr(each, key)[0] for each in episodes], dtype)
