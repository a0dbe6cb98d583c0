"""Stateful steps: gather the games' rows, run each version once, and scatter the results."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from playcall.errors import BadInput, OutOfStep
from playcall.formats.members import Array, ArrayDict
from playcall_server.core.batch import Answer, joined, rows_of, stacked
from playcall_server.core.checks import check_finite, check_observations, name_rows
from playcall_server.core.games import advancing_games
from playcall_server.core.model import Inputs
from playcall_server.core.policy import Policy
from playcall_server.core.tape import Event, Tape, Truncations
from playcall_server.core.version import Rows, Run, Version


@dataclass(slots=True)
class Step:
    """One call. Its scalars stay lists until calls are merged, since a tiny array costs as much as a large one."""

    handles: list[str]
    observations: ArrayDict
    rewards: list[float]
    episode_starts: list[bool]
    step_numbers: list[int]
    outputs: list[str]
    want_snapshots: bool
    replay: bool
    truncations: Truncations | None = None

    @property
    def kind(self) -> tuple[bool, bool]:
        """Steps of one kind can share a batch."""
        return self.replay, bool(self.step_numbers)


def check_overlapping(policy: Policy, step: Step, running: set[str]) -> None:
    """A step that arrives while one of its games is `running` may only be a repeat, which then waits its turn."""
    if not step.step_numbers:
        rows = [row for row, handle in enumerate(step.handles) if handle in running]
        raise OutOfStep(f"the last step is still running in {name_rows(rows)}; wait for its reply", rows)
    advancing_games(policy.games.records.take(policy.games.find(step.handles)), step.step_numbers)


class StepBatch:
    """Steps of one kind, for distinct games."""

    def __init__(self, policy: Policy, steps: Sequence[Step]) -> None:
        self._policy = policy
        self._steps = steps
        self._slots = policy.games.find(joined([step.handles for step in steps]))
        self._observations = observations = stacked([step.observations for step in steps])
        self._rewards = rewards = np.array(joined([step.rewards for step in steps]), np.float32)
        check_observations(policy.current.spec, observations)
        check_finite("reward", {"": rewards})

        # A copy, which `finish` writes back.
        self._games = games = policy.games.records.take(self._slots)
        self._advancing = advancing = advancing_games(games, joined([step.step_numbers for step in steps]))
        starts = (np.array(joined([step.episode_starts for step in steps]), bool) | games["fresh"]) & advancing
        games["step_number"] += advancing
        games["episode_return"] += rewards * advancing
        self._starts = self._ending = starts
        self._ended: Array | None = None
        if np.count_nonzero(starts):
            self._start_episodes(starts)
            rewards = np.where(starts, np.float32(0), rewards)

        self._versions = policy.by_version(games)
        self._outputs = joined([step.outputs for step in steps])
        if self._outputs:
            self._check_outputs()
        self.runs = [
            self._gather(version, rows, rows_of(observations, rows), rewards[rows], starts[rows])
            for version, rows in policy.by_version(games, among=advancing)
        ]

    def finish(self) -> list[Answer]:
        self._commit()
        # Every reply is read back from its game's slot, so a repeat needs no path of its own.
        actions = self._in_row_order([version.actions.gather(self._slots[rows]) for version, rows in self._versions])
        if self._policy.tape:
            self._record(self._policy.tape, actions)
        outputs = self._last_outputs() if self._outputs else {}
        versions = self._games["version"].tolist()
        answers, end = [], 0
        for step in self._steps:
            rows = slice(end, end := end + len(step.handles))
            wanted = {name: outputs[name][rows] for name in step.outputs}
            snapshots = self._policy.snapshots(self._slots[rows]) if step.want_snapshots else []
            answers.append(Answer(rows_of(actions, rows), wanted, versions[rows], {}, snapshots))
        return answers

    def _start_episodes(self, starts: Array) -> None:
        games = self._games
        if not self._steps[0].replay:
            self._ending = starts & ~games["fresh"]
            self._ended = games.compress(self._ending)
            if len(self._policy.editions) > 1:
                self._move_to_current(starts & ~games["pinned"])
        games["episode_return"][starts] = 0
        games["fresh"] = False

    def _move_to_current(self, moving: Array) -> None:
        games, current = self._games, self._policy.current
        if not current.spec.noise_size:
            # A game that samples would silently turn greedy.
            moving &= ~games["sample"]
        games["version"][moving] = current.number
        games["edition"][moving] = current.edition

    def _check_outputs(self) -> None:
        layouts = set()
        for version, _ in self._versions:
            version.check_outputs(self._outputs)
            asked = [space for space in version.spec.outputs if space.name in self._outputs]
            layouts.add(frozenset((space.name, space.dtype, space.shape) for space in asked))
        if len(layouts) > 1:
            raise BadInput(f"these games play versions whose outputs {self._outputs} differ in shape; step them apart")

    def _gather(self, version: Version, rows: Rows, observations: ArrayDict, rewards: Array, starts: Array) -> Run:
        state = version.state.gather(self._slots[rows])
        if np.count_nonzero(starts):
            for array in state.values():
                array[starts] = 0
        games = self._games[rows]
        inputs = Inputs(observations, state, rewards, games["sample"], games["seed"], games["step_number"])
        return Run(version, rows, inputs)

    def _commit(self) -> None:
        for run in self.runs:
            run.version.remember(self._slots[run.rows], run.outcome)
            if not self._steps[0].replay:
                run.version.series.steps.inc(run.size)
        if self._ended is not None:
            self._policy.count_episodes(self._ended)
        self._games["answered"] = True
        self._games["last_used"] = time.monotonic()
        self._policy.games.records.put(self._slots, self._games)

    def _record(self, tape: Tape, actions: ArrayDict) -> None:
        if self._steps[0].replay:
            tape.mark(self._slots[self._advancing], Event.UNSEEN)
            return
        if self._ended is not None:
            tape.end(self._slots, self._rewards, self._ending, self._truncations())
        tape.step(
            self._slots,
            self._rewards,
            advancing=self._advancing,
            starts=self._starts,
            versions=self._games["version"],
            observations=self._observations,
            actions=actions,
        )

    def _truncations(self) -> Iterator[Truncations]:
        """Those of each call, by their rows in the batch."""
        first = 0
        for step in self._steps:
            if step.truncations:
                yield Truncations(first + step.truncations.rows, step.truncations.final_observations)
            first += len(step.handles)

    def _last_outputs(self) -> ArrayDict:
        parts = [version.outputs.gather(self._slots[rows]) for version, rows in self._versions]
        return self._in_row_order([{name: part[name] for name in self._outputs} for part in parts])

    def _in_row_order(self, parts: list[ArrayDict]) -> ArrayDict:
        """Interleaves one part for each version."""
        if len(parts) == 1:
            return parts[0]
        return rows_of(stacked(parts), np.argsort(np.concatenate([rows for _, rows in self._versions])))
