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

_ADAM_KERNELS: dict[str, Callable[..., None]] = {"adam": torch._fused_adam_, "adamw": torch._fused_adamw_}
# The moments of a dead unit decay into subnormal numbers, on which a CPU is many times slower. They are zeroed first.
_NEGLIGIBLE, _SWEEP_EVERY = 1e-30, 128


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
        self._steps = 0
        fused = not self._parameters[0].is_meta
        makers: dict[str, Callable[..., torch.optim.Optimizer]] = {
            "adam": partial(torch.optim.Adam, eps=settings.epsilon, fused=fused),
            "adamw": partial(torch.optim.AdamW, eps=settings.epsilon, fused=fused),
            "rmsprop": partial(torch.optim.RMSprop, eps=settings.epsilon, foreach=True),
            "adadelta": partial(torch.optim.Adadelta, eps=settings.epsilon, foreach=True),
            "sgd": partial(torch.optim.SGD, fused=fused),
        }
        self._inner = makers[settings.kind](self._parameters, weight_decay=settings.weight_decay)
        self._kernel: Callable[..., None] | None = None
        if fused and settings.kind in _ADAM_KERNELS:
            (beta1, beta2), plain = self._inner.defaults["betas"], {"amsgrad": False, "maximize": False}
            given = {"beta1": beta1, "beta2": beta2, "eps": settings.epsilon, "weight_decay": settings.weight_decay}
            self._kernel = partial(_ADAM_KERNELS[settings.kind], **given, **plain)

    def minimise(self, loss: Tensor) -> None:
        """One step down the gradient. Parameters that are not this optimiser's are left without one."""
        for parameter in self._parameters:
            parameter.grad = None
        loss.backward(inputs=self._parameters)
        self._step()

    def follow(self, gradients: Iterable[Tensor]) -> None:
        """One step down a gradient that was worked out elsewhere."""
        for parameter, gradient in zip(self._parameters, gradients, strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(gradient)
        self._step()

    @torch.no_grad()
    def _step(self) -> None:
        settings, rate = self._settings, self._learning_rate.at(self._clock)
        moved = {parameter: gradient for parameter in self._parameters if (gradient := parameter.grad) is not None}
        gradients = list(moved.values())
        ranks.average(gradients)
        self._steps += 1
        if settings.clip_value:
            nn.utils.clip_grad_value_(moved, settings.clip_value, foreach=True)
        excess = None
        if settings.clip_norm:
            norm = torch.linalg.vector_norm(torch._C._nn.flatten_dense_tensors(gradients))
            excess = norm.div_(settings.clip_norm).clamp_(min=1)
        states = [self._inner.state[parameter] for parameter in moved]
        if self._kernel is None or not all(states):
            if excess is not None:
                torch._foreach_div_(gradients, excess)
            self._inner.param_groups[0]["lr"] = rate
            self._inner.step()
            return
        # Torch's own kernel on torch's own state. For a small network, `step` costs several times what the kernel does.
        means, squares, counts = ([state[key] for state in states] for key in ("exp_avg", "exp_avg_sq", "step"))
        torch._foreach_add_(counts, torch.ones_like(counts[0]), alpha=1)
        self._kernel(list(moved), gradients, means, squares, [], counts, lr=rate, grad_scale=excess)
        if self._steps % _SWEEP_EVERY == 0:
            for moment in (*means, *squares):
                moment.masked_fill_(moment.abs() < _NEGLIGIBLE, 0)

    def state_dict(self) -> dict[str, Any]:
        return self._inner.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._inner.load_state_dict(state)
        # So that a resumed run sweeps at the same steps as an unbroken one.
        self._steps = max((int(each.get("step", 0)) for each in state["state"].values()), default=0)
