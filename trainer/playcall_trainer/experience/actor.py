"""Plays the training games with the policy as it stands, one step of every game at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, join
from playcall.games import Games, TimeStep
from playcall_trainer import ranks
from playcall_trainer.experience.recorded import RecordedGames
from playcall_trainer.experience.rewards import RewardSettings, RewardShaper
from playcall_trainer.experience.trajectory import Finals, Trajectory
from playcall_trainer.networks.distributions import uniform_noise
from playcall_trainer.networks.network import Prediction
from playcall_trainer.networks.policy import Policy
from playcall_trainer.schedules import Clock
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors, forget
from playcall_trainer.transfers import download, upload

Explorer = Callable[[Prediction, Tensor], Tensor]
"""From a prediction and the episode starts [1, B], to the flat actions [1, B, width] to execute."""


def private_seed(random: np.random.Generator) -> int:
    """A game seed for training or selection. Those below 2 ** 24 are left for honest scores."""
    return int(random.integers(2**24, 2**30))


@dataclass(frozen=True)
class Step:
    trajectory: Trajectory
    """[1, B]. Only time limits are marked as cuts."""
    prediction: Prediction
    finals: Finals | None
    outcome: TimeStep


class Actor(Stateful):
    saved = ("finished", "starts", "_observations", "_rewards", "_state", "_returns", "_seeds", "shape_rewards")

    def __init__(
        self, games: Games, policy: Policy, clock: Clock, seed: int, discount: float, rewards: RewardSettings
    ) -> None:
        self.games = games
        self.policy = policy
        self.clock = clock
        self.discount = discount
        self.finished: list[float] = []
        """The raw return of each episode that has ended. Whoever reports them empties the list."""
        self.steps_played = 0
        """Since it was made. The clock also counts those of any asynchronous workers."""
        self._device = policy.device
        self.shape_rewards = RewardShaper(rewards, games.count).to(self._device)
        self._shaping = rewards != RewardSettings()
        self._steps_at_once = games.count * ranks.count()
        self._seeds = np.random.default_rng(seed)
        self.restart()

    def restart(self) -> None:
        """Abandons every game's episode for a new one."""
        count = self.games.count
        self._observations = self._tensors(self.games.reset(private_seed(self._seeds)))
        self._returns = np.zeros(count)
        self._rewards = torch.zeros(count, device=self._device)
        self._state = self.policy.initial_state(count)
        self.starts = torch.ones(count, dtype=torch.bool, device=self._device)
        """Which games are about to take an episode's first step."""

    def sample(self, prediction: Prediction, starts: Tensor) -> Tensor:
        """The explorer of a stochastic policy."""
        return prediction.distribution.choose(uniform_noise(*starts.shape, self.policy.noise_size, device=self._device))

    @torch.no_grad()
    def step(self, explore: Explorer, *, critics: bool = True) -> Step:
        policy, starts = self.policy, self.starts
        view, state = policy.look(self._observations, self._rewards, self._state)
        prediction = policy.predict(view, state) if critics else policy.network.act(policy.senses(view), state)
        actions = explore(prediction, starts[None])
        if isinstance(self.games, RecordedGames):
            recorded = self._tensors(self.games.recorded_actions())
            actions[0, self.games.first_recorded :] = policy.senses.actions.from_game(recorded)
        outcome = self.games.step(
            {name: download(member) for name, member in policy.senses.actions.to_game(actions[0]).items()}
        )
        rewards = self._tensor(self._finite("reward", outcome.rewards).astype(np.float32))
        trajectory = Trajectory(
            view=view,
            states=self._memory(state),
            starts=starts[None],
            actions=actions,
            rewards=(self.shape_rewards(rewards, self.discount * ~starts) if self._shaping else rewards)[None],
            discounts=self._tensor(np.float32(self.discount) * ~outcome.terminated)[None],
            cuts=self._tensor(outcome.truncated[None]),
        )

        self.clock.steps += self._steps_at_once
        self.steps_played += self._steps_at_once
        self._returns += outcome.rewards
        self._observations = self._tensors(outcome.observations)
        self._state = policy.commit(state, prediction, actions[0])
        self._rewards = rewards
        ended = outcome.ended
        self.starts = self._tensor(ended)
        finals = None
        if outcome.final_observations:
            finals = self._finals(
                self._tensors(outcome.final_observations), self._tensor(outcome.truncated.nonzero()[0])
            )
        if ended.any():
            self.finished += self._returns[ended].tolist()
            self._returns[ended] = 0
            self._state = forget(self._state, self.starts)
            self._rewards = rewards.masked_fill(self.starts, 0)
        return Step(trajectory, prediction, finals, outcome)

    @torch.no_grad()
    def peek(self) -> Finals:
        """What every game is about to see."""
        return self._finals(self._observations, slice(None))

    def _finals(self, observations: Tensors, rows: Tensor | slice) -> Finals:
        state = {name: tensor[rows] for name, tensor in self._state.items()}
        view, _ = self.policy.look(observations, self._rewards[rows], state)
        return Finals(view, self._memory(state))

    def _memory(self, state: Tensors) -> Tensors:
        return {name: state[name][None] for name in self.policy.network.state_shapes}

    def _tensor(self, array: Array) -> Tensor:
        return upload(array, self._device)

    def _tensors(self, members: ArrayDict) -> Tensors:
        return {name: self._tensor(self._finite(join("observation", name), array)) for name, array in members.items()}

    def _finite(self, name: str, array: Array) -> Array:
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise BadInput(f"the game's {name} had a NaN or an infinity in it at step {self.clock.steps:,}")
        return array
