"""Neural Episodic Control (Pritzel et al., 2017)."""

from hashlib import blake2b
from typing import ClassVar, Literal, Self

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveInt, model_validator
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.agents.shared.base import Defaults
from playcall_trainer.agents.shared.replay_based import ReplayAlgorithm, ReplayAlgorithmSettings
from playcall_trainer.experience.explorers import DiscreteExploration, EpsilonGreedyExploration
from playcall_trainer.experience.replay.episodes import EpisodeReplay, EpisodeReplaySettings, ReturnBatch
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Transition
from playcall_trainer.networks.dictionaries import EpisodicDistribution, EpisodicHead, EpisodicNetwork
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.objectives.values import value_loss
from playcall_trainer.settings import Capacity, Fraction, Size
from playcall_trainer.tensors import Tensors
from playcall_trainer.transfers import download


class NecSettings(ReplayAlgorithmSettings):
    kind: Literal["nec"] = "nec"
    entries: Capacity = 5000
    """In each action's dictionary."""
    key_size: Size = 32
    neighbours: Size = 20
    write_rate: Fraction = 0.3
    """How far an exact match moves toward its new return."""
    dictionary_learning_rate: NonNegativeFloat = 0.1
    """For SGD on the keys and values that a batch looked up."""
    n_step: Size = 50
    updates: PositiveInt = 1
    replay: EpisodeReplaySettings = EpisodeReplaySettings()
    exploration: DiscreteExploration = EpsilonGreedyExploration()
    sample_epsilon: Fraction = 0.05
    can_imitate: ClassVar[bool] = False
    image_defaults: ClassVar[Defaults] = {"learning_rate": 1e-4}

    @model_validator(mode="after")
    def _has_enough_entries(self) -> Self:
        if self.neighbours >= self.entries:
            raise ValueError(f"{self.neighbours} neighbours need more than {self.entries} entries")
        return self

    def check(self, network: NetworkSettings) -> None:
        if network.memory:
            raise ValueError('nec takes no memory, as it matches observations; "network.frames" gives it a history')

    def build_network(self, preprocessor: Preprocessor) -> EpisodicNetwork:
        trunk = Trunk(preprocessor)
        head = EpisodicHead(trunk.size, preprocessor, self.entries, self.key_size, self.neighbours, self.sample_epsilon)
        return EpisodicNetwork(trunk, head)

    def build(self, source: ExperienceSource) -> "Nec":
        return Nec(self, source)


class Nec(ReplayAlgorithm[NecSettings, ReturnBatch]):
    replay: EpisodeReplay

    def __init__(self, settings: NecSettings, source: ExperienceSource) -> None:
        super().__init__(settings, source)
        self.explore = settings.exploration.build(source)
        self.replay = EpisodeReplay(
            settings.replay, self.policy, source.count, lambda p: p.outputs["q_values"].amax(-1), settings.n_step
        )

    @torch.no_grad()
    def store(self, step: Transition) -> None:
        assert isinstance(step.prediction.distribution, EpisodicDistribution)
        self._head.dictionaries.touch(step.prediction.distribution.neighbours)
        for slots in self.replay.add(step):
            self._write(self.replay.read(slots))

    def _write(self, episode: ReturnBatch) -> None:
        actions, returns = download(episode.steps.actions[0, :, 0].long()), download(episode.returns[0])
        fingerprints = _fingerprints(episode.steps.observations)
        self._head.dictionaries.write(self._keys(episode), actions, returns, fingerprints, self.settings.write_rate)

    def learn(self, batch: ReturnBatch) -> Tensors:
        queries, dictionaries = self._keys(batch), self._head.dictionaries
        slots = dictionaries.nearest_of(queries.detach(), batch.steps.actions[0, :, 0].long())
        entries = dictionaries.keys[slots].requires_grad_(), dictionaries.values[slots].requires_grad_()
        errors = batch.returns - dictionaries.kernel_average(queries, slots, *entries)
        loss = value_loss(errors, "squared").mean()
        gradients = torch.autograd.grad(loss, entries, retain_graph=True)
        self.optimiser.minimise(loss)
        dictionaries.apply_updates(
            slots, *(-self.settings.dictionary_learning_rate * gradient for gradient in gradients)
        )
        self.replay.reprioritise(batch, errors)
        return {"q_loss": loss.detach(), "q_value": batch.returns.mean()}

    def _keys(self, batch: ReturnBatch) -> Tensor:
        features, _ = self.policy.network.trunk(self.policy.preprocessor(batch.steps.observations), {}, None)
        keys: Tensor = self._head.embed(features[0])
        return keys

    @property
    def _head(self) -> EpisodicHead:
        assert isinstance(self.policy.network.head, EpisodicHead)
        return self.policy.network.head


def _fingerprints(stacked: Tensors) -> Array:
    rows = zip(*(download(tensor[0]) for tensor in stacked.values()), strict=True)
    digests = [blake2b(b"".join(part.tobytes() for part in row), digest_size=8).digest() for row in rows]
    return np.frombuffer(b"".join(digests), np.int64)
