"""Cuts the steps of agents that come and go into sequences of one length.

An agent's steps go into a column. When its episode ends, the next agent to begin one continues that column, just as
a copy of a local game runs from one episode into the next. So no sequence needs padding, and within one the recurrent
state only ever restarts from zero.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from playcall_trainer.experience.actors.actor import ActorStep
from playcall_trainer.experience.trajectory import FinalObservations
from playcall_trainer.tensors import select

InputsRow = tuple[FinalObservations, int]

# A batch is replaced by a copy of its needed rows once those are no more than this share of it.
_SPARSE_SHARE = 0.25
_MIN_STEPS_BETWEEN_COMPACTIONS = 1024
_SPARE_COLUMNS = 4096


@dataclass(slots=True)
class AgentStep:
    """One row of an ActorStep. It is complete once its reward has arrived."""

    batch: ActorStep
    row: int
    start: bool
    successor: InputsRow
    """What followed it. Until it is complete, and after a terminal step, this is its own inputs."""
    reward: float = 0.0
    discounted_return: float = 0.0
    """Of its episode so far, which sets the scale of normalised rewards."""
    terminated: bool = False
    truncated: bool = False
    """Its agent's own steps went no further: because of a time limit or a demonstration, or because it vanished."""
    column: int = 0
    """The number of its column."""
    demonstrated: bool = False
    """It is not experience, and only leads the policy's memory on to the agent's next steps."""


@dataclass(slots=True, eq=False)
class AgentColumn:
    steps: list[AgentStep] = field(default_factory=list)
    """Complete, and too few for a sequence."""
    discounted_return: float = 0.0
    last_step: int = 0
    """The queue's `added_steps` when its agent last took one."""
    number: int = field(default_factory=count().__next__)


class SequenceQueue:
    """Agents are known by any key. It is not thread-safe."""

    def __init__(self, width: int, discount: float, limit: Callable[[float], float]) -> None:
        """`width` is the fewest sequences that are taken at once. Each reward passes through `limit`."""
        self.steps_stand_alone = False
        """No step needs the ones before it, so a column may go on in the middle of another episode."""
        self.keeps_demonstrations = False
        """Demonstrated steps stay in their columns, marked, since the policy's own steps around them need them."""
        self.holds_demonstrations = False
        """Some have."""
        self.dropped_steps = 0
        self.added_steps = self.unrewarded_steps = 0
        """All so far, and those among them whose agents vanished before they were complete."""
        self._width, self._discount, self._limit = width, discount, limit
        self._length, self._whole_rounds = 0, False
        self._oldest_version: float = 0
        self._agents: dict[Hashable, tuple[AgentColumn, AgentStep]] = {}
        """Each one's column, and its step that awaits a reward."""
        self._free: list[AgentColumn] = []
        self._active: set[AgentColumn] = set()
        """The columns that have grown since sequences were last taken."""
        self._most_agents = 0
        """At any one time since then."""
        self._sequences: deque[list[AgentStep]] = deque()
        self._next_compaction = _MIN_STEPS_BETWEEN_COMPACTIONS

    @property
    def agents(self) -> int:
        return len(self._agents)

    @property
    def ready(self) -> bool:
        return len(self._sequences) >= self._wanted

    @property
    def progress(self) -> tuple[int, int]:
        """The steps in whole sequences, and how many of those make it `ready`."""
        return len(self._sequences) * self._length, self._wanted * self._length

    @property
    def _wanted(self) -> int:
        return max(self._width, self._playing if self._whole_rounds else 0)

    @property
    def _playing(self) -> int:
        """Columns alone would overcount: an agent that finds no unfinished column to continue begins another."""
        return min(len(self._active), self._most_agents)

    def stepping_agents(self, since: int) -> int:
        """Those that have taken a step since `added_steps` had this value."""
        return sum(column.last_step > since for column, _ in self._agents.values())

    def expect(self, length: int, *, oldest_version: int | None) -> None:
        """Sets what `take` gives next, and drops the steps of older weights.

        With `oldest_version`, that is a round: every sequence, once there is one for each agent that is playing.
        Without, it is `width` sequences of any age.
        """
        self._length, self._whole_rounds = length, oldest_version is not None
        if oldest_version is None:
            return
        self._oldest_version = oldest_version
        fresh = deque(steps for steps in self._sequences if steps[0].batch.version >= oldest_version)
        self.dropped_steps += sum(_own(steps) for steps in self._sequences if steps[0].batch.version < oldest_version)
        self._sequences = fresh
        for column in self._columns():
            stale = sum(step.batch.version < oldest_version for step in column.steps)
            self.dropped_steps += _own(column.steps[:stale])
            del column.steps[:stale]
        self._free = [column for column in self._free if column.steps]

    def discard(self) -> None:
        """Drops every step from now on, for a learner that wants no more."""
        self._oldest_version = math.inf
        self._sequences.clear()

    def take(self) -> list[list[AgentStep]]:
        self._active.clear()
        self._most_agents = len(self._agents)
        return [self._sequences.popleft() for _ in range(len(self._sequences) if self._whole_rounds else self._width)]

    def add(
        self,
        keys: Sequence[Hashable],
        starts: Sequence[bool],
        rewards: Sequence[float],
        batch: ActorStep,
        demonstrated: Collection[int] = (),
    ) -> None:
        """The agents took a step. Each one's reward is what its previous action earned.

        The `demonstrated` rows are not the policy's experience, so the step before each of them bootstraps from there.
        """
        self.added_steps += len(keys) - len(demonstrated)
        self.holds_demonstrations |= bool(demonstrated) and self.keeps_demonstrations
        for row, (key, start, reward) in enumerate(zip(keys, starts, rewards, strict=True)):
            inputs = batch.inputs, row
            if (shown := row in demonstrated) and not self.keeps_demonstrations:
                self._end(key, reward, inputs)
                continue
            if known := self._agents.get(key):
                column, previous = known
                previous.successor = inputs
                self._complete(column, previous, reward)
            else:
                column = self._column_for(start)
                column.discounted_return = 0.0
            column.last_step = self.added_steps
            self._agents[key] = column, AgentStep(batch, row, start, inputs, column=column.number, demonstrated=shown)
        self._most_agents = max(self._most_agents, len(self._agents))
        if self.added_steps >= self._next_compaction:
            # Episodes that are often handed over leave more unfinished columns than new episodes can continue.
            spare = len(self._free) - max(_SPARE_COLUMNS, 2 * self._most_agents)
            self.dropped_steps += sum(_own(column.steps) for column in self._free[: max(spare, 0)])
            del self._free[: max(spare, 0)]
            waiting = [step for column in self._free for step in column.steps]
            waiting += [step for column, last in self._agents.values() for step in (*column.steps, last)]
            _compact(waiting)
            # At this interval, the work for each added step is constant.
            self._next_compaction = self.added_steps + max(len(waiting), _MIN_STEPS_BETWEEN_COMPACTIONS)

    def finish(self, key: Hashable, reward: float, final: FinalObservations | None) -> AgentStep | None:
        """The agent's episode ended: by a time limit if there are `final` inputs. Returns its last step."""
        return self._end(key, reward, (final, 0) if final else None)

    def add_late_reward(self, step: AgentStep, reward: float) -> AgentStep:
        """Credits a reward to an episode's last step. One that is no longer here is queued again, and returned."""
        waiting = (*self._sequences, *(column.steps for column in self._columns()))
        if any(each is step for steps in waiting for each in steps):
            reward = self._limit(reward)
            step.reward, step.discounted_return = step.reward + reward, step.discounted_return + reward
            return step
        column = self._column_for(step.start)
        column.discounted_return = 0.0
        self._complete(column, again := replace(step, column=column.number), step.reward + reward)
        self._release(column)
        return again

    def cut(self, key: Hashable) -> None:
        """The agent vanished. Its last action earned nobody knows what, so the step before bootstraps from there."""
        if known := self._agents.pop(key, None):
            column, last = known
            self.unrewarded_steps += not last.demonstrated
            if column.steps and not (last.start or column.steps[-1].terminated):
                column.steps[-1].truncated = True
            self._release(column)

    def _columns(self) -> list[AgentColumn]:
        return [*self._free, *(column for column, _ in self._agents.values())]

    def _column_for(self, start: bool) -> AgentColumn:
        """An agent in mid-episode brings its own state, so unless steps stand alone it must begin a sequence."""
        return self._free.pop() if self._free and (start or self.steps_stand_alone) else AgentColumn()

    def _end(self, key: Hashable, reward: float, successor: InputsRow | None) -> AgentStep | None:
        if not (known := self._agents.pop(key, None)):
            return None
        column, last = known
        if successor:
            last.successor, last.truncated = successor, True
        else:
            last.terminated = True
        self._complete(column, last, reward)
        self._release(column)
        return last

    def _complete(self, column: AgentColumn, step: AgentStep, reward: float) -> None:
        step.reward = reward = 0.0 if step.demonstrated else self._limit(reward)
        step.discounted_return = column.discounted_return = self._discount * column.discounted_return + reward
        if step.batch.version < self._oldest_version:
            self.dropped_steps += not step.demonstrated
            return
        if not step.demonstrated:
            self._active.add(column)
        column.steps.append(step)
        while 0 < self._length <= len(column.steps):
            sequence = column.steps[: self._length]
            del column.steps[: self._length]
            if self.holds_demonstrations and not _own(sequence):
                continue
            self._sequences.append(sequence)
            # Games that outrun the learner lose their oldest steps, which bounds the memory and the lag.
            if len(self._sequences) > 2 * max(self._width, self._playing, len(self._agents)):
                self.dropped_steps += _own(self._sequences.popleft())

    def _release(self, column: AgentColumn) -> None:
        if column.steps:
            self._free.append(column)


def _own(steps: Sequence[AgentStep]) -> int:
    return sum(not step.demonstrated for step in steps)


def _compact(steps: Sequence[AgentStep]) -> None:
    """Moves steps out of batches that few of them need. An idle agent would otherwise keep a whole batch alive."""
    owners: defaultdict[int, list[AgentStep]] = defaultdict(list)
    predecessors: defaultdict[int, list[AgentStep]] = defaultdict(list)
    batches: dict[int, FinalObservations] = {}
    for step in steps:
        for users, inputs in ((owners, step.batch.inputs), (predecessors, step.successor[0])):
            users[id(inputs)].append(step)
            batches[id(inputs)] = inputs
    for key, inputs in batches.items():
        rows = sorted({step.row for step in owners[key]} | {step.successor[1] for step in predecessors[key]})
        if len(rows) > _SPARSE_SHARE * next(iter(inputs.observations.values())).shape[1]:
            continue
        smaller, new_rows = select(inputs, (slice(None), rows)), {row: new for new, row in enumerate(rows)}
        for step in predecessors[key]:
            step.successor = smaller, new_rows[step.successor[1]]
        if owners[key]:
            whole = owners[key][0].batch
            batch = ActorStep(smaller, whole.actions[:, rows], whole.log_probs[:, rows], whole.version)
            for step in owners[key]:
                step.batch, step.row = batch, new_rows[step.row]
