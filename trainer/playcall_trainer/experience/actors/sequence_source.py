"""The learner's side of sources whose agents come and go: remote games and multi-agent games."""

import threading
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress
from statistics import fmean
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from playcall.games import TimeStep
from playcall_trainer.console import say, warn
from playcall_trainer.experience.actors.actor import Actor
from playcall_trainer.experience.actors.sequences import AgentStep, InputsRow, SequenceQueue
from playcall_trainer.experience.rewards import RewardSettings, RewardShaper
from playcall_trainer.experience.source import ExperienceSource, Explorer
from playcall_trainer.experience.trajectory import FinalObservations, Rollout, Trajectory, Transition
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock
from playcall_trainer.tensors import Record, concatenate, map_tensors, select

# A smaller share of dropped steps than the first goes unmentioned, and one as large as the second is a warning.
_NOTABLE_SHARE, _HARMFUL_SHARE = 0.01, 0.25
_STEPS_TO_EXPECT_A_REWARD = 10_000


@dataclass(frozen=True)
class SequenceSettings:
    count: int
    """A rollout is at least this many sequences wide, and `step` plays back this many at a time."""
    discount: float
    rewards: RewardSettings
    max_lag: int
    """For rollouts."""
    replay_length: int
    """Of the sequences that `step` plays back."""


class SequenceSource(ExperienceSource):
    """A subclass lets `actor` play, and reports to `queue`. Steps count on the clock when the learner takes them."""

    saved: ClassVar[tuple[str, ...]] = ("reward_shaper", "_dropped_steps")

    def __init__(self, policy: TorchPolicy, clock: Clock, settings: SequenceSettings) -> None:
        super().__init__(settings.count, policy, clock, RewardShaper(settings.rewards, 0))
        self.actor = Actor(policy)
        self.queue = SequenceQueue(settings.count, settings.discount, self.reward_shaper.limiter.limit)
        self._lock = threading.Condition()
        """Guards the queue."""
        self._settings = settings
        self._transitions: deque[Transition] = deque()
        self._dropped_steps = 0
        self._lags = [0]
        self.waiting = False
        """The actor has the newest weights, and the steps that were last asked for have not been taken."""
        self._rewarded = self._warned_of_rewards = self._warned_of_drops = False

    @abstractmethod
    def _wait(self) -> None:
        """Called, with the lock, until the queue is ready."""

    @torch.no_grad()
    def rollout(self, explore: Explorer, length: int, on_step: Callable[[Transition], None] | None = None) -> Rollout:
        """The log-probabilities are the actor's. The values are the learner's, so that no advantage is stale."""
        assert on_step is None, "a recipe allows no replay beside these rollouts"
        sequences = self._take(explore, length, self._settings.max_lag)
        steps = _by_time(sequences)
        trajectory, log_probs = self._trajectory(steps, len(sequences))
        finals = self._finals(steps, trajectory.truncations)
        prediction = self.policy.predict(trajectory.observations, trajectory.first_state, trajectory.starts)
        bootstrap = self.policy.predict(finals.observations, select(finals.states, 0))
        no_starts = trajectory.starts.new_zeros(bootstrap.features.shape[:2])
        self._count(len(steps))
        return Rollout(trajectory, log_probs, prediction.outputs, bootstrap, explore(bootstrap, no_starts))

    @torch.no_grad()
    def step(self, explore: Explorer) -> Transition:
        if not self._transitions:
            self._transitions += self._play_back(self._take(explore, self._settings.replay_length, None))
        self._count(self.count)
        return self._transitions.popleft()

    @property
    def ready(self) -> bool:
        return bool(self._transitions) or self.queue.ready

    def restart(self) -> None:
        self._transitions.clear()

    def finish(self) -> None:
        if self.steps_played:
            self._check_rewards()
            self._report_drops(self.clock.steps)

    def diagnostics(self) -> dict[str, float]:
        return {
            "policy_lag": fmean(self._lags),
            "max_policy_lag": max(self._lags),
            "dropped_steps": self._dropped_steps,
        }

    def _take(self, explore: Explorer, length: int, max_lag: int | None) -> list[list[AgentStep]]:
        # Going on with an interrupted wait is no update, so it must not age the steps.
        if not self.waiting:
            self.actor.load(self.policy, explore)
        version, queue, self.waiting = self.actor.version, self.queue, True
        with self._lock:
            queue.expect(length, oldest_version=None if max_lag is None else version - max_lag)
            while not queue.ready:
                self._wait()
            sequences, self.waiting = queue.take(), False
            self._dropped_steps, queue.dropped_steps = self._dropped_steps + queue.dropped_steps, 0
            self._after_taking()
        self._lags = [version - step.batch.version for steps in sequences for step in steps]
        self._rewarded = self._rewarded or any(step.reward for steps in sequences for step in steps)
        if self.steps_played >= _STEPS_TO_EXPECT_A_REWARD:
            self._check_rewards()
        taken = self.clock.steps + len(self._lags)
        if not self._warned_of_drops and self._dropped_share(taken) >= _HARMFUL_SHARE:
            self._warned_of_drops = True
            self._report_drops(taken)
        return sequences

    def _check_rewards(self) -> None:
        if not (self._rewarded or self._warned_of_rewards):
            self._warned_of_rewards = True
            warn(
                f"all {self.steps_played:,} steps so far had a reward of 0, so there is nothing to learn yet; "
                "check that the game reports its rewards, and that random play can earn one"
            )

    def _remedy_for_drops(self) -> str:
        return (
            'an agent\'s steps must be complete, and fill a sequence, within "remote.max_lag" updates; '
            'raise that, or shorten "agent.rollout"'
        )

    def _dropped_share(self, taken: int) -> float:
        return self._dropped_steps / (self._dropped_steps + taken)

    def _report_drops(self, taken: int) -> None:
        if (share := self._dropped_share(taken)) >= _NOTABLE_SHARE:
            played = self._dropped_steps + taken
            tell = warn if share >= _HARMFUL_SHARE else say
            tell(
                f"{share:.0%} of the {played:,} steps played were dropped, not learnt from; {self._remedy_for_drops()}"
            )

    def _after_taking(self) -> None:
        """Called with the lock."""

    def _count(self, steps: int) -> None:
        self.clock.steps += steps
        self.steps_played += steps

    def _play_back(self, sequences: list[list[AgentStep]]) -> Iterator[Transition]:
        steps, width = _by_time(sequences), len(sequences)
        trajectory, _ = self._trajectory(steps, width)
        truncated = trajectory.truncations.cpu().numpy()
        for time in range(len(truncated)):
            row, now = steps[time * width : (time + 1) * width], select(trajectory, slice(time, time + 1))
            rewards, terminated = np.array([step.reward for step in row]), np.array([step.terminated for step in row])
            yield Transition(
                now,
                self.policy.predict(now.observations, now.first_state),
                self._finals(row, now.truncations) if truncated[time].any() else None,
                TimeStep({}, rewards, terminated, truncated[time], {}),
                resumed=np.array([not step.start for step in row]) if time == 0 else None,
            )

    def _trajectory(self, steps: Sequence[AgentStep], width: int) -> tuple[Trajectory, Tensor]:
        """With the log-probabilities. Its last row is truncated."""
        device = self.policy.device

        def tensor(values: Iterable[float], dtype: torch.dtype) -> Tensor:
            return torch.tensor([*values], dtype=dtype, device=device)

        inputs = self._inputs([(step.batch.inputs, step.row) for step in steps])
        batches, index = _indexed([(step.batch, step.row) for step in steps], lambda batch: batch.actions)
        actions = torch.cat([batch.actions[0] for batch in batches])[index].to(device)
        log_probs = torch.cat([batch.log_probs[0] for batch in batches])[index].to(device)
        rewards = tensor((step.reward for step in steps), torch.float32)
        returns = tensor((step.discounted_return for step in steps), torch.float32)
        flat = Trajectory(
            observations=select(inputs.observations, 0),
            states=select(inputs.states, 0),
            starts=tensor((step.start for step in steps), torch.bool),
            actions=actions,
            rewards=self.reward_shaper.shape(rewards, returns),
            discounts=tensor((self._settings.discount * (not step.terminated) for step in steps), torch.float32),
            truncations=tensor((step.truncated for step in steps), torch.bool),
        )
        flat.truncations[-width:] = True
        return map_tensors(lambda rows: torch.unflatten(rows, 0, (-1, width)), flat), log_probs.view(-1, width)

    def _finals(self, steps: Sequence[AgentStep], truncations: Tensor) -> FinalObservations:
        return self._inputs([step.successor for step in compress(steps, truncations.flatten().tolist())])

    def _inputs(self, rows: Sequence[InputsRow]) -> FinalObservations:
        batches, index = _indexed(rows, lambda inputs: next(iter(inputs.observations.values())))
        return map_tensors(lambda tensor: tensor[:, index].to(self.policy.device), concatenate(batches, dim=1))


def _by_time(sequences: list[list[AgentStep]]) -> list[AgentStep]:
    return [step for row in zip(*sequences, strict=True) for step in row]


def _indexed(rows: Sequence[tuple[Record, int]], any_tensor: Callable[[Record], Tensor]) -> tuple[list[Record], Tensor]:
    """The distinct batches [1, B] that the rows are in, and each row's index once those are concatenated."""
    batches = list({id(batch): batch for batch, _ in rows}.values())
    firsts = accumulate((any_tensor(batch).shape[1] for batch in batches[:-1]), initial=0)
    offsets = dict(zip(map(id, batches), firsts, strict=True))
    return batches, torch.tensor([offsets[id(batch)] + row for batch, row in rows])
