"""Stateless steps: the caller brings the state and takes the next one away."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playcall.formats.members import ArrayDict
from playcall_server.core.batch import Answer, joined, rows_of, stacked
from playcall_server.core.checks import check_finite, check_observations
from playcall_server.core.model import Inputs
from playcall_server.core.version import ALL_ROWS, Run, Version


@dataclass(slots=True)
class Act:
    """One call. Each list but `outputs` has one entry per game."""

    observations: ArrayDict
    state: ArrayDict
    rewards: list[float]
    episode_starts: list[bool]
    sample: list[bool]
    seeds: list[int]
    step_numbers: list[int]
    outputs: list[str]


class ActBatch:
    """Calls to one version."""

    def __init__(self, version: Version, acts: Sequence[Act]) -> None:
        self._acts = acts
        inputs = Inputs(
            observations=stacked([act.observations for act in acts]),
            state=stacked([act.state for act in acts]),
            rewards=np.array(joined([act.rewards for act in acts]), np.float32),
            sample=np.array(joined([act.sample for act in acts]), bool),
            seeds=np.array(joined([act.seeds for act in acts]), np.uint64),
            step_numbers=np.array(joined([act.step_numbers for act in acts]), np.uint64),
        )
        check_observations(version.spec, inputs.observations)
        check_finite("state", inputs.state)
        check_finite("reward", {"": inputs.rewards})
        version.check_outputs(joined([act.outputs for act in acts]))
        starts = np.array(joined([act.episode_starts for act in acts]), bool)
        if np.count_nonzero(starts):
            inputs.state = {name: array.copy() for name, array in inputs.state.items()}
            for array in (inputs.rewards, *inputs.state.values()):
                array[starts] = 0
        self.runs = [Run(version, ALL_ROWS, inputs)]

    def finish(self) -> list[Answer]:
        (run,) = self.runs
        run.version.series.steps.inc(run.size)
        outcome, answers, end = run.outcome, [], 0
        for act in self._acts:
            rows = slice(end, end := end + len(act.rewards))
            wanted = {name: outcome.outputs[name][rows] for name in act.outputs}
            versions = [run.version.number] * len(act.rewards)
            answers.append(Answer(rows_of(outcome.actions, rows), wanted, versions, rows_of(outcome.state, rows), []))
        return answers
