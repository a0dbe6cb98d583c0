"""The actor loop of sources whose games all step together."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, join
from playcall.games import TimeStep
from playcall_trainer import ranks
from playcall_trainer.experience.rewards import RewardSettings, RewardShaper
from playcall_trainer.experience.source import ExperienceSource, Explorer, draw_seed
from playcall_trainer.experience.trajectory import FinalObservations, Rollout, Trajectory, Transition
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock
from playcall_trainer.tensors import Tensors, concatenate, reset_state, select
from playcall_trainer.transfers import download, upload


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
        self.restart()

    @abstractmethod
    def _reset(self, seed: int) -> ArrayDict:
        """Starts a new episode in every game, and returns the first observations."""

    @abstractmethod
    def _execute(self, actions: Tensor) -> tuple[Tensor, TimeStep]:
        """Steps every game. Returns the flat actions [1, B, width] that were really taken, and their result."""

    def restart(self) -> None:
        self._observations = self._tensors(self._reset(draw_seed(self._seeds)))
        self._returns = np.zeros(self.count)
        self._rewards = torch.zeros(self.count, device=self._device)
        self._state = self.policy.initial_state(self.count)
        self._starts = torch.ones(self.count, dtype=torch.bool, device=self._device)

    @torch.no_grad()
    def step(self, explore: Explorer, *, critics: bool = True) -> Transition:
        policy, starts = self.policy, self._starts
        stacked, state = policy.preprocess(self._observations, self._rewards, self._state)
        prediction = policy.predict(stacked, state, critics=critics)
        actions, timestep = self._execute(explore(prediction, starts[None]))
        limited = self.reward_shaper.limiter.limit_all(self._finite("reward", timestep.rewards))
        rewards = self._tensor(limited.astype(np.float32))
        trajectory = Trajectory(
            observations=stacked,
            states=self._recurrent(state),
            starts=starts[None],
            actions=actions,
            rewards=(self.reward_shaper(rewards, self._discount * ~starts) if self._shaping else rewards)[None],
            discounts=self._tensor(np.float32(self._discount) * ~(timestep.terminated | timestep.life_lost))[None],
            truncations=self._tensor(timestep.truncated[None]),
        )

        self.clock.steps += self._steps_at_once
        self.steps_played += self._steps_at_once
        self._returns += timestep.rewards
        self._observations = self._tensors(timestep.observations)
        self._state = policy.advance_state(state, prediction, actions[0])
        # The policy observes the raw reward, as it will when it is served.
        self._rewards = rewards if limited is timestep.rewards else self._tensor(timestep.rewards.astype(np.float32))
        ended = timestep.ended
        self._starts = self._tensor(ended)
        finals = None
        if timestep.final_observations:
            truncated = self._tensor(timestep.truncated.nonzero()[0])
            finals = self._finals(self._tensors(timestep.final_observations), truncated)
        if ended.any():
            self.episode_returns += self._returns[ended].tolist()
            self._returns[ended] = 0
            self._state = reset_state(self._state, self._starts)
            self._rewards = self._rewards.masked_fill(self._starts, 0)
        return Transition(trajectory, prediction, finals, timestep)

    @torch.no_grad()
    def rollout(self, explore: Explorer, length: int, on_step: Callable[[Transition], None] | None = None) -> Rollout:
        # The weights do not change meanwhile, and one pass over the whole rollout is much cheaper than one per step.
        batch_critics = self.policy.network.critics_are_independent and not on_step
        steps = [self.step(explore, critics=not batch_critics) for _ in range(length)]
        if on_step:
            for step in steps:
                on_step(step)
        trajectory = concatenate([step.trajectory for step in steps])
        if batch_critics:
            predictions = [(self.policy.predict(trajectory.observations, {}), trajectory.actions)]
        else:
            predictions = [(step.prediction, step.trajectory.actions) for step in steps]

        *earlier, last = steps
        finals = concatenate([*(step.finals for step in earlier if step.finals), self._successors(last)], dim=1)
        truncations = torch.cat([trajectory.truncations[:-1], torch.ones_like(last.trajectory.truncations)])
        bootstrap = self.policy.predict(finals.observations, select(finals.states, 0))
        no_starts = truncations.new_zeros(bootstrap.features.shape[:2])
        return Rollout(
            replace(trajectory, truncations=truncations),
            log_probs=torch.cat([prediction.distribution.log_prob(actions) for prediction, actions in predictions]),
            outputs=concatenate([prediction.outputs for prediction, _ in predictions]),
            bootstrap=bootstrap,
            bootstrap_actions=explore(bootstrap, no_starts),
        )

    @torch.no_grad()
    def peek(self) -> FinalObservations:
        """The observation that every game will act on next."""
        return self._finals(self._observations, slice(None))

    def _successors(self, last: Transition) -> FinalObservations:
        """What followed the latest step in every game. After a time limit that is the final observation."""
        if not last.finals:
            return self.peek()
        timed_out, rows = last.trajectory.truncations[0], torch.arange(self.count, device=self._device)
        both = concatenate([self.peek(), last.finals], dim=1)
        return select(both, (slice(None), torch.where(timed_out, self.count + timed_out.cumsum(0) - 1, rows)))

    def _finals(self, observations: Tensors, rows: Tensor | slice) -> FinalObservations:
        state = {name: tensor[rows] for name, tensor in self._state.items()}
        stacked, _ = self.policy.preprocess(observations, self._rewards[rows], state)
        return FinalObservations(stacked, self._recurrent(state))

    def _recurrent(self, state: Tensors) -> Tensors:
        return {name: state[name][None] for name in self.policy.network.state_shapes}

    def _game_actions(self, actions: Tensor) -> ArrayDict:
        return {name: download(member) for name, member in self.policy.preprocessor.actions.to_game(actions).items()}

    def _tensor(self, array: Array) -> Tensor:
        return upload(array, self._device)

    def _tensors(self, members: ArrayDict) -> Tensors:
        return {name: self._tensor(self._finite(join("observation", name), array)) for name, array in members.items()}

    def _finite(self, name: str, array: Array) -> Array:
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise BadInput(f"the game's {name} had a NaN or an infinity in it at step {self.clock.steps:,}")
        return array
