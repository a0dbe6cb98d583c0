"""The learner's side of sources whose agents come and go: remote games and multi-agent games."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, compress
from operator import attrgetter
from statistics import fmean
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from playcall.formats.members import Array
from playcall.games import TimeStep
from playcall_trainer.console import say, warn
from playcall_trainer.experience.actors.actor import Actor
from playcall_trainer.experience.actors.sequences import AgentStep, SequenceQueue
from playcall_trainer.experience.rewards import RewardSettings, RewardShaper
from playcall_trainer.experience.source import ExperienceSource, Explorer
from playcall_trainer.experience.trajectory import FinalObservations, Rollout, Segment, Trajectory, Transition
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock
from playcall_trainer.tensors import Record, concatenate, map_tensors, select
from playcall_trainer.transfers import upload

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
    skips_demonstrations: bool = False
    """The algorithm learns nothing from a segment's resting rows, or from a rollout's steps that have no advantage."""


@dataclass
class _Playback:
    """Sequences that have been taken, and that are being handed out from `time` on."""

    steps: list[AgentStep]
    trajectory: Trajectory
    truncated: Array
    demonstrated: Array
    time: int = 0


class SequenceSource(ExperienceSource):
    """A subclass lets `actor` play, and reports to `queue`. Steps count on the clock when the learner takes them."""

    saved: ClassVar[tuple[str, ...]] = ("reward_shaper", "_dropped_steps")

    def __init__(self, policy: TorchPolicy, clock: Clock, settings: SequenceSettings, *, critics: bool = False) -> None:
        """With `critics`, the agents also receive the network's extra outputs."""
        super().__init__(settings.count, policy, clock, RewardShaper(settings.rewards, 0))
        self.actor = Actor(policy, critics=critics)
        self.queue = SequenceQueue(settings.count, settings.discount, self.reward_shaper.limiter.limit)
        self._lock = threading.Condition()
        """Guards the queue."""
        self._settings = settings
        self._playback: _Playback | None = None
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
        shown = self._demonstrated(steps, len(sequences))
        if shown.any():
            trajectory = _without_advantage(trajectory, upload(shown, self.policy.device), prediction.outputs["value"])
        self._count(len(steps) - int(shown.sum()))
        return Rollout(trajectory, log_probs, prediction.outputs, bootstrap, explore(bootstrap, no_starts))

    @torch.no_grad()
    def step(self, explore: Explorer) -> Transition:
        (segment,) = self.segments(explore, 1)
        steps = segment.trajectory
        return Transition(**vars(segment), prediction=self.policy.predict(steps.observations, steps.first_state))

    def segments(self, explore: Explorer, length: int) -> Iterator[Segment]:
        """Each is yielded before any further wait, so that an interrupted round loses none that it has counted."""
        while length:
            if not self._playback:
                sequences = self._take(explore, self._settings.replay_length, None)
                steps = _by_time(sequences)
                trajectory, _ = self._trajectory(steps, len(sequences))
                self._playback = _Playback(
                    steps, trajectory, trajectory.truncations.cpu().numpy(), self._demonstrated(steps, len(sequences))
                )
            segment = self._play_back(self._playback, length)
            length -= len(segment.trajectory.starts)
            yield segment

    def export_acting(self, explore: Explorer) -> str | None:
        return self.actor.acting.export(explore)

    @property
    def ready(self) -> bool:
        return bool(self._playback) or self.queue.ready

    @property
    def episodes_in_progress(self) -> int:
        return self.queue.agents

    def retire(self) -> None:
        """Its run has finished, and its agents play on for the sake of other policies."""
        if not self.actor.version:
            self._begin_round(self.policy.sample, 0)
        with self._lock:
            self.queue.discard()

    def restart(self) -> None:
        self._playback = None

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
            self._begin_round(explore, length * self.count)
        version, queue, self.waiting = self.actor.version, self.queue, True
        # A replay buffer rebuilds each stack of frames from the rows before it.
        stacks_frames = max_lag is None and self.policy.preprocessor.settings.frames > 1
        with self._lock:
            queue.steps_stand_alone = not (self.policy.recurrent or stacks_frames)
            queue.keeps_demonstrations = self._settings.skips_demonstrations and not queue.steps_stand_alone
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

    def _begin_round(self, explore: Explorer, steps: int) -> None:
        """`steps` is about how many the actor will take with these weights."""
        self.actor.load(self.policy, explore, steps)

    def _after_taking(self) -> None:
        """Called with the lock."""

    def _demonstrated(self, steps: Sequence[AgentStep], width: int) -> Array:
        """[T, B]."""
        if not self.queue.holds_demonstrations:
            return np.zeros((len(steps) // width, width), bool)
        return np.array([step.demonstrated for step in steps]).reshape(-1, width)

    def _count(self, steps: int) -> None:
        self.clock.steps += steps
        self.steps_played += steps

    def _play_back(self, playback: _Playback, most: int) -> Segment:
        """The next steps, up to the first that is truncated in any sequence. The last step is truncated in all."""
        first, (length, width) = playback.time, playback.truncated.shape
        playback.time = end = min(first + most, first + int(playback.truncated[first:].any(1).argmax()) + 1)
        if end == length:
            self._playback = None
        shown = playback.demonstrated[first:end]
        self._count(shown.size - int(shown.sum()))
        steps, truncated = select(playback.trajectory, slice(first, end)), playback.truncated[end - 1]
        row = playback.steps[(end - 1) * width : end * width]
        rewards, terminated = np.array([step.reward for step in row]), np.array([step.terminated for step in row])
        return Segment(
            trajectory=steps,
            finals=self._finals(row, steps.truncations[-1]) if truncated.any() else None,
            timestep=TimeStep({}, rewards, terminated, truncated, {}),
            resumed=np.array([not step.start for step in playback.steps[:width]]) if first == 0 else None,
            resting=shown,
        )

    def _trajectory(self, steps: Sequence[AgentStep], width: int) -> tuple[Trajectory, Tensor]:
        """With the log-probabilities. Its last row is truncated."""
        device = self.policy.device

        def column(name: str, dtype: type) -> Tensor:
            return upload(np.fromiter(map(attrgetter(name), steps), dtype, len(steps)), device)

        batches, index = _indexed([step.batch for step in steps], [step.row for step in steps], attrgetter("actions"))
        parts = [{"inputs": each.inputs, "actions": each.actions, "log_probs": each.log_probs} for each in batches]
        chosen: Any = map_tensors(lambda *tensors: torch.cat(tensors, 1)[0, index].to(device), *parts)
        flat = Trajectory(
            observations=chosen["inputs"].observations,
            states=chosen["inputs"].states,
            starts=column("start", bool),
            actions=chosen["actions"],
            rewards=self.reward_shaper.shape(column("reward", np.float32), column("discounted_return", np.float32)),
            discounts=self._settings.discount * ~column("terminated", bool),
            truncations=column("truncated", bool),
        )
        flat.truncations[-width:] = True
        trajectory: Trajectory = map_tensors(lambda rows: torch.unflatten(rows, 0, (-1, width)), flat)
        if self.on_played:
            rewards = np.array([step.reward for step in steps], np.float32).reshape(-1, width)
            self.on_played(trajectory, [step.column for step in steps[:width]], rewards)
        return trajectory, chosen["log_probs"].view(-1, width)

    def _finals(self, steps: Sequence[AgentStep], truncations: Tensor) -> FinalObservations:
        inputs, rows = zip(*(step.successor for step in compress(steps, truncations.flatten().tolist())), strict=True)
        batches, index = _indexed(inputs, rows, lambda each: next(iter(each.observations.values())))
        joined: FinalObservations = concatenate(batches, dim=1)
        return map_tensors(lambda tensor: tensor[:, index].to(self.policy.device), joined)


def _without_advantage(steps: Trajectory, rows: Tensor, values: Tensor) -> Trajectory:
    """Each of these rows earns exactly its value and ends there, so the step before it bootstraps from that value.

    Their actions are those that the policy had proposed, and not the demonstrated ones.
    """
    return replace(steps, rewards=values.where(rows, steps.rewards), discounts=steps.discounts.masked_fill(rows, 0))


def _by_time(sequences: list[list[AgentStep]]) -> list[AgentStep]:
    return list(chain.from_iterable(zip(*sequences, strict=True)))


def _indexed(
    batches: Sequence[Record], rows: Sequence[int], any_tensor: Callable[[Record], Tensor]
) -> tuple[list[Record], Tensor]:
    """The distinct ones among each row's batch [1, B], and each row's index once those are concatenated."""
    identities = list(map(id, batches))
    distinct = dict(zip(identities, batches, strict=True))
    firsts = accumulate((any_tensor(batch).shape[1] for batch in distinct.values()), initial=0)
    offsets = dict(zip(distinct, firsts, strict=False))
    index = np.fromiter(map(offsets.__getitem__, identities), np.int64, len(rows)) + rows
    return list(distinct.values()), torch.from_numpy(index)
