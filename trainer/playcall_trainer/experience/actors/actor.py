"""Acts for agents that step at their own pace, with a copy of the weights that an update leaves alone."""

import copy
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from playcall.formats.members import ArrayDict
from playcall_trainer.experience.source import Explorer
from playcall_trainer.experience.trajectory import FinalObservations
from playcall_trainer.networks.noisy import copy_noise
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.tensors import Tensors


@dataclass(frozen=True, eq=False)
class ActorStep:
    """One step [1, B] of some agents, as it was when their actions were chosen."""

    inputs: FinalObservations
    actions: Tensor
    log_probs: Tensor
    version: int
    """How many times the actor had been given new weights."""


@dataclass(frozen=True)
class ActorOutputs:
    """What the agents receive, with one row each."""

    actions: ArrayDict
    state: ArrayDict
    outputs: ArrayDict


class Actor:
    """It runs on the CPU, where its games are. One thread may `load` while another acts."""

    def __init__(self, policy: TorchPolicy) -> None:
        self.policy = copy.deepcopy(policy).cpu()
        self.version = 0
        self._explore: Explorer = self.policy.sample
        self._lock = threading.Lock()

    def load(self, policy: TorchPolicy, explore: Explorer) -> None:
        weights = policy.state_dict()
        with self._lock:
            self.policy.load_state_dict(weights)
            copy_noise(policy, self.policy)
            self._explore = explore
            self.version += 1

    @torch.no_grad()
    def act(
        self, observations: ArrayDict, rewards: Sequence[float], state: ArrayDict, *, critics: bool
    ) -> tuple[ActorStep, ActorOutputs]:
        policy = self.policy
        inputs, before = self._preprocess(observations, rewards, state)
        with self._lock:
            prediction = policy.predict(inputs.observations, before, critics=critics)
            actions = self._explore(prediction, torch.zeros(1, len(rewards), dtype=torch.bool))
            step = ActorStep(inputs, actions, prediction.distribution.log_prob(actions), self.version)
        return step, ActorOutputs(
            _arrays(policy.preprocessor.actions.to_game(actions[0])),
            _arrays(policy.advance_state(before, prediction, actions[0])),
            {name: tensor[0].numpy() for name, tensor in prediction.outputs.items()},
        )

    def final_inputs(self, observation: ArrayDict, reward: float, state: ArrayDict) -> FinalObservations:
        """For the observation on which a time limit ended one agent's episode. The arrays have no batch axis."""
        observation, state = ({name: array[None] for name, array in each.items()} for each in (observation, state))
        return self._preprocess(observation, [reward], state)[0]

    def _preprocess(
        self, observations: ArrayDict, rewards: Sequence[float], state: ArrayDict
    ) -> tuple[FinalObservations, Tensors]:
        earned = torch.tensor(rewards, dtype=torch.float32)
        stacked, tensors = self.policy.preprocess(_tensors(observations), earned, _tensors(state))
        recurrent = {name: tensors[name][None] for name in self.policy.network.state_shapes}
        return FinalObservations(stacked, recurrent), tensors


def _tensors(arrays: ArrayDict) -> Tensors:
    """Copies, since a step is kept for longer than its caller's arrays."""
    return {name: torch.from_numpy(array.copy()) for name, array in arrays.items()}


def _arrays(tensors: Tensors) -> ArrayDict:
    return {name: tensor.numpy() for name, tensor in tensors.items()}
