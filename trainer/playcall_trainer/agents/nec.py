"""Neural Episodic Control (Pritzel et al., 2017)."""

from hashlib import blake2b
from typing import Literal, Self

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveInt, model_validator
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.agents.replaying import ReplayingAgent, ReplayingSettings
from playcall_trainer.experience.actor import Actor, Step
from playcall_trainer.experience.explorers import DiscreteExploration, EpsilonGreedyExploration
from playcall_trainer.experience.finished import FinishedReplay, FinishedReplaySettings, Returned
from playcall_trainer.networks.dictionaries import EpisodicHead, EpisodicNetwork, Recalled
from playcall_trainer.networks.senses import Senses
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.objectives.values import value_loss
from playcall_trainer.settings import Fraction
from playcall_trainer.tensors import Tensors
from playcall_trainer.transfers import download


class NecSettings(ReplayingSettings):
    kind: Literal["nec"] = "nec"
    entries: PositiveInt = 5000
    """In each action's dictionary."""
    key_size: PositiveInt = 32
    neighbours: PositiveInt = 20
    write_rate: Fraction = 0.3
    """How far an exact match moves toward its new return."""
    dictionary_learning_rate: NonNegativeFloat = 0.1
    """Of plain gradient steps on the keys and values that a batch looked up."""
    n_step: PositiveInt = 50
    updates: PositiveInt = 1
    replay: FinishedReplaySettings = FinishedReplaySettings()
    exploration: DiscreteExploration = EpsilonGreedyExploration()
    sample_epsilon: Fraction = 0.05

    @model_validator(mode="after")
    def _has_enough_entries(self) -> Self:
        if self.neighbours >= self.entries:
            raise ValueError(f"{self.neighbours} neighbours need more than {self.entries} entries")
        return self

    def check(self, network: NetworkSettings) -> None:
        if network.memory:
            raise ValueError('nec takes no memory, as it matches observations; "network.frames" gives it a past')

    def build_network(self, senses: Senses) -> EpisodicNetwork:
        trunk = Trunk(senses)
        head = EpisodicHead(trunk.size, senses, self.entries, self.key_size, self.neighbours, self.sample_epsilon)
        return EpisodicNetwork(trunk, head)

    def build(self, actor: Actor) -> "Nec":
        return Nec(self, actor)


class Nec(ReplayingAgent[NecSettings, Returned]):
    replay: FinishedReplay

    def __init__(self, settings: NecSettings, actor: Actor) -> None:
        super().__init__(settings, actor)
        self.explore = settings.exploration.build(actor)
        self.replay = FinishedReplay(
            settings.replay, self.policy, actor.games.count, lambda p: p.outputs["q_values"].amax(-1), settings.n_step
        )

    @torch.no_grad()
    def remember(self, step: Step) -> None:
        assert isinstance(step.prediction.distribution, Recalled)
        self._head.dictionaries.touch(step.prediction.distribution.neighbours)
        for slots in self.replay.add(step):
            self._write(self.replay.read(slots))

    def _write(self, episode: Returned) -> None:
        actions, returns = download(episode.steps.actions[0, :, 0].long()), download(episode.returns[0])
        fingerprints = _fingerprints(episode.steps.view)
        self._head.dictionaries.write(self._keys(episode), actions, returns, fingerprints, self.settings.write_rate)

    def learn(self, batch: Returned) -> Tensors:
        queries, held = self._keys(batch), self._head.dictionaries
        slots = held.nearest_of(queries.detach(), batch.steps.actions[0, :, 0].long())
        entries = held.keys[slots].requires_grad_(), held.values[slots].requires_grad_()
        errors = batch.returns - held.blend(queries, slots, *entries)
        loss = value_loss(errors, "squared").mean()
        gradients = torch.autograd.grad(loss, entries, retain_graph=True)
        self.optimiser.minimise(loss)
        held.nudge(slots, *(-self.settings.dictionary_learning_rate * gradient for gradient in gradients))
        self.replay.reprioritise(batch, errors)
        return {"q_loss": loss.detach(), "q_value": batch.returns.mean()}

    def _keys(self, batch: Returned) -> Tensor:
        features, _ = self.policy.network.trunk(self.policy.senses(batch.steps.view), {}, None)
        keys: Tensor = self._head.embed(features[0])
        return keys

    @property
    def _head(self) -> EpisodicHead:
        assert isinstance(self.policy.network.head, EpisodicHead)
        return self.policy.network.head


def _fingerprints(view: Tensors) -> Array:
    rows = zip(*(download(tensor[0]) for tensor in view.values()), strict=True)
    digests = [blake2b(b"".join(part.tobytes() for part in row), digest_size=8).digest() for row in rows]
    return np.frombuffer(b"".join(digests), np.int64)
