"""The loop that plays for sources whose games all step together."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, join
from playcall.games import TimeStep
from playcall_trainer import ranks
from playcall_trainer.experience.acting import Acted, Acting, Rows, Step, as_tensor, as_tensors
from playcall_trainer.experience.rewards import RewardSettings, RewardShaper
from playcall_trainer.experience.source import ExperienceSource, Explorer, draw_seed
from playcall_trainer.experience.trajectory import FinalObservations, Rollout, Segment, Trajectory, Transition
from playcall_trainer.networks.network import Prediction
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock
from playcall_trainer.tensors import Tensors, concatenate, reset_state, select
from playcall_trainer.transfers import download, upload


@dataclass(frozen=True)
class Played:
    """A round's steps [T, B]."""

    trajectory: Trajectory
    choice: Tensors
    """With `log_probs`, if the steps ran the critics."""
    outputs: Tensors


class _End(NamedTuple):
    """A step that met a time limit, or a round's last step."""

    time: int
    timestep: TimeStep
    finals: FinalObservations | None


class _Columns:
    """Named arrays [T, B, ...] that are allocated at the first step, as whatever kind of array that step gave."""

    def __init__(self, length: int) -> None:
        self._length = length
        self.rows: Rows = {}

    def write(self, time: int, members: Rows) -> None:
        """`members` are [1, B, ...]."""
        for name, member in members.items():
            if self._length == 1:
                self.rows[name] = member.copy() if isinstance(member, np.ndarray) else member.clone()
                continue
            if not time:
                shape = (self._length, *member.shape[1:])
                self.rows[name] = member.new_empty(shape) if torch.is_tensor(member) else np.empty(shape, member.dtype)
            self.rows[name][time : time + 1] = member


class LockstepSource(ExperienceSource):
    """Keeps the policy's state for each game. A subclass says where observations come from and actions go."""

    saved = ("episode_returns", "reward_shaper", "_starts", "_observations", "_rewards", "_state", "_returns", "_seeds")

    def __init__(
        self, count: int, policy: TorchPolicy, clock: Clock, seed: int, discount: float, rewards: RewardSettings
    ) -> None:
        super().__init__(count, policy, clock, RewardShaper(rewards, count))
        self._discount, self._device = discount, policy.device
        self._shaping = rewards != RewardSettings()
        self._steps_at_once = count * ranks.count()
        self._seeds = np.random.default_rng(seed)
        # The weights do not change during a round, and one pass over all of it is much cheaper than one per step.
        # So a step runs the critics only if they share its features or need a state.
        at_each_step = bool(policy.network.critics) and not policy.network.critics_are_independent
        self._acting = Acting(policy, critics=at_each_step, log_probs=at_each_step)
        self._predicting = Acting(policy, critics=True, log_probs=False)
        self.restart()

    @abstractmethod
    def _reset(self, seed: int) -> ArrayDict:
        """Starts a new episode in every game, and returns the first observations."""

    @abstractmethod
    def _execute(self, actions: ArrayDict) -> TimeStep:
        """Steps every game."""

    def _executed(self, explore: Explorer) -> Explorer:
        """The explorer whose actions are those that the games really take."""
        return explore

    def export_acting(self, explore: Explorer) -> str | None:
        return self._acting.export(explore, self.count)

    def restart(self) -> None:
        self._observations = self._finite_members(self._reset(draw_seed(self._seeds)))
        self._returns = np.zeros(self.count)
        self._rewards = np.zeros(self.count, np.float32)
        self._state: Rows = self.policy.initial_state(self.count)
        self._starts = np.ones(self.count, bool)
        self._began_under = [self.parameters] * self.count

    def state_dict(self) -> dict[str, Any]:
        arrays = {name: as_tensors(getattr(self, name), torch.device("cpu")) for name in ("_observations", "_state")}
        return super().state_dict() | arrays | {"began_under": self._began_under}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._began_under = state.get("began_under", self._began_under)

    def step(self, explore: Explorer) -> Transition:
        return self._play_transitions(explore, 1)[1][0]

    def segments(self, explore: Explorer, length: int) -> list[Segment]:
        played, ends = self._play(self._acting.begin(self._executed(explore), length * self.count), length)
        segments, first = [], 0
        for time, timestep, finals in ends:
            steps = played.trajectory if len(ends) == 1 else select(played.trajectory, slice(first, time + 1))
            segments.append(Segment(trajectory=steps, finals=finals, timestep=timestep))
            first = time + 1
        return segments

    @torch.no_grad()
    def rollout(self, explore: Explorer, length: int, on_step: Callable[[Transition], None] | None = None) -> Rollout:
        ends: Sequence[Transition | _End]
        if on_step:
            played, transitions = self._play_transitions(explore, length)
            for transition in transitions:
                on_step(transition)
            log_probs = [each.prediction.distribution.log_prob(each.trajectory.actions) for each in transitions]
            played, ends = replace(played, choice={"log_probs": torch.cat(log_probs)}), transitions
        else:
            played, ends = self._play(self._acting.begin(self._executed(explore), length * self.count), length)
        last = self._successors(ends[-1].finals, played.trajectory.truncations[-1])
        finals = concatenate([*(end.finals for end in ends[:-1] if end.finals), last], dim=1)
        return self._rollout(played, finals, explore)

    def peek(self) -> FinalObservations:
        """The observation that every game will act on next."""
        return self._finals(self._observations, self._rewards.copy(), as_tensors(self._state, self._device))

    def _rollout(self, played: Played, finals: FinalObservations, explore: Explorer) -> Rollout:
        """`finals` followed each time limit, and each game's last step."""
        steps, log_probs, outputs = played.trajectory, played.choice.get("log_probs"), played.outputs
        if log_probs is None:
            prediction = self.policy.predict(steps.observations, steps.first_state, steps.starts)
            log_probs, outputs = prediction.distribution.log_prob(steps.actions), prediction.outputs
        truncations = torch.cat([steps.truncations[:-1], torch.ones_like(steps.truncations[:1])])
        bootstrap = self.policy.predict(finals.observations, select(finals.states, 0))
        no_starts = truncations.new_zeros(bootstrap.features.shape[:2])
        steps = replace(steps, truncations=truncations)
        return Rollout(steps, log_probs, outputs, bootstrap, bootstrap_actions=explore(bootstrap, no_starts))

    def _play(
        self, step: Step, length: int, on_timestep: Callable[[TimeStep], None] | None = None
    ) -> tuple[Played, list[_End]]:
        """The loop touches only arrays, and what torch has to do is done once, for all the steps."""
        observations, choices, outputs, states = (_Columns(length) for _ in range(4))
        rewards, recurring = np.empty((length, self.count), np.float32), np.empty(length, np.float32)
        starts, terminal, truncated = np.empty((3, length, self.count), bool)
        limiter, recurrent, ends = self.reward_shaper.limiter, self.policy.network.state_shapes, []
        for time in range(length):
            state = self._state
            acted = step(self._observations, self._rewards, state, self._starts)
            # These come first, since a game may write its next observation into the same array.
            observations.write(time, acted.observations)
            choices.write(time, acted.choice)
            outputs.write(time, acted.outputs)
            if recurrent:
                states.write(time, {name: as_tensor(state[name][None], self._device) for name in recurrent})
            timestep = self._execute({name: _array(rows) for name, rows in acted.game_actions.items()})
            rewards[time] = limiter.limit_all(self._finite("reward", timestep.rewards))
            recurring[time], starts[time] = limiter.recurring, self._starts
            terminal[time], truncated[time] = timestep.terminated | timestep.life_lost, timestep.truncated
            finals = self._advance_to(timestep, acted)
            if finals or time == length - 1:
                ends.append(_End(time, timestep, finals))
            if on_timestep:
                on_timestep(timestep)
        device, discount = self._device, np.float32(self._discount)
        shaped = upload(rewards, device)
        if self._shaping:
            shaped = self.reward_shaper.shape_steps(
                shaped, upload(discount * ~starts, device), upload(recurring, device)
            )
        chosen = as_tensors(choices.rows, device)
        trajectory = Trajectory(
            observations=as_tensors(observations.rows, device),
            states=as_tensors(states.rows, device),
            starts=upload(starts, device),
            actions=chosen["actions"],
            rewards=shaped,
            discounts=upload(discount * ~terminal, device),
            truncations=upload(truncated, device),
        )
        if self.on_played:
            self.on_played(trajectory, range(self.count), rewards)
        return Played(trajectory, chosen, as_tensors(outputs.rows, device)), ends

    def _advance_to(self, timestep: TimeStep, acted: Acted) -> FinalObservations | None:
        """Returns the final observations of any time limits."""
        self.clock.steps += self._steps_at_once
        self.steps_played += self._steps_at_once
        self._returns += timestep.rewards
        self._observations = self._finite_members(timestep.observations)
        # The policy observes the raw reward, as it will when it is served.
        self._rewards = timestep.rewards.astype(np.float32)
        self._state = acted.state
        self._starts = ended = timestep.ended
        if not np.count_nonzero(ended):
            return None
        state, finals = as_tensors(acted.state, self._device), None
        if timestep.final_observations:
            rows = np.flatnonzero(timestep.truncated)
            observations = self._finite_members(timestep.final_observations)
            finals = self._finals(observations, self._rewards[rows], select(state, upload(rows, self._device)))
        self._end_episodes(np.flatnonzero(ended).tolist(), timestep.infos)
        self._returns[ended] = self._rewards[ended] = 0
        self._state = reset_state(state, upload(ended, self._device))
        return finals

    def _end_episodes(self, rows: list[int], infos: Sequence[dict[str, Any]]) -> None:
        for row, episode_return in zip(rows, self._returns[rows].tolist(), strict=True):
            self.end_episode(episode_return, infos[row] if infos else None, self._began_under[row])
            self._began_under[row] = self.parameters

    def _play_transitions(self, explore: Explorer, length: int) -> tuple[Played, list[Transition]]:
        """Plays through torch, which can give each step's whole prediction."""
        explore = self._executed(explore)
        predictions: list[Prediction] = []
        timesteps: list[TimeStep] = []

        def step(*given: Any) -> Acted:
            acted, prediction = self._predicting.in_torch(explore, *given)
            predictions.append(prediction)
            return acted

        played, ends = self._play(step, length, timesteps.append)
        finals = {end.time: end.finals for end in ends}
        return played, [
            Transition(
                trajectory=select(played.trajectory, slice(time, time + 1)) if length > 1 else played.trajectory,
                prediction=predictions[time],
                finals=finals.get(time),
                timestep=timesteps[time],
            )
            for time in range(length)
        ]

    def _successors(self, finals: FinalObservations | None, timed_out: Tensor) -> FinalObservations:
        """What followed the latest step in every game. After a time limit that is the final observation."""
        if not finals:
            return self.peek()
        both, rows = concatenate([self.peek(), finals], dim=1), torch.arange(self.count, device=self._device)
        return select(both, (slice(None), torch.where(timed_out, self.count + timed_out.cumsum(0) - 1, rows)))

    def _finals(self, observations: ArrayDict, rewards: Array, state: Tensors) -> FinalObservations:
        stacked, _ = self.policy.preprocess(
            as_tensors(observations, self._device), upload(rewards, self._device), state
        )
        return FinalObservations(stacked, {name: state[name][None] for name in self.policy.network.state_shapes})

    def _finite_members(self, observations: ArrayDict) -> ArrayDict:
        for name, array in observations.items():
            self._finite(join("observation", name), array)
        return observations

    def _finite(self, name: str, array: Array) -> Array:
        if array.dtype.kind == "f" and np.count_nonzero(np.isfinite(array)) < array.size:
            raise BadInput(f"the game's {name} had a NaN or an infinity in it at step {self.clock.steps:,}")
        return array


def _array(rows: Array | Tensor) -> Array:
    return rows if isinstance(rows, np.ndarray) else download(rows)
