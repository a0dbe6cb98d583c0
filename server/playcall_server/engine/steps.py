"""Stateful steps: gather the games' state, run each version once, and store the results."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import ArrayDict
from playcall.formats.spec import PolicySpec
from playcall_server.engine import demonstrations
from playcall_server.engine.batch import ModelRun, concatenate, copied, start_episodes
from playcall_server.engine.calls import StepCall, StepReply
from playcall_server.engine.checks import check_observations, check_rewards
from playcall_server.engine.games import OpenGame, advancing_rows, slots_of
from playcall_server.engine.model import ModelInputs
from playcall_server.engine.observer import Observer
from playcall_server.engine.policy import ServedPolicy, snapshot_of
from playcall_server.engine.tensors import Ending, demonstrated_actions, endings, observation_arrays, per_game
from playcall_server.engine.version import Index, Version, as_index, take

T = TypeVar("T")


@dataclass(slots=True)
class Step:
    """A StepCall with its games found, its shapes checked and its defaults filled in.

    Scalars stay in lists, since an operation on a tiny array costs as much as a loop over dozens of games.
    """

    games: list[OpenGame]
    observations: ArrayDict
    rewards: Sequence[float]
    episode_starts: Sequence[bool]
    step_numbers: Sequence[int]
    endings: dict[int, Ending]
    outputs: Sequence[str]
    want_snapshots: bool
    replay: bool
    demonstrated: dict[int, ArrayDict] | None = None
    """The actions that a person or a script chose, by row."""


def read_step(call: StepCall, games: list[OpenGame], spec: PolicySpec) -> Step:
    count = len(games)
    starts = per_game("episode_starts", call.episode_starts, count) or [False] * count
    observations = observation_arrays("observation", call.observations, spec, count)
    return Step(
        games,
        observations,
        per_game("rewards", call.rewards, count) or [0.0] * count,
        starts,
        per_game("step_numbers", call.step_numbers, count) or [game.step_number + 1 for game in games],
        endings(call.truncations, call.statistics, starts, spec) if call.truncations or call.statistics else {},
        call.outputs,
        call.want_snapshots,
        call.replay,
        demonstrated_actions(call.demonstrations, observations, spec, count) if call.demonstrations else None,
    )


class StepBatch:
    """Steps of one policy, which are all replays or all not."""

    __slots__ = ("_advancing", "_merged", "_policy", "_run_slots", "_starts", "_steps", "_versions")

    def __init__(self, policy: ServedPolicy, steps: Sequence[Step]) -> None:
        self._policy = policy
        self._steps = steps
        self._merged = steps[0] if len(steps) == 1 else _merge(steps)
        self._run_slots: list[Index] = []

    def prepare(self) -> list[ModelRun]:
        step = self._merged
        games = step.games
        slots = slots_of(games)
        check_observations(self._policy.current.spec, step.observations)
        check_rewards(step.rewards)
        self._advancing = advancing = advancing_rows(games, step.step_numbers)
        flags = step.episode_starts
        self._starts = starts = [row for row in advancing if flags[row] or not games[row].in_episode]
        self._versions = versions = [game.version for game in games]
        if starts and not step.replay:
            for row in starts:
                versions[row] = self._policy.version_for_new_episode(games[row])
        if step.outputs:
            self._check_outputs(step.outputs, set(versions))
        if versions.count(versions[0]) == len(advancing) == len(games):
            return [self._gather(versions[0], advancing, step, slots, starts)]
        return [self._gather_part(version, rows) for version, rows in self._by_version(advancing).items()]

    def commit(self, runs: list[ModelRun]) -> list[StepReply]:
        step, observer = self._merged, self._policy.observer
        self._advance_games()
        for index, run in enumerate(runs):
            # Before the store, since the inputs may be views of the stored state.
            if observer:
                self._report(observer, run)
            run.version.store(self._run_slots[index], run.outputs)
            if not step.replay:
                games = step.games if len(run.rows) == len(step.games) else _pick(step.games, run.rows)
                run.version.count_steps(run.inputs.observations, len(games), games)
        if runs and len(runs[0].rows) == (count := len(step.games)):
            version, ran = runs[0].version, runs[0].outputs
            return self._split(ran.actions, ran.outputs, [version.number] * count, [version.digest_prefix] * count)
        numbers = [version.number for version in self._versions]
        return self._split(*self._stored_replies(), numbers, [version.digest_prefix for version in self._versions])

    def _split(self, actions: ArrayDict, outputs: ArrayDict, numbers: list[int], digests: list[int]) -> list[StepReply]:
        """Gives each call its own rows of the batch."""
        replies, end, parameters = [], 0, self._policy.parameters
        for call in self._steps:
            rows = slice(end, end := end + len(call.games))
            wanted = {name: outputs[name][rows] for name in call.outputs} if call.outputs else {}
            snapshots = list(map(snapshot_of, call.games)) if call.want_snapshots else []
            taken = actions if call is self._merged else take(actions, rows)
            replies.append(StepReply(taken, wanted, numbers[rows], snapshots, digests[rows], parameters))
        return replies

    def _check_outputs(self, names: Sequence[str], versions: set[Version]) -> None:
        try:
            _check_outputs(names, versions)
        except BadInput:
            # The stable version would have answered, so the candidate has broken this game.
            policy, canary = self._policy, self._policy.canary
            if (
                len(self._steps) == 1
                and canary
                and canary.version in versions
                and {*names} <= {*policy.current.outputs}
            ):
                policy.count_failure(canary.version, regression=True)
            raise

    def _gather(self, version: Version, rows: Sequence[int], step: Step, slots: Index, starts: list[int]) -> ModelRun:
        self._run_slots.append(slots)
        sampling = self._policy.games.sampling(version, slots, step.step_numbers)
        inputs = ModelInputs(step.observations, take(version.state, slots), step.rewards, sampling)
        if demonstrated := self._merged.demonstrated:
            inputs.demonstrations = demonstrations.among(demonstrated, rows)
        if starts:
            if isinstance(slots, slice):
                inputs.state = copied(inputs.state)
            start_episodes(inputs, starts)
        return ModelRun(version, rows, inputs)

    def _gather_part(self, version: Version, rows: list[int]) -> ModelRun:
        """For a batch with repeats, or with games of several versions."""
        step = self._merged
        part = Step(
            _pick(step.games, rows),
            take(step.observations, as_index(rows)),
            _pick(step.rewards, rows),
            (),
            _pick(step.step_numbers, rows),
            {},
            (),
            False,
            step.replay,
        )
        return self._gather(version, rows, part, slots_of(part.games), self._starts_among(rows))

    def _advance_games(self) -> None:
        step, advancing = self._merged, self._advancing
        games, rewards = step.games, step.rewards
        for row in advancing:
            game = games[row]
            game.step_number += 1
            game.episode_return += rewards[row]
        if self._policy.games.may_expire:
            now = time.monotonic()
            for game in games:
                game.last_used = now
        if self._starts and not step.replay:
            ending = [row for row in self._starts if games[row].in_episode]
            self._policy.end_episodes(ending, games, rewards, step.endings)
        for row in self._starts:
            self._policy.begin_episode(games[row], self._versions[row], replay=step.replay)
        if step.demonstrated:
            for row in step.demonstrated.keys() & advancing:
                games[row].mark_demonstrated()

    def _report(self, observer: Observer, run: ModelRun) -> None:
        games = _pick(self._merged.games, run.rows)
        if self._merged.replay:
            observer.on_resume(games)
        else:
            observer.on_step(games, self._starts_among(run.rows), run.inputs, run.outputs)

    def _stored_replies(self) -> tuple[ArrayDict, ArrayDict]:
        """The actions and the wanted outputs, read from the games' slots, where a repeat finds its first answer."""
        actions, outputs, order = [], [], []
        for version, rows in self._by_version(range(len(self._versions))).items():
            slots = slots_of(_pick(self._merged.games, rows))
            actions.append(take(version.actions, slots))
            outputs.append({name: version.outputs[name][slots] for name in self._merged.outputs})
            order += rows
        in_order = np.argsort(order)
        return take(concatenate(actions), in_order), take(concatenate(outputs), in_order)

    def _by_version(self, rows: Sequence[int]) -> dict[Version, list[int]]:
        groups: dict[Version, list[int]] = {}
        for row in rows:
            groups.setdefault(self._versions[row], []).append(row)
        return groups

    def _starts_among(self, rows: Sequence[int]) -> list[int]:
        starts = set(self._starts)
        return [position for position, row in enumerate(rows) if row in starts] if starts else []


def _merge(steps: Sequence[Step]) -> Step:
    games: list[OpenGame] = []
    rewards: list[float] = []
    starts: list[bool] = []
    numbers: list[int] = []
    outputs: list[str] = []
    ended: dict[int, Ending] = {}
    demonstrated: dict[int, ArrayDict] = {}
    for step in steps:
        if step.endings:
            ended |= {len(games) + row: ending for row, ending in step.endings.items()}
        if step.demonstrated:
            demonstrated |= {len(games) + row: action for row, action in step.demonstrated.items()}
        games += step.games
        rewards += step.rewards
        starts += step.episode_starts
        numbers += step.step_numbers
        outputs += step.outputs
    observations = concatenate([step.observations for step in steps])
    wanted = [*dict.fromkeys(outputs)]
    return Step(games, observations, rewards, starts, numbers, ended, wanted, False, steps[0].replay, demonstrated)


def _check_outputs(names: Sequence[str], versions: set[Version]) -> None:
    for version in versions:
        version.check_outputs(names)
    for name in names:
        if len({(version.outputs[name].dtype, version.outputs[name].shape[1:]) for version in versions}) > 1:
            raise BadInput(f"these games play versions whose outputs {list(names)} differ in shape; step them apart")


def _pick(values: Sequence[T], rows: Sequence[int]) -> list[T]:
    return [values[row] for row in rows]
