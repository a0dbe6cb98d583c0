"""A slow copy of a network, which keeps the targets of learning from chasing themselves."""

import copy
from typing import Generic, TypeVar

import torch
from pydantic import Field, PositiveInt
from torch import nn

from playcall_trainer.settings import Settings
from playcall_trainer.stateful import Stateful

Module = TypeVar("Module", bound=nn.Module)


class TargetSettings(Settings):
    every: PositiveInt = 1
    """Updates between moves."""
    rate: float = Field(1.0, gt=0, le=1)
    """How far a move goes: 1 copies the network, and less is Polyak averaging."""


class Target(Stateful, Generic[Module]):
    """With no settings there is no copy, and the network is its own target."""

    saved = ("network", "_updates")

    def __init__(self, source: Module, settings: TargetSettings | None) -> None:
        self.network = copy.deepcopy(source).requires_grad_(False) if settings else source
        self._source = source
        self._settings = settings
        self._parameters = list(self.network.parameters()), list(source.parameters())
        self._has_statistics = any("running_mean" in name for name, _ in source.named_buffers())
        self._updates = 0

    @torch.no_grad()
    def follow(self) -> None:
        self._updates += 1
        if self._settings and self._updates % self._settings.every == 0:
            torch._foreach_lerp_(*self._parameters, self._settings.rate)  # type: ignore[arg-type]
            if self._has_statistics:
                for ours, theirs in zip(self.network.buffers(), self._source.buffers(), strict=True):
                    ours.copy_(theirs)
