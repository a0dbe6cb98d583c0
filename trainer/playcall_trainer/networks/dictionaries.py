"""The differentiable neural dictionaries of Pritzel et al., 2017: one table of (key, value) for each action."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall_trainer.networks.distributions import EpsilonGreedy
from playcall_trainer.networks.heads import ActionHead
from playcall_trainer.networks.network import Network, Prediction
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.tensors import Tensors
from playcall_trainer.transfers import download, upload

_VACANT = 1e30
"""The squared norm given to an empty slot, so that it is never the nearest."""
_KERNEL_OFFSET = 1e-3


class NeuralDictionaries(nn.Module):
    """Slot `action * capacity + n` holds the nth entry of that action."""

    keys: Tensor
    values: Tensor
    squared_lengths: Tensor
    fingerprints: Tensor
    last_used: Tensor
    time: Tensor

    def __init__(self, actions: int, capacity: int, key_size: int, neighbours: int) -> None:
        super().__init__()
        self.actions, self.capacity, self.neighbours = actions, capacity, neighbours
        slots = actions * capacity
        self.register_buffer("keys", torch.zeros(slots, key_size))
        self.register_buffer("values", torch.zeros(slots))
        self.register_buffer("squared_lengths", torch.full((slots,), _VACANT))
        self.register_buffer("fingerprints", torch.zeros(slots, dtype=torch.int64))
        self.register_buffer("last_used", torch.zeros(slots, dtype=torch.int64))
        self.register_buffer("time", torch.zeros((), dtype=torch.int64))

    def distances(self, queries: Tensor) -> Tensor:
        """[N, actions, capacity]: the squared distance from each query [N, key size], minus its squared norm."""
        return torch.addmm(self.squared_lengths, -2 * queries, self.keys.T).reshape(-1, self.actions, self.capacity)

    def nearest(self, queries: Tensor) -> Tensor:
        """The slots [N, actions, neighbours]."""
        firsts = self.capacity * torch.arange(self.actions, device=queries.device)[:, None]
        return firsts + self.distances(queries).topk(self.neighbours, largest=False).indices

    def nearest_of(self, queries: Tensor, actions: Tensor) -> Tensor:
        """The slots [N, neighbours], in the dictionary of each query's own action [N]."""
        distances = self.distances(queries)[torch.arange(len(actions), device=actions.device), actions]
        return self.capacity * actions[:, None] + distances.topk(self.neighbours, largest=False).indices

    def kernel_average(self, queries: Tensor, slots: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """The neighbours' values, weighted by inverse distance to queries [..., key size]. Zero with none."""
        offsets = keys - queries[..., None, :]
        weights = (self.squared_lengths[slots] < _VACANT).float() / ((offsets * offsets).sum(-1) + _KERNEL_OFFSET)
        return (weights * values).sum(-1) / weights.sum(-1).clamp(min=1e-30)

    def touch(self, slots: Tensor) -> None:
        self.time += 1
        self.last_used[slots] = self.time

    def write(self, keys: Tensor, actions: Array, returns: Array, fingerprints: Array, rate: float) -> None:
        """In order, moves each exact match toward its return, or else replaces the least recently used entry.

        A match is by the observation's fingerprint, since its key changes as the encoder learns.
        """
        values, known, time = download(self.values), download(self.fingerprints), int(download(self.time))
        filled = download(self.squared_lengths) < _VACANT
        last_used = np.where(filled, download(self.last_used), -1)
        written = {}
        for row, (action, target, fingerprint) in enumerate(zip(actions, returns, fingerprints, strict=True)):
            own = slice(action * self.capacity, (action + 1) * self.capacity)
            matches = np.flatnonzero((known[own] == fingerprint) & filled[own])
            slot = own.start + (matches[0] if len(matches) else last_used[own].argmin())
            values[slot] = values[slot] + rate * (target - values[slot]) if len(matches) else target
            known[slot], filled[slot], last_used[slot], written[slot] = fingerprint, True, time + row + 1, row
        for buffer, array in (self.values, values), (self.fingerprints, known), (self.last_used, last_used):
            buffer.copy_(upload(array, buffer.device))
        self.time += len(actions)
        slots, rows = upload(np.array(list(written.items())), keys.device).unbind(1)
        self.keys[slots] = keys[rows]
        self.squared_lengths[slots] = keys[rows].square().sum(-1)

    def apply_updates(self, slots: Tensor, key_steps: Tensor, value_steps: Tensor) -> None:
        slots = slots.flatten()
        self.keys.index_add_(0, slots, key_steps.flatten(0, -2))
        self.values.index_add_(0, slots, value_steps.flatten())
        lengths = self.squared_lengths[slots]
        self.squared_lengths[slots] = torch.where(lengths < _VACANT, self.keys[slots].square().sum(-1), lengths)


@dataclass(frozen=True)
class EpisodicDistribution(EpsilonGreedy):
    neighbours: Tensor
    """The slots that its scores came from."""


class EpisodicHead(ActionHead):
    def __init__(
        self, size: int, preprocessor: Preprocessor, capacity: int, key_size: int, neighbours: int, epsilon: float
    ) -> None:
        super().__init__()
        self.actions = preprocessor.actions
        if self.actions.continuous or len(self.actions.branches) > 1:
            raise BadInput('a dictionary per action needs one discrete action; for others use "ppo" or "sac"')
        self.epsilon = epsilon
        self.noise_size = EpsilonGreedy.noise_size(self.actions.exists)
        self.embed = preprocessor.settings.layers.linear(size, key_size, gain=1.0)
        self.dictionaries = NeuralDictionaries(self.actions.choices, capacity, key_size, neighbours)

    def forward(self, features: Tensor, mask: Tensor | None) -> tuple[EpisodicDistribution, Tensors]:
        queries, dictionaries = self.embed(features).flatten(0, 1), self.dictionaries
        slots = dictionaries.nearest(queries)
        q_values = dictionaries.kernel_average(
            queries[:, None], slots, dictionaries.keys[slots], dictionaries.values[slots]
        )
        q_values = self.actions.masked(q_values.reshape(*features.shape[:2], dictionaries.actions), mask)
        return EpisodicDistribution(self.actions.table(q_values), self.epsilon, slots), {"q_values": q_values}


class EpisodicNetwork(Network):
    head: EpisodicHead

    def internal_margins(self, prediction: Prediction, state: Tensors) -> Tensor:
        """The gap between the farthest neighbour that is used and the nearest that is not."""
        queries, dictionaries = self.head.embed(prediction.features[0]), self.head.dictionaries
        nearest = dictionaries.distances(queries).topk(dictionaries.neighbours + 1, largest=False).values
        last, left_out = nearest[..., -2], nearest[..., -1]
        margins = (left_out - last) / (1 + last.abs() + queries.square().sum(-1, keepdim=True))
        return torch.where(left_out < _VACANT / 2, margins, torch.inf).amin(-1)
