"""Gradient steps, with the schedule and the clipping that a recipe asks for."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal

import torch
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor, nn

from playcall_trainer import ranks
from playcall_trainer.schedules import Clock, Schedule
from playcall_trainer.settings import Settings


class OptimiserSettings(Settings):
    kind: Literal["adam", "adamw", "rmsprop", "adadelta", "sgd"] = "adam"
    epsilon: PositiveFloat = 1e-5
    """Added to the denominator of an adaptive step."""
    weight_decay: NonNegativeFloat = 0.0
    clip_norm: PositiveFloat | None = 0.5
    """The most that the whole gradient may measure."""
    clip_value: PositiveFloat | None = None
    """The most that any one element of it may be."""


class Optimiser:
    def __init__(
        self, parameters: Iterable[nn.Parameter], settings: OptimiserSettings, learning_rate: Schedule, clock: Clock
    ) -> None:
        self._parameters = list(parameters)
        self._settings = settings
        self._learning_rate = learning_rate
        self._clock = clock
        makers: dict[str, Callable[..., torch.optim.Optimizer]] = {
            "adam": partial(torch.optim.Adam, eps=settings.epsilon, fused=True),
            "adamw": partial(torch.optim.AdamW, eps=settings.epsilon, fused=True),
            "rmsprop": partial(torch.optim.RMSprop, eps=settings.epsilon, foreach=True),
            "adadelta": partial(torch.optim.Adadelta, eps=settings.epsilon, foreach=True),
            "sgd": partial(torch.optim.SGD, fused=True),
        }
        self._inner = makers[settings.kind](self._parameters, weight_decay=settings.weight_decay)

    def minimise(self, loss: Tensor) -> None:
        """One step down the gradient. Parameters that are not this optimiser's are left without one."""
        for parameter in self._parameters:
            parameter.grad = None
        loss.backward(inputs=self._parameters)
        self._step()

    def follow(self, gradients: Iterable[Tensor]) -> None:
        """One step down a gradient that was worked out elsewhere."""
        for parameter, gradient in zip(self._parameters, gradients, strict=True):
            parameter.grad = gradient
        self._step()

    def _step(self) -> None:
        ranks.average([parameter.grad for parameter in self._parameters if parameter.grad is not None])
        if self._settings.clip_value:
            nn.utils.clip_grad_value_(self._parameters, self._settings.clip_value, foreach=True)
        if self._settings.clip_norm:
            nn.utils.clip_grad_norm_(self._parameters, self._settings.clip_norm, foreach=True)
        self._inner.param_groups[0]["lr"] = self._learning_rate.at(self._clock)
        self._inner.step()

    def state_dict(self) -> dict[str, Any]:
        return self._inner.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._inner.load_state_dict(state)
