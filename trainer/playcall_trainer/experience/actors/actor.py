"""Acts for agents that step at their own pace, with a copy of the weights that an update leaves alone."""

import copy
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from playcall.formats.members import ArrayDict
from playcall_trainer.experience.acting import Acting, Explorer, Rows, as_tensors
from playcall_trainer.experience.trajectory import FinalObservations
from playcall_trainer.networks.noisy import copy_noise
from playcall_trainer.networks.policy import TorchPolicy

_CPU = torch.device("cpu")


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

    def __init__(self, policy: TorchPolicy, *, critics: bool = False) -> None:
        """With `critics`, the agents also receive the network's extra outputs."""
        self.policy = copy.deepcopy(policy).cpu()
        self.acting = Acting(self.policy, critics=critics, log_probs=True)
        self.version = 0
        self._step = self.acting.begin(self.policy.sample)
        self._lock = threading.Lock()

    def load(self, policy: TorchPolicy, explore: Explorer, steps: int = 0) -> None:
        """`steps` is about how many it will take with these weights, over all agents."""
        weights = policy.state_dict()
        with self._lock:
            self.policy.load_state_dict(weights)
            copy_noise(policy, self.policy)
            self._step = self.acting.begin(explore, steps)
            self.version += 1

    def act(
        self, observations: ArrayDict, rewards: Sequence[float], state: ArrayDict
    ) -> tuple[ActorStep, ActorOutputs]:
        observations, state = _copies(observations), _copies(state)
        with self._lock:
            acted = self._step(observations, np.array(rewards, np.float32), state, np.zeros(len(rewards), bool))
            version = self.version
        choice, outputs = as_tensors(acted.choice, _CPU), {name: rows[0] for name, rows in acted.outputs.items()}
        step = ActorStep(self._inputs(acted.observations, state), choice["actions"], choice["log_probs"], version)
        return step, ActorOutputs(_arrays(acted.game_actions), _arrays(acted.state), _arrays(outputs))

    def final_inputs(self, observation: ArrayDict, reward: float, state: ArrayDict) -> FinalObservations:
        """For the observation on which a time limit ended one agent's episode. The arrays have no batch axis."""
        observation, state = ({name: np.array([row]) for name, row in each.items()} for each in (observation, state))
        earned = torch.tensor([reward], dtype=torch.float32)
        stacked, _ = self.policy.preprocess(as_tensors(observation, _CPU), earned, as_tensors(state, _CPU))
        return self._inputs(stacked, state)

    def _inputs(self, stacked: Rows, state: ArrayDict) -> FinalObservations:
        recurrent = {name: state[name][None] for name in self.policy.network.state_shapes}
        return FinalObservations(as_tensors(stacked, _CPU), as_tensors(recurrent, _CPU))


def _copies(arrays: ArrayDict) -> ArrayDict:
    """A step is kept for longer than its caller's arrays."""
    return {name: array.copy() for name, array in arrays.items()}


def _arrays(members: Rows) -> ArrayDict:
    return {name: np.asarray(rows) for name, rows in members.items()}
