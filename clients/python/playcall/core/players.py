"""An agent's calls as jobs: arguments are checked and copied at once, and the rest waits its turn."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from playcall.core import inputs
from playcall.core.fleet import Fleet
from playcall.core.games import Games
from playcall.core.jobs import Job, Operation
from playcall.core.steps import Moves, Share, concatenated
from playcall.errors import BadInput, OverLimit, PlaycallError
from playcall.formats.members import ArrayDict, nest
from playcall.results import Decision, Policy
from playcall.snapshots import Snapshot

_MOST_LATE_STEPS = 1000
_LATE_FAILURE = "an earlier step failed after its caller had stopped waiting, and none has been taken since: "


class Player:
    """What a lone game and a vector of games have in common."""

    def __init__(
        self,
        fleet: Fleet,
        policy: str,
        count: int | None,
        sample: bool | None,
        seed: int | None,
        saved: Snapshot | None,
        forget_if_gone: bool,
    ) -> None:
        name = inputs.policy_name(policy)
        if saved is not None:
            _check_snapshot(saved, name, count, seed)
            count, sample = len(saved.games), saved.sample if sample is None else sample
        self.count = inputs.whole_number("count", count, 1, 2**32 - 1)
        self._seeds = inputs.seeds_from(seed, self.count)
        self._saved = saved.games if saved else ()
        self._games = Games(fleet, name, self.count, bool(sample), bool(forget_if_gone))
        self._lane = self._games.lane
        self._everyone: list[int] = []
        self._last: tuple[Moves, Job[Decision]] | None = None

    @property
    def policy(self) -> Policy:
        return self._games.policy

    def open(self) -> Job[None]:
        return Job(self._open(), self._lane)

    def snapshot(self) -> Job[Snapshot]:
        return Job(self._snapshot(), self._lane)

    def leave(self) -> Job[None]:
        """Closes the games with nothing more to tell."""
        return Job(self._games.close(None), self._lane)

    def _open(self) -> Operation[None]:
        yield from self._games.open(self._seeds, self._saved)
        self._everyone = list(range(self.count))

    def _snapshot(self) -> Operation[Snapshot]:
        games = yield from self._games.snapshots()
        return Snapshot(self.policy.name, self._games.sample, tuple(games))

    def _step_job(self, moves: Moves, decide: Callable[[list[Share]], Decision]) -> Job[Decision]:
        if len(self._lane) >= _MOST_LATE_STEPS:
            raise OverLimit(f"{len(self._lane)} earlier steps are still unanswered, so this one is not taken")
        late = self._last if self._last is not None and self._last[1].abandoned else None
        job = Job(self._step(moves, decide, late), self._lane)
        self._last = moves, job
        return job

    def _step(
        self, moves: Moves, decide: Callable[[list[Share]], Decision], late: tuple[Moves, Job[Decision]] | None
    ) -> Operation[Decision]:
        """`late` is the previous step if its caller stopped waiting. It has finished by the time this starts."""
        if late is not None:
            late_moves, late_job = late
            retry, error = late_moves == moves, late_job.error
            if retry and error is None:
                return late_job.result()
            # Going on would leave a gap in the agent's memory that nobody has heard of.
            if error is not None and (not retry or str(error).startswith(_LATE_FAILURE)):
                raise _reported_late(error)
        return decide((yield from self._games.step(moves, moves.rows is self._everyone)))

    def _bytes(self, observation: Any, batch: tuple[int, ...]) -> list[bytes]:
        arrays = inputs.observation_arrays(self._games.name, self.policy.spec.observations, observation, batch)
        return [array.tobytes() for array in arrays]


class LonePlayer(Player):
    def step(self, observation: Any, reward: Any, start: Any, outputs: Any, final: Any) -> Job[Decision]:
        rewards, starts = [inputs.lone_reward(reward)], [inputs.lone_flag("episode_start", start)]
        moves = Moves(self._everyone, self._bytes(observation, ()), rewards, starts, inputs.output_names(outputs))
        if final is not None:
            self._truncate(moves, final, "episode_start")
        return self._step_job(moves, _decision_for_one)

    def close(self, reward: Any, end: Any, final: Any) -> Job[None]:
        moves = Moves(self._everyone, (), [inputs.lone_reward(reward)], [inputs.lone_flag("episode_end", end)])
        if final is not None:
            self._truncate(moves, final, "episode_end")
        return Job(self._games.close(moves), self._lane)

    def _truncate(self, moves: Moves, final: Any, boundary: str) -> None:
        if not moves.boundaries[0]:
            raise BadInput(f"`final_observation` ends an episode, so it needs `{boundary}=True`")
        moves.truncated, moves.finals = [0], self._bytes(final, ())


class VectorPlayer(Player):
    def step(
        self, observations: Any, rewards: Any, starts: Any, outputs: Any, rows: Any, truncated: Any, finals: Any
    ) -> Job[Decision]:
        chosen = self._everyone if rows is None else inputs.row_numbers(rows, self.count).tolist()
        moves = Moves(
            chosen,
            self._bytes(observations, (len(chosen),)),
            inputs.column("rewards", inputs.REWARDS, rewards, len(chosen)),
            inputs.column("episode_starts", inputs.FLAGS, starts, len(chosen)),
            inputs.output_names(outputs),
        )
        self._truncate(moves, truncated, finals, "episode_starts")
        return self._step_job(moves, _decision_for_many)

    def close(self, rewards: Any, ends: Any, truncated: Any, finals: Any) -> Job[None]:
        moves = Moves(
            self._everyone,
            (),
            inputs.column("rewards", inputs.REWARDS, rewards, self.count),
            inputs.column("episode_ends", inputs.FLAGS, ends, self.count),
        )
        self._truncate(moves, truncated, finals, "episode_ends")
        return Job(self._games.close(moves), self._lane)

    def _truncate(self, moves: Moves, truncated: Any, finals: Any, boundary: str) -> None:
        if truncated is None:
            if finals is not None:
                raise BadInput("`final_observations` needs `truncated`, to say whose they are")
            return
        positions = np.flatnonzero(inputs.column("truncated", inputs.FLAGS, truncated, len(moves.rows))).tolist()
        if not positions:
            return
        if finals is None or not all(moves.boundaries[position] for position in positions):
            raise BadInput(f"each `truncated` game needs `{boundary}` set, and a row of `final_observations`")
        moves.truncated, moves.finals = positions, self._bytes(finals, (len(positions),))


def _reported_late(error: Exception) -> Exception:
    if not isinstance(error, PlaycallError) or str(error).startswith(_LATE_FAILURE):
        return error
    return type(error)(_LATE_FAILURE + str(error), error.rows)


def _check_snapshot(saved: Snapshot, name: str, count: int | None, seed: int | None) -> None:
    if not isinstance(saved, Snapshot):
        raise BadInput(f"`snapshot` is a playcall.Snapshot, not {type(saved).__name__}; see Snapshot.load")
    if saved.policy != name.partition("@")[0]:
        raise BadInput(f'the snapshot is of policy "{saved.policy}", not of "{name}"')
    if count not in (None, len(saved.games)):
        raise BadInput(f"the snapshot holds {len(saved.games)} games, not {count}")
    if seed is not None:
        raise BadInput("a snapshot carries its own seeds, so it takes no `seed`")


def _decision_for_one(shares: Sequence[Share]) -> Decision:
    answers, rows = shares[0]
    row = rows.start
    outputs = _row(answers.outputs, row) if answers.outputs else {}
    return Decision(nest(_row(answers.actions, row)), outputs, answers.versions.item(row))


def _row(arrays: ArrayDict, row: int) -> dict[str, Any]:
    return {name: array.item(row) if array.ndim == 1 else array[row] for name, array in arrays.items()}


def _decision_for_many(shares: Sequence[Share]) -> Decision:
    actions = concatenated([_rows(answers.actions, rows) for answers, rows in shares])
    outputs = concatenated([_rows(answers.outputs, rows) for answers, rows in shares])
    return Decision(nest(actions), outputs, np.concatenate([answers.versions[rows] for answers, rows in shares]))


def _rows(arrays: ArrayDict, rows: slice) -> ArrayDict:
    return {name: array[rows] for name, array in arrays.items()}
