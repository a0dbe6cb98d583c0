"""Target networks: lagging copies that keep bootstrapped targets stable."""

import copy
from typing import Generic, TypeVar

import torch
from pydantic import Field, PositiveInt
from torch import nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from playcall_trainer.settings import Settings
from playcall_trainer.stateful import Stateful

Module = TypeVar("Module", bound=nn.Module)


class TargetSettings(Settings):
    every: PositiveInt = 1
    """Gradient steps between updates of the target."""
    rate: float = Field(1.0, gt=0, le=1)
    """1 copies the network, and less is Polyak averaging."""


class TargetNetwork(Stateful, Generic[Module]):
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
    def update(self) -> None:
        self._updates += 1
        if self._settings and self._updates % self._settings.every == 0:
            get_ema_multi_avg_fn(decay=1 - self._settings.rate)(*self._parameters, None)
            if self._has_statistics:
                for ours, theirs in zip(self.network.buffers(), self._source.buffers(), strict=True):
                    ours.copy_(theirs)
