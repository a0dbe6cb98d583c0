"""Gradient steps, with a learning-rate schedule and gradient clipping."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal

import torch
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor, nn
from torch.optim.adam import adam

from playcall_trainer import ranks
from playcall_trainer.schedules import Clock, Schedule
from playcall_trainer.settings import Settings
from playcall_trainer.tensors import Tensors

# A dead unit's moments decay into subnormal numbers, on which a CPU is many times slower. They are flushed to zero.
_FLUSH_BELOW, _FLUSH_EVERY = 1e-30, 128
# Nobody takes the report of a critic's optimiser, so its norms must not pile up.
_NORMS_KEPT = 256


class OptimiserSettings(Settings):
    kind: Literal["adam", "adamw", "rmsprop", "adadelta", "sgd"] = "adam"
    epsilon: PositiveFloat = 1e-5
    """Added to the denominator of an adaptive step."""
    weight_decay: NonNegativeFloat = 0.0
    clip_norm: PositiveFloat | None = 0.5
    """Maximum gradient norm."""
    clip_value: PositiveFloat | None = None
    """Maximum absolute value of each element of the gradient."""


class Optimiser:
    def __init__(
        self, parameters: Iterable[nn.Parameter], settings: OptimiserSettings, learning_rate: Schedule, clock: Clock
    ) -> None:
        self._parameters = list(parameters)
        self._settings = settings
        self._learning_rate = learning_rate
        self._clock = clock
        self._steps = 0
        self._norms: deque[Tensor] = deque(maxlen=_NORMS_KEPT)
        fused = not self._parameters[0].is_meta
        makers: dict[str, Callable[..., torch.optim.Optimizer]] = {
            "adam": partial(torch.optim.Adam, eps=settings.epsilon, fused=fused),
            "adamw": partial(torch.optim.AdamW, eps=settings.epsilon, fused=fused),
            "rmsprop": partial(torch.optim.RMSprop, eps=settings.epsilon, foreach=True),
            "adadelta": partial(torch.optim.Adadelta, eps=settings.epsilon, foreach=True),
            "sgd": partial(torch.optim.SGD, fused=fused),
        }
        self._inner = makers[settings.kind](self._parameters, weight_decay=settings.weight_decay)
        self._fused_adam = fused and settings.kind in ("adam", "adamw")

    @property
    def learning_rate(self) -> float:
        return self._learning_rate.at(self._clock)

    def take_report(self) -> Tensors:
        """The mean gradient norm since the last call, before clipping. With no clipping, that of the first step."""
        norms = list(self._norms)
        self._norms.clear()
        return {"gradient_norm": torch.stack(norms).mean() if len(norms) > 1 else norms[0]} if norms else {}

    def minimise(self, loss: Tensor) -> None:
        """One gradient step. Only this optimiser's parameters receive a gradient."""
        for parameter in self._parameters:
            parameter.grad = None
        loss.backward(inputs=self._parameters)
        self._step()

    def apply_gradients(self, gradients: Iterable[Tensor]) -> None:
        """One step along gradients that were computed elsewhere."""
        for parameter, gradient in zip(self._parameters, gradients, strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(gradient)
        self._step()

    @torch.no_grad()
    def _step(self) -> None:
        settings, rate = self._settings, self.learning_rate
        moved = [parameter for parameter in self._parameters if parameter.grad is not None]
        gradients = [gradient for parameter in moved if (gradient := parameter.grad) is not None]
        ranks.average(gradients)
        self._steps += 1
        if settings.clip_value:
            nn.utils.clip_grad_value_(moved, settings.clip_value, foreach=True)
        if settings.clip_norm or not self._norms:
            self._norms.append(torch.linalg.vector_norm(torch.cat([gradient.flatten() for gradient in gradients])))
        excess = (self._norms[-1] / settings.clip_norm).clamp_(min=1) if settings.clip_norm else None
        states = [self._inner.state[parameter] for parameter in moved]
        # `step` creates each parameter's state on first use.
        if self._fused_adam and all(states):
            self._adam_step(list(moved), gradients, states, rate, excess)
            return
        if excess is not None:
            for gradient in gradients:
                gradient.div_(excess)
        self._inner.param_groups[0]["lr"] = rate
        self._inner.step()

    def _adam_step(
        self,
        parameters: list[Tensor],
        gradients: list[Tensor],
        states: list[dict[str, Tensor]],
        rate: float,
        excess: Tensor | None,
    ) -> None:
        """Torch's functional Adam, which clips inside its kernel. For a small network `step` costs twice as much."""
        means, squares, counts = ([state[key] for state in states] for key in ("exp_avg", "exp_avg_sq", "step"))
        settings, (beta1, beta2) = self._settings, self._inner.defaults["betas"]
        adam(
            parameters,
            gradients,
            means,
            squares,
            [],
            counts,
            fused=True,
            grad_scale=excess,
            decoupled_weight_decay=settings.kind == "adamw",
            amsgrad=False,
            beta1=beta1,
            beta2=beta2,
            lr=rate,
            weight_decay=settings.weight_decay,
            eps=settings.epsilon,
            maximize=False,
        )
        if self._steps % _FLUSH_EVERY == 0:
            for moment in (*means, *squares):
                moment.masked_fill_(moment.abs() < _FLUSH_BELOW, 0)

    def state_dict(self) -> dict[str, Any]:
        return self._inner.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._inner.load_state_dict(state)
        # So that a resumed run flushes at the same steps as an uninterrupted one.
        self._steps = max((int(each.get("step", 0)) for each in state["state"].values()), default=0)
